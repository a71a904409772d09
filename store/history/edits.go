package history

import (
	"bytes"
	"cmp"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/engine/history"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Filter selects edits. The zero value matches every edit to the blocks and components
// in the dimension of a Tx.
type Filter struct {
	Actor string     // empty for any
	Box   *voxel.Box // nil for everywhere; a chunk's own components match if it is wholly inside
	// The commits are those after Since, up to and including Until. Either may be zero.
	Since, Until store.Cursor
	// Blocks, if there are any, matches the cells that were or became one of them.
	Blocks []voxel.BlockID
	// Records adds the edits to the records with these prefixes, which Box and Blocks do not
	// affect. For those alone, give an empty Box.
	Records []string

	// Generated adds the cells that a generator made, and Light the changes of light alone.
	// Undo ignores both.
	Generated, Light bool
	// Fold makes one Edit of the cells in a chunk that a fill, a paste or the like changed in
	// the same way, which is far quicker than one for each. Undo ignores it.
	Fold bool
}

// An Edit is what one write did to one cell, to the components of a chunk itself, or to a
// record. A fill or a paste is an Edit for each cell that it changed.
type Edit struct {
	Cursor store.Cursor // of its commit
	Actor  string
	Time   time.Time // of its commit, to the second; it never goes back, even if the clock does

	Pos           voxel.Pos
	Before, After voxel.Cell  // equal if only a component changed
	Components    []ValueEdit // that were set, deleted, or removed with their block
	WholeChunk    bool        // Components are those of the chunk whose origin is Pos
	Record        *ValueEdit  // if it is set, none of the above is
	Fold          *Fold       // set if the edit stands for several cells, of which Pos is one

	Generated bool // a generator made it
	Undo      bool // it is part of an undo
	Unknown   bool // what it replaced was damaged, so Before means nothing
}

// A Fold is the cells that an [Edit] stands for, with [Filter.Fold].
type Fold struct {
	Cells int
	Box   voxel.Box // the smallest that holds them
}

// A ValueEdit is a change to a component or a record. A value is nil where there was none.
type ValueEdit struct {
	Name          string
	Before, After components.Raw
}

// Edits lists the edits that a filter matches, from the newest commit. Those of one
// commit come chunk by chunk, and in one chunk from the newest. It sees the commit that tx
// reads, without the writes of tx itself. What has expired is left out.
func Edits(tx *store.Tx, f Filter) iter.Seq2[Edit, error] {
	return func(yield func(Edit, error) bool) {
		r, m, err := newMatcher(tx, f)
		if err != nil {
			yield(Edit{}, err)
			return
		}
		for c, err := range r.Changes(m.Query) {
			if err == nil && !m.lists(c) {
				continue
			}
			if err == nil && !yield(m.edit(c), nil) {
				return
			}
			if err = bridge.Fail(tx, err); err != nil {
				yield(Edit{}, err)
				return
			}
		}
	}
}

// A matcher is a Filter, checked against a world.
type matcher struct {
	history.Query
	blocks   []voxel.BlockID
	light    bool
	cursorOf func(commit uint64) store.Cursor
}

func newMatcher(tx *store.Tx, f Filter) (*history.Reader, *matcher, error) {
	r, dimension, err := bridge.HistoryOf(tx)
	if err != nil {
		return nil, nil, err
	}
	q := history.Query{Dimension: dimension, Records: f.Records, Actor: f.Actor, After: f.Since.Commit, Through: math.MaxUint64, Generated: f.Generated, Fold: f.Fold}
	for _, c := range [...]store.Cursor{f.Since, f.Until} {
		if c != (store.Cursor{}) {
			err = cmp.Or(err, bridge.CheckCursor(tx, c.Epoch, c.Commit))
		}
	}
	if f.Until != (store.Cursor{}) {
		q.Through = f.Until.Commit
	}
	if err == nil {
		q.Spans, err = space.Split(tx.Shape(), *cmp.Or(f.Box, new(tx.Shape().Bounds())))
		err = bridge.Fail(tx, err)
	}
	return r, &matcher{q, f.Blocks, f.Light, cursorsOf(tx)}, err
}

// isLight reports whether a change did nothing but change light.
func isLight(c *history.Change) bool {
	return c.Subject.Kind() == item.Cells && c.Components == nil && !c.Unknown() && sameBlock(c.Before, c.After)
}

func sameBlock(a, b voxel.Cell) bool { return a.ID() == b.ID() && a.Meta() == b.Meta() }

// lists reports whether Edits yields a change that the query has selected. An undo that
// found nothing to write still leaves a mark, which is not an edit.
func (m *matcher) lists(c *history.Change) bool {
	if c.Subject.Kind() == item.Record {
		return !bytes.Equal(c.Op.Old, c.Op.New) || c.Unknown()
	}
	return m.hasBlock(c) && (!isLight(c) || m.light && c.Before != c.After)
}

func (m *matcher) hasBlock(c *history.Change) bool {
	if len(m.blocks) == 0 || c.Subject.Kind() == item.Record {
		return true
	}
	return c.Owner != components.WholeChunk && (slices.Contains(m.blocks, c.After.ID()) || !c.Unknown() && slices.Contains(m.blocks, c.Before.ID()))
}

func (m *matcher) edit(c *history.Change) Edit {
	op := c.Op
	e := Edit{
		Cursor: m.cursorOf(op.Commit), Actor: op.Actor, Time: time.Unix(op.Time, 0),
		Generated: op.Type == past.Generate, Undo: op.Undoes != nil, Unknown: c.Unknown(),
	}
	if c.Subject.Kind() == item.Record {
		e.Record = new(valueEdit(c.Subject.Name(), op))
		return e
	}
	e.Pos, e.Before, e.After, e.WholeChunk = m.pos(c.Subject, c.Owner), c.Before, c.After, c.Owner == components.WholeChunk
	if c.Fold != nil {
		e.Fold = &Fold{c.Fold.Cells, c.Fold.Box.Add(e.Pos.Sub(chunk.Index(c.Owner).Local()))}
	}
	for _, op := range c.Components {
		e.Components = append(e.Components, valueEdit(op.Name, op))
	}
	return e
}

func valueEdit(name string, op *past.Op) ValueEdit {
	return ValueEdit{name, append(components.Raw(nil), op.Old...), append(components.Raw(nil), op.New...)}
}

// pos returns where a cell is in the filter's box, or the origin of its chunk.
func (m *matcher) pos(subject item.Key, owner components.Owner) voxel.Pos {
	at := subject.Pos()
	p := at.Origin().Add(chunk.Index(owner % chunk.Volume).Local())
	for _, span := range m.Spans {
		if p.In(span.Box) || owner == components.WholeChunk && span.Touches(at) {
			return p.Add(span.Shift)
		}
	}
	return p
}
