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
	report Report

	targets []target
	places  *[chunk.Volume + 1]int32 // by owner: its place in targets, plus one
}

// A target is a cell, the components of a chunk itself, or a record.
type target struct {
	owner components.Owner
	// Changes from this position on are an undo and what it reverted, which cancel out.
	cancelled *past.Position
	later     history.Change // the oldest so far that does not match; Op is nil if none
	done      bool           // nothing older can be undone

	values []*past.Op // the changes to components or to the record that have been passed
	passed reversal   // what reverting all that has been passed would take
	undone reversal   // the same, up to the oldest edit to undo
}

// A reversal is what restores a target to what it was before some change.
type reversal struct {
	edits   int // that match
	oldest  past.Link
	cell    voxel.Cell
	hasCell bool
	values  int // how many of the target's
}

// plan fills in the targets of a subject, and adds them to the report.
func (p *planner) plan(trail history.Trail) error {
	if p.places == nil {
		p.places = new([chunk.Volume + 1]int32)
	}
	for _, t := range p.targets {
		p.places[t.owner] = 0
	}
	p.targets = p.targets[:0]
	err := trail.Each(p.follow)
	for i := range p.targets {
		edits := p.targets[i].undone.edits
		if p.report.Edits += edits; edits > 0 && trail.Subject.Kind() == item.Record {
			p.report.Records++
		} else if edits > 0 {
			p.report.Cells++
			if p.targets[i].isRefilled() {
				p.report.Refilled++
			}
		}
	}
	return err
}

func (p *planner) targetOf(owner components.Owner) *target {
	if p.places[owner] == 0 {
		p.targets = append(p.targets, target{owner: owner})
		p.places[owner] = int32(len(p.targets))
	}
	return &p.targets[p.places[owner]-1]
}

func (p *planner) madeBy(actor string, commit uint64) bool {
	return (p.Actor == "" || actor == p.Actor) && commit > p.After && commit <= p.Through
}

// follow takes the next older change into account.
func (p *planner) follow(c *history.Change) {
	op, link := c.Op, c.Op.Undoes
	if isLight(c) && link == nil {
		return
	}
	t := p.targetOf(c.Owner)
	matches := p.madeBy(op.Actor, op.Commit) && p.hasBlock(c)
	switch {
	case t.done || t.cancelled != nil && op.Position().Compare(*t.cancelled) >= 0:
	case link != nil && (!matches || p.madeBy(link.Actor, link.Commit)):
		t.cancelled = &link.Position
	case !matches:
		t.later = *c
		t.pass(c)
	case t.later.Op != nil && !p.Force:
		if t.done, p.report.Conflicted = true, p.report.Conflicted+1; len(p.report.Conflicts) < mostConflicts {
			p.report.Conflicts = append(p.report.Conflicts, Conflict{p.edit(c), p.edit(&t.later)})
		}
	case c.Unknown():
		t.done = true
		p.report.Unknown++
	default:
		t.pass(c)
		t.passed.edits++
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

// pass adds the reverting of a change to t.passed.
func (t *target) pass(c *history.Change) {
	if c.Subject.Kind() == item.Record {
		t.values = append(t.values, c.Op)
	} else if t.values = append(t.values, c.Components...); c.Op.Type != past.SetComponent {
		t.passed.cell, t.passed.hasCell = c.Before, !c.Unknown()
	}
	t.passed.values, t.passed.oldest = len(t.values), past.Link{Position: c.Op.Position(), Actor: c.Op.Actor}
}
