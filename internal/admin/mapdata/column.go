package mapdata

import (
	"context"
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

// A ColumnRequest asks about the block that the map shows at a position.
type ColumnRequest struct {
	Layer    Layer
	X, Z     int
	Detailed bool // the rest of the Details are wanted too
}

// Details are the answer to [Column].
type Details struct {
	Pos   voxel.Pos      // wrapped
	Block *inspect.Block // nil if the map shows none

	Cell, Above    voxel.Cell
	Components     []Component
	MoreComponents bool
	Edits          []Edit
	MoreEdits      bool
	Problems       []string
}

// A Component is one of a cell in the column, or of the chunk that has the block.
type Component struct {
	Name  string
	Y     *int           // nil for the chunk's
	Block *inspect.Block // at Y
	Bytes int
	JSON  []byte // nil if it is too large
}

// An Edit is one write to a cell in the column.
type Edit struct {
	Actor      string
	Time       int64
	Commit     uint64
	Y          int
	Before     *inspect.Block // nil if it was damaged
	After      inspect.Block
	Components []string
	Undo       bool
}

// These bound the size of an answer.
const (
	mostComponents     = 64
	mostValueBytes     = 64 << 10  // of one component
	mostComponentBytes = 256 << 10 // of all
	mostEdits          = 20
	mostEditedNames    = 8
)

// editReach is how far above and below the block edits are looked for in a very tall world. The history
// of that many chunks is found by their keys, without a search through all of it.
const editReach = 255 * chunk.Size

func column(ctx context.Context, w *store.World, req ColumnRequest) (Details, error) {
	return view(ctx, w, req.Layer, func(tx *store.Tx) (Details, error) {
		shape := tx.Shape()
		r := columnReader{tx: tx}
		r.Pos = shape.Wrap(voxel.At(req.X, shape.MinY, req.Z))
		if !shape.Contains(r.Pos) {
			return Details{Pos: voxel.At(r.Pos.X, 0, r.Pos.Z)}, nil
		}
		var err error
		if r.blocks, err = tx.BlockTable(); err != nil {
			return r.Details, err
		}
		if err = r.readSurface(ctx, req.Layer.Below); !req.Detailed {
			return r.Details, err
		}
		err = errors.Join(r.tolerate(err), r.tolerate(r.readCells()), r.tolerate(r.readComponents()), r.tolerate(r.readEdits(ctx)))
		return r.Details, err
	})
}

type columnReader struct {
	Details
	tx         *store.Tx
	blocks     *schema.BlockTable
	valueBytes int
}

var errLongHistory = errors.New("the history here is too long to search for more edits")

// tolerate makes a problem of an error that costs only a part of the answer.
func (r *columnReader) tolerate(err error) error {
	if !errors.Is(err, store.ErrCorrupt) && !errors.Is(err, errLongHistory) {
		return err
	}
	if n := len(r.Problems); n == 0 || r.Problems[n-1] != err.Error() {
		r.Problems = append(r.Problems, err.Error())
	}
	return nil
}

func (r *columnReader) block(id voxel.BlockID) *inspect.Block {
	return &inspect.Block{ID: id, Name: inspect.NameOf(r.blocks, id)}
}

func (r *columnReader) box() voxel.Box {
	b, world := voxel.Span(r.Pos, r.Pos), r.tx.Shape().Bounds()
	b.Min.Y, b.Max.Y = world.Min.Y, world.Max.Y
	return b
}

func (r *columnReader) readSurface(ctx context.Context, below *int) error {
	r.Pos.Y = 0
	patch, err := bridge.ViewerOf(r.tx, r.blocks, below, false).Look(ctx, bridge.DimensionOf(r.tx).Above(chunk.Of(r.Pos)))
	if err != nil || patch == nil {
		return bridge.Fail(r.tx, err)
	}
	if seen := patch[r.Pos.Z&(chunk.Size-1)*chunk.Size+r.Pos.X&(chunk.Size-1)]; seen.ID != voxel.Air {
		r.Pos.Y, r.Block = int(seen.Y), r.block(seen.ID)
	}
	return nil
}

func (r *columnReader) readCells() (err error) {
	if r.Block == nil {
		return nil
	}
	if r.Cell, err = r.tx.Peek(r.Pos); err == nil {
		r.Above, err = r.tx.Peek(r.Pos.Add(voxel.At(0, 1, 0)))
	}
	return err
}

func (r *columnReader) readComponents() error {
	for c, err := range r.tx.Components(r.box()) {
		if err != nil {
			return err
		}
		var block *inspect.Block
		if cell, err := r.tx.Peek(c.Pos); err == nil { // A damaged chunk leaves its components readable.
			block = r.block(cell.ID())
		}
		if !r.addComponent(Component{Name: c.Name, Y: &c.Pos.Y, Block: block}, c.Value) {
			return nil
		}
	}
	if r.Block == nil {
		return nil
	}
	for c, err := range r.tx.ChunkComponents(voxel.Span(r.Pos, r.Pos)) {
		if err != nil || !r.addComponent(Component{Name: c.Name}, c.Value) {
			return err
		}
	}
	return nil
}

// addComponent reports whether there was room.
func (r *columnReader) addComponent(c Component, value components.Raw) bool {
	if r.MoreComponents = len(r.Components) == mostComponents; r.MoreComponents {
		return false
	}
	if c.Bytes = len(value); c.Bytes <= mostValueBytes && r.valueBytes+c.Bytes <= mostComponentBytes {
		var err error
		if c.JSON, err = value.MarshalJSON(); err != nil {
			r.Problems = append(r.Problems, fmt.Sprintf("component %.64q: %v", c.Name, err))
		}
		r.valueBytes += c.Bytes
	}
	// A chunk lists its cells from the bottom, and the answer is from the top.
	i := len(r.Components)
	r.Components = append(r.Components, c)
	for ; c.Y != nil && i > 0 && *r.Components[i-1].Y < *c.Y; i-- {
		r.Components[i-1], r.Components[i] = c, r.Components[i-1]
	}
	return true
}

// readEdits must be the last to read, as it may interrupt the View.
func (r *columnReader) readEdits(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, finalTime)
	defer cancel()
	bridge.Interrupt(limited, r.tx)
	box := r.box()
	if y := int64(r.Pos.Y); int64(box.Max.Y)-int64(box.Min.Y) > 2*editReach {
		box.Min.Y, box.Max.Y = int(max(y-editReach, int64(box.Min.Y))), int(min(y+editReach, int64(box.Max.Y)))
	}
	for e, err := range history.Edits(r.tx, history.Filter{Box: &box}) {
		switch r.MoreEdits = err == nil && len(r.Edits) == mostEdits; {
		case r.MoreEdits || errors.Is(err, history.ErrOff):
			return nil
		case err != nil && limited.Err() != nil && ctx.Err() == nil:
			return errLongHistory
		case err != nil:
			return err
		}
		edit := Edit{Actor: e.Actor, Time: e.Time.Unix(), Commit: e.Cursor.Commit, Y: e.Pos.Y, After: *r.block(e.After.ID()), Undo: e.Undo}
		if !e.Unknown {
			edit.Before = r.block(e.Before.ID())
		}
		for _, c := range e.Components[:min(len(e.Components), mostEditedNames)] {
			edit.Components = append(edit.Components, c.Name)
		}
		r.Edits = append(r.Edits, edit)
	}
	return nil
}
