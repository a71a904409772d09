package history

import (
	"bytes"
	"errors"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/voxel"
)

// A rewound is an item that ops are reverted on, from the newest. Damage makes it
// unknown, until an op that has the whole of its old value.
type rewound struct {
	kind    item.Kind
	value   item.Value // nil if it is absent; private
	unknown error
}

var errOverwritten = errs.Corrupt("it was damaged when it was replaced, so its history does not reach further back")

// rewind starts from an item's present value, or from the error of reading that.
func rewind(k item.Key, present item.Value, err error) (*rewound, error) {
	r := &rewound{kind: k.Kind()}
	if errors.Is(err, errs.ErrCorrupt) {
		r.unknown, err = err, nil
	} else if present != nil {
		r.value = item.Clone(r.kind, present)
	}
	return r, err
}

func (r *rewound) set(v item.Value) { r.value, r.unknown = v, nil }

// revert makes r what it was before an op of its subject.
func (r *rewound) revert(op *past.Op) error {
	switch {
	case op.Type == past.Create || op.Type == past.Generate:
		r.set(nil)
	case r.kind == item.Cells:
		return r.revertCells(op)
	case r.kind == item.Components:
		return r.revertComponents(op)
	case op.Type == past.LoseValue:
		r.unknown = errOverwritten
	case len(op.Old) == 0:
		r.set(nil)
	case r.kind == item.Record:
		r.set(item.Raw(bytes.Clone(op.Old)))
		return checkValue(op.Old)
	default:
		old, err := item.Decode(r.kind, op.Old)
		r.set(old)
		return err
	}
	return nil
}

func checkValue(v components.Raw) error {
	if err := v.Validate(); err != nil {
		return errs.Corrupt("%s", err.Error())
	}
	return nil
}

func (r *rewound) cells() *chunk.Chunk {
	if r.value == nil {
		r.value = new(chunk.Chunk)
	}
	return r.value.(*chunk.Chunk)
}

func (r *rewound) revertCells(op *past.Op) error {
	switch op.Type {
	case past.Poke:
		if op.Owner != components.WholeChunk {
			r.cells().Set(chunk.Index(op.Owner), op.Before)
		}
	case past.Delete:
		r.set(new(chunk.Chunk))
	case past.Overwrite:
		r.unknown = errOverwritten
	case past.Write:
		old, err := oldCells(op)
		if err != nil {
			return err
		}
		if op.Box == chunk.Bounds() {
			r.set(old)
			return nil
		}
		_, err = r.cells().WriteBox(op.Box, cellsIn(old, op.Box))
		return err
	}
	return nil
}

// oldCells returns a chunk that has, in the box of a Write, what that replaced.
func oldCells(op *past.Op) (*chunk.Chunk, error) {
	if len(op.Old) == 0 {
		return new(chunk.Chunk), nil
	}
	old, err := item.Decode(item.Cells, op.Old)
	return item.As[*chunk.Chunk](old), err
}

// cellsIn returns the cells of a local box, in the order of their indexes.
func cellsIn(c *chunk.Chunk, b voxel.Box) []voxel.Cell {
	cells, width := make([]voxel.Cell, b.Volume()), b.Size().X
	for rest, y := cells, b.Min.Y; y < b.Max.Y; y++ {
		for z := b.Min.Z; z < b.Max.Z; z++ {
			rest = rest[c.Read(chunk.IndexOf(voxel.At(b.Min.X, y, z)), rest[:width]):]
		}
	}
	return cells
}

func (r *rewound) revertComponents(op *past.Op) error {
	switch op.Type {
	case past.Delete:
		r.set(nil)
	case past.LoseComponents:
		r.unknown = errOverwritten
	case past.SetComponent, past.DropComponent:
		if r.value == nil {
			r.value = new(components.Set)
		}
		set := r.value.(*components.Set)
		if len(op.Old) == 0 {
			set.Delete(op.Owner, op.Name)
		} else if err := set.Put(components.Entry{Owner: op.Owner, Name: op.Name, Value: bytes.Clone(op.Old)}); err != nil {
			return errs.Corrupt("%s", err.Error())
		} else {
			return checkValue(op.Old)
		}
	}
	return nil
}

// A rewinder takes a chunk's cells or its components back from the present, a step at a time.
// The zero value has not started.
type rewinder struct {
	item  *rewound
	ops   *cursor
	ahead []past.Op // taken from ops, and not yet reverted
}

// rewindTo makes r.item the item k as an op left it. The op is no newer than that of the last call.
func (r *rewinder) rewindTo(op *past.Op, s *span, k item.Key) (err error) {
	if err := s.CheckGap(op.Commit, s.Head); err != nil {
		return err
	}
	if r.item == nil {
		var present item.Reader = s.view()
		if s.present != nil {
			present = s.present
		}
		today, err := present.Get(k)
		r.ops = s.cursor(k.Sibling(item.Cells))
		if r.item, err = rewind(k, today, err); err != nil {
			return err
		}
	}
	for {
		if len(r.ahead) == 0 {
			if r.ahead, err = r.ops.next(); r.ahead == nil {
				return err
			}
		}
		last := &r.ahead[len(r.ahead)-1]
		if last.Position().Compare(op.Position()) <= 0 {
			return k.Wrap(r.item.unknown)
		}
		if err := r.item.revert(last); err != nil {
			return err
		}
		r.ahead = r.ahead[:len(r.ahead)-1]
	}
}
