package history

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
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

// A Filter selects the edits that match all of its fields, in the dimension of a Tx. The zero
// value matches every edit to the cells and components there, and none to records.
type Filter struct {
	// Actor matches the edits of one actor. Empty matches anyone's.
	Actor string
	// Box matches the edits inside it. Nil matches everywhere. The components of a whole chunk
	// match if all of that chunk is inside.
	Box *voxel.Box
	// Since and Until match the commits after Since, up to and including Until. A zero
	// cursor sets no limit. [CursorAt] gives the cursor for a time.
	Since, Until store.Cursor
	// Blocks matches the edits that placed or replaced one of these blocks. Empty matches any.
	Blocks []voxel.BlockID
	// Records also selects the edits to records whose keys have one of these prefixes. Box
	// and Blocks do not apply to records, so an empty Box selects records alone. If
	// [Options.Records] keeps no record with a prefix, the error is [ErrNotKept].
	Records []string

	// Generated also selects the cells that a generator made. Undo ignores it.
	Generated bool
	// Light also selects the edits that changed nothing but light. Undo ignores it.
	Light bool
	// Fold lists the cells of a chunk that one fill or paste changed in the same way as a
	// single Edit, which is far quicker than listing each. Undo ignores it.
	Fold bool
}

// An Edit is what one write did to one cell, to the components of a whole chunk, or to a
// record. A fill or a paste gives an Edit for each cell that it changed.
type Edit struct {
	Cursor store.Cursor // the commit that made the edit
	Actor  string       // from [store.Tx.SetActor], or ""
	Time   time.Time    // when it was committed, to the second; it never goes back, even if the clock does

	Pos           voxel.Pos
	Before, After voxel.Cell  // equal if only a component changed
	Components    []ValueEdit // those that were set, deleted, or removed with their block
	WholeChunk    bool        // Components belong to the chunk whose origin is Pos, not to a cell
	Record        *ValueEdit  // set for an edit to a record, which leaves Pos to WholeChunk zero
	Fold          *Fold       // set if the Edit stands for several cells, of which Pos is one

	Generated bool // a generator made the edit
	Undo      bool // [Undo] made the edit
	Unknown   bool // the edit replaced damaged data, so Before means nothing
}

// A Fold is the cells that an [Edit] stands for, with [Filter.Fold].
type Fold struct {
	Cells int
	Box   voxel.Box // the smallest that holds them
}

// A ValueEdit is a change to a component or a record. A value is nil where there was none.
type ValueEdit struct {
	Name          string // the name of the component, or the key of the record
	Before, After components.Raw
}

// Edits lists the edits that a filter matches in the dimension of tx, newest commit first.
// Within a commit they are grouped by chunk, newest first in each. It leaves out expired
// edits and the writes of tx itself.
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
	if err := checkKept(f.Records, r.State.Rule().Records); err != nil {
		return nil, nil, bridge.Fail(tx, err)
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

// checkKept refuses a prefix under which no record is kept. Otherwise an undo would
// refill a chest and, without a word, leave the thief's inventory as it is.
func checkKept(prefixes, kept []string) error {
	for _, prefix := range prefixes {
		overlaps := func(k string) bool { return strings.HasPrefix(prefix, k) || strings.HasPrefix(k, prefix) }
		if !slices.ContainsFunc(kept, overlaps) {
			return fmt.Errorf("records that start with %.64q are %w, which has the prefixes %.64q", prefix, ErrNotKept, kept)
		}
	}
	return nil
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
