package history

import (
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/engine/history"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/voxel"
)

// A planner works out what an undo does to one chunk or record at a time. It follows the
// changes of each cell from the newest.
type planner struct {
	*matcher
	UndoOptions
	state  *past.State
	report Report

	deletion *past.Op // set if the chunk is absent, by a deletion that does not match
	targets  []target
	places   *[chunk.Volume + 1]int32 // by owner: its place in targets, plus one
}

// A target is a cell, the components of a chunk itself, or a record.
type target struct {
	owner components.Owner
	// Changes from this position on are an undo and what it reverted, which cancel out.
	cancelled *past.Position
	later     history.Change // the last change seen that does not match, with which older ones conflict; Op is nil if none
	done      bool           // nothing older can be undone

	// Only Force reverts changes that do not match, and only if an older one does.
	values []*past.Op // the changes to components or to the record that have been seen
	passed reversal   // reverts every change that has been seen
	undone reversal   // reverts those back to the oldest that matches; this is what is written
}

// A reversal is what restores a target to what it was before some change.
type reversal struct {
	needed  bool // some change matches
	edits   int  // that match
	oldest  past.Link
	cell    voxel.Cell
	hasCell bool
	values  int // how many of the target's values it reverts
}

// plan fills in the targets of a subject, and adds them to the report.
func (p *planner) plan(trail history.Trail) error {
	if p.places == nil {
		p.places = new([chunk.Volume + 1]int32)
	}
	for _, t := range p.targets {
		p.places[t.owner] = 0
	}
	p.targets, p.deletion = p.targets[:0], nil
	err := trail.Each(p.follow)
	for i := range p.targets {
		undone := &p.targets[i].undone
		if p.report.Edits += undone.edits; undone.needed && trail.Subject.Kind() == item.Record {
			p.report.Records++
		} else if undone.needed {
			p.report.Cells++
			if p.targets[i].isRefilled() {
				p.report.Refilled++
			}
		}
	}
	return err
}

func (p *planner) targetOf(c *history.Change) *target {
	if p.places[c.Owner] == 0 {
		p.targets = append(p.targets, target{owner: c.Owner, later: history.Change{Op: p.deletion, Subject: c.Subject, Owner: c.Owner}})
		p.places[c.Owner] = int32(len(p.targets))
	}
	return &p.targets[p.places[c.Owner]-1]
}

func (p *planner) madeBy(actor string, commit uint64) bool {
	return (p.Actor == "" || actor == p.Actor) && commit > p.After && commit <= p.Through
}

// follow takes the next older change into account.
func (p *planner) follow(c *history.Change) {
	op, link := c.Op, c.Op.Undoes
	matches := p.madeBy(op.Actor, op.Commit)
	if c.Absent && !matches {
		p.deletion = op
	}
	if c.Absent || isLight(c) && link == nil {
		return
	}
	t := p.targetOf(c)
	if c.Deletion() && matches && !p.hasBlock(c) {
		return // generated terrain does not stand between a filter and the blocks that it names
	}
	matches = matches && p.hasBlock(c)
	switch {
	case t.done || t.cancelled != nil && op.Position().Compare(*t.cancelled) >= 0:
	case link != nil && (!matches || p.madeBy(link.Actor, link.Commit)):
		// An undo is itself undone only by a filter that matches it, and not what it reverted.
		t.cancelled = &link.Position
	case !matches:
		t.later = *c
		t.pass(c)
	case t.later.Op != nil && (!p.Force || p.deletion != nil):
		if t.done, p.report.Conflicted = true, p.report.Conflicted+1; len(p.report.Conflicts) < mostConflicts {
			p.report.Conflicts = append(p.report.Conflicts, Conflict{p.edit(c), p.edit(&t.later)})
		}
	case c.Unknown() || !p.Force && !p.keptSince(c):
		t.done = true
		p.report.Unknown++
	default:
		t.pass(c)
		if t.passed.needed = true; !c.Deletion() {
			t.passed.edits++
		}
		t.undone = t.passed
	}
}

// isRefilled reports whether the undo gives one of t's components a value.
func (t *target) isRefilled() bool {
	if t.undone.values == 0 {
		return false
	}
	hadValue := map[string]bool{} // before the oldest change of each
	for _, op := range t.values[:t.undone.values] {
		hadValue[op.Name] = len(op.Old) > 0
	}
	return slices.Contains(slices.Collect(maps.Values(hadValue)), true)
}

// keptSince reports whether history would know of any later change to the value that c set.
func (p *planner) keptSince(c *history.Change) bool {
	switch c.Op.Type {
	case past.SetValue:
		return p.state.KeptRecordSince(c.Op.Commit, c.Subject.Name())
	case past.SetComponent:
		return p.state.KeptComponentSince(c.Op.Commit, c.Op.Name)
	}
	return true
}

// pass adds the reverting of a change to t.passed.
func (t *target) pass(c *history.Change) {
	if c.Subject.Kind() == item.Record {
		t.values = append(t.values, c.Op)
	} else if t.values = append(t.values, c.Components...); c.Op.Type != past.SetComponent {
		t.passed.cell, t.passed.hasCell = c.Before, !c.Unknown()
	}
	t.passed.values, t.passed.oldest = len(t.values), past.Link{Position: c.Op.Position(), Actor: c.Op.Actor}
}
