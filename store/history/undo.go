package history

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/engine/history"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// UndoOptions say how [Undo] works. Nil is the zero value.
type UndoOptions struct {
	_ [0]func() // forbids == and unkeyed literals, so that fields can be added

	// DryRun writes nothing, and only reports. It also works in a View.
	DryRun bool
	// Force also undoes the edits that conflict, along with whatever came after them.
	Force bool
}

// A Report says what [Undo] did, or would do.
type Report struct {
	Edits   int // the number of edits undone
	Cells   int // the number of cells restored; the components of a whole chunk count as one
	Records int // the number of records restored
	// Refilled counts the restored cells that got an earlier component back, such as a chest's contents.
	Refilled int
	// Conflicted counts the cells and records where an edit was skipped because of a later one.
	// Conflicts has the first thousand of them.
	Conflicted int
	Conflicts  []Conflict
	// Unknown counts the cells and records where an edit was skipped because the history is
	// incomplete. Either the edit replaced damaged data, or it set a value whose history was
	// later not kept. [UndoOptions.Force] undoes the second kind.
	Unknown int
}

// A Conflict is an edit that was not undone, and the edit that came after it.
type Conflict struct {
	Skipped, Later Edit
}

const mostConflicts = 1000

var errNoFilter = errors.New("the filter would undo every edit in the history; give an actor, a box, a commit or blocks")

// Undo reverts the edits that a filter matches in the dimension of tx. If it fails, it changes
// nothing. A filter that matches nothing, such as a misspelt actor, gives an empty Report and no error.
//
// For each cell, Undo works back from the newest edit and stops at the first one that does not
// match. It restores the block, its meta and its components together. Any older matching edit
// is a conflict, and is skipped. So undoing a griefer keeps a neighbour's later work. The writes
// that tx has already made count as the newest edits. Generated terrain and changes of
// light alone are not undone, and cause no conflict.
//
// Undoing a theft refills the chest. The thief's inventory is a record, which is reverted
// only if both [Options.Records] and [Filter.Records] cover it. Otherwise the items exist twice.
//
// An edit that has been undone is neither undone again nor a conflict, so a second run
// changes nothing. An undo is itself an edit, by the actor of tx. To be able to undo it in turn,
// give it an actor of its own, such as "admin".
//
// Undoing the deletion of a chunk also removes what a generator has put there since. If a
// chunk is absent and the filter does not match its deletion, the earlier edits in it
// are conflicts, even with Force.
//
// The filter must set at least one of Actor, Box, Since, Until and Blocks. Undoing more than a
// few million cells returns [store.ErrTooLarge]; undo one Box in each Update instead.
func Undo(tx *store.Tx, f Filter, opts *UndoOptions) (Report, error) {
	if f.Actor == "" && f.Box == nil && f.Since == (store.Cursor{}) && f.Until == (store.Cursor{}) && len(f.Blocks) == 0 {
		return Report{}, bridge.Fail(tx, errNoFilter)
	}
	f.Generated, f.Fold = false, false
	r, m, err := newMatcher(tx, f)
	if err != nil {
		return Report{}, err
	}
	u := undoer{planner: planner{matcher: m, UndoOptions: *cmp.Or(opts, new(UndoOptions)), state: r.State}, tx: tx}
	switch u.draft, err = bridge.Drafted(tx); {
	case err == nil:
		r = r.WithPending(u.draft.History.Ops(), u.draft)
		err = tx.Savepoint(func() error { return u.run(r) })
	case u.DryRun && errors.Is(err, store.ErrReadOnly):
		m.Through = min(m.Through, r.Visible)
		err = u.run(r)
	}
	if err != nil {
		return Report{}, err
	}
	return u.report, nil
}

// An undoer writes what a planner works out.
type undoer struct {
	planner
	tx    *store.Tx
	draft *draft.Draft
}

func (u *undoer) run(r *history.Reader) error {
	if u.draft != nil {
		defer func() { u.draft.History.Undoes = nil }()
	}
	for trail, err := range r.Trails(u.Query) {
		if err == nil {
			err = u.plan(trail)
		}
		if err != nil {
			return bridge.Fail(u.tx, err)
		}
		if !u.DryRun {
			if err := u.write(trail.Subject); err != nil {
				return err
			}
		}
	}
	return nil
}

func (u *undoer) write(subject item.Key) error {
	stored := subject.Kind() != item.Cells
	for i := range u.targets {
		t := &u.targets[i]
		if !t.undone.needed {
			continue
		}
		u.draft.History.Undoes = nil
		if !stored {
			if err := u.store(subject.Pos()); err != nil {
				return err
			}
			stored = true
		}
		recorded := u.draft.History.Len()
		u.draft.History.Undoes = &t.undone.oldest
		mark, err := u.restore(subject, t)
		if err != nil {
			return err
		}
		// Even if the edits had cancelled out, later undos must know that they are undone.
		if u.draft.History.Len() == recorded {
			u.draft.History.Add(subject, mark)
		}
	}
	return nil
}

// store makes a chunk that has been deleted stored again, so that no generator fills it.
func (u *undoer) store(p chunk.Pos) error {
	if found, err := u.tx.HasChunk(p); found || err != nil {
		return err
	}
	return u.tx.SetChunk(p, new(chunk.Chunk))
}

// restore writes a target's old values. It returns the op that marks the target as undone if
// nothing had to be written.
func (u *undoer) restore(subject item.Key, t *target) (mark past.Op, err error) {
	values := t.values[:t.undone.values]
	if subject.Kind() == item.Record {
		old := values[len(values)-1].Old
		if mark = (past.Op{Type: past.SetValue, Detail: &past.Detail{Old: old, New: old}}); len(old) == 0 {
			return mark, u.tx.DeleteRecord(subject.Name())
		}
		return mark, u.tx.SetRecord(subject.Name(), components.Raw(old))
	}
	mark = past.Op{Type: past.Poke, Owner: t.owner}
	p := subject.Pos().Origin().Add(chunk.Index(t.owner % chunk.Volume).Local())
	if t.owner != components.WholeChunk {
		mark.Before, err = u.restoreCell(p, t)
		mark.After = mark.Before
	}
	// The oldest change of each component has the value to restore.
	restored := map[string]bool{}
	for _, op := range slices.Backward(values) {
		if err == nil && !restored[op.Name] {
			restored[op.Name], err = true, u.restoreComponent(p, t.owner, op)
		}
	}
	return mark, err
}

// restoreCell returns the cell as it found it.
func (u *undoer) restoreCell(p voxel.Pos, t *target) (voxel.Cell, error) {
	now, err := u.tx.Peek(p)
	if err != nil || !t.undone.hasCell || sameBlock(now, t.undone.cell) {
		return now, err
	}
	// Components that history keeps are restored by their own edits. Skipped ones go with their block.
	if now.ID() != t.undone.cell.ID() {
		for _, rule := range u.state.RulesAfter(t.undone.oldest.Commit) {
			for _, name := range rule.SkipComponents {
				err = cmp.Or(err, u.tx.DeleteComponent(p, name))
			}
		}
	}
	return now, cmp.Or(err, u.tx.Retype(p, t.undone.cell))
}

func (u *undoer) restoreComponent(p voxel.Pos, owner components.Owner, op *past.Op) error {
	switch old := components.Raw(bytes.Clone(op.Old)); {
	case owner == components.WholeChunk && len(old) == 0:
		return u.tx.DeleteChunkComponent(chunk.Of(p), op.Name)
	case owner == components.WholeChunk:
		return u.tx.SetChunkComponent(chunk.Of(p), op.Name, old)
	case len(old) == 0:
		return u.tx.DeleteComponent(p, op.Name)
	default:
		return u.tx.SetComponent(p, op.Name, old)
	}
}
