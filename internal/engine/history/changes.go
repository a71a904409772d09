package history

import (
	"errors"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Change is what one write did to one cell, to the components of a chunk itself, or
// to a record. Its values alias the history.
type Change struct {
	Op            *past.Op // its first
	Subject       item.Key
	Owner         components.Owner
	Before, After voxel.Cell
	Components    []*past.Op
	Fold          *Fold // nil unless the change stands for several cells
	Absent        bool  // see Deletion
}

// Deletion reports whether c is a change that only a [Trail] has: one that followed from
// deleting a chunk. If that has been generated again, c is something that the generator made.
// If it is still absent, c comes first in the trail and has [Change.Absent] set.
func (c *Change) Deletion() bool { return c.Op.Type == past.Delete }

// Unknown reports whether what c replaced was damaged.
func (c *Change) Unknown() bool { return c.Op.Type == past.Overwrite || c.Op.Type == past.LoseValue }

// A walker turns the ops of one subject into changes, from the newest.
type walker struct {
	*cursor
	query  *Query
	change Change // that was last emitted
	// boxes are the local boxes whose cells are wanted. They do not overlap.
	boxes []voxel.Box
	// What a fill or a generator made is not stored. It is found by rewinding the chunk from
	// the present, which starts when that is first needed.
	cells, components rewinder

	stored past.Op // the last Create or Generate that has been passed, if it has a type
}

var errStop = errors.New("no more changes are wanted")

// emit calls fn with the changes that the ops of one commit made, from the newest. The Change
// is valid until fn returns.
func (w *walker) emit(group []past.Op, fn func(*Change) error) (err error) {
	var dropped map[components.Owner][]*past.Op
	w.change = Change{Subject: w.subject}
	c := &w.change
	for i := len(group) - 1; i >= 0 && err == nil; i-- {
		op := &group[i]
		if w.query.Actor != "" && op.Actor != w.query.Actor {
			continue
		}
		c.Op, c.Owner, c.Before, c.After, c.Components = op, op.Owner, op.Before, op.After, nil
		if op.Type == past.Create || op.Type == past.Generate {
			w.stored = *op
		}
		switch op.Type {
		case past.Delete:
			if w.query.deletions {
				err = w.emitDeletion(group[:i+1], fn)
			}
		case past.DropComponent:
			if dropped == nil {
				dropped = map[components.Owner][]*past.Op{}
			}
			dropped[op.Owner] = slices.Insert(dropped[op.Owner], 0, op)
		case past.Poke, past.SetComponent:
			if op.Type == past.SetComponent {
				c.Components = []*past.Op{op}
			} else if dropped != nil {
				c.Components, dropped[op.Owner] = dropped[op.Owner], nil
			}
			if w.wants(op.Owner) {
				err = fn(c)
			}
		case past.Write, past.Overwrite, past.Generate:
			if op.Type != past.Generate || w.query.Generated {
				err = w.emitCells(op, c, dropped, fn)
			}
			dropped = nil
		case past.SetValue, past.LoseValue:
			err = fn(c)
		}
	}
	return err
}

func (w *walker) wants(owner components.Owner) bool {
	if owner == components.WholeChunk {
		return w.query.covers(w.subject, w.boxes)
	}
	for _, b := range w.boxes {
		if chunk.Index(owner).Local().In(b) {
			return true
		}
	}
	return false
}

// emitCells expands an op that wrote many cells. It reuses c for each.
func (w *walker) emitCells(op *past.Op, c *Change, dropped map[components.Owner][]*past.Op, fn func(*Change) error) (err error) {
	written, before := chunk.Bounds(), new(chunk.Chunk)
	if op.Type == past.Write {
		written = op.Box
	}
	var after *chunk.Chunk
	for _, b := range w.boxes {
		if b = b.Intersect(written); b.Empty() {
			continue
		}
		if after == nil {
			if after, err = w.cellsAfter(op); err == nil && op.Type == past.Write {
				before, err = oldCells(op)
			}
			if err != nil {
				return err
			}
		}
		if w.query.Fold {
			if err := emitFolds(c, b, before, after, dropped, fn); err != nil {
				return err
			}
			continue
		}
		for p := range b.All() {
			i := chunk.IndexOf(p)
			c.Owner, c.Before, c.After, c.Components = components.Owner(i), before.At(i), after.At(i), dropped[components.Owner(i)]
			if c.Before == c.After && c.Components == nil {
				continue
			}
			if err := fn(c); err != nil {
				return err
			}
		}
	}
	return nil
}

// cellsAfter returns the chunk as an op left it. It is asked from the newest op down.
func (w *walker) cellsAfter(op *past.Op) (*chunk.Chunk, error) {
	if err := w.cells.rewindTo(op, w.span, w.subject); err != nil {
		return nil, err
	}
	return w.cells.item.cells(), nil
}

// memoryBytes estimates the memory that w holds.
func (w *walker) memoryBytes() int {
	const walkerBytes, opBytes = 512, 64
	bytes := walkerBytes + opBytes*cap(w.ops)
	if w.cells.item != nil {
		bytes += w.cells.item.cells().MemoryBytes() + opBytes*cap(w.cells.ops.ops)
	}
	return bytes
}
