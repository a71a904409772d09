// Package steps turns the flags of "voxeldb migrate" into migration steps.
package steps

import (
	"fmt"

	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Request is some changes to a world. They are made in the order of its fields,
// and each block is a name or an id, as the changes before it leave them.
type Request struct {
	Renames  []Pair // OLD=NEW
	Surfaces []Surface
	Merges   []Pair // FROM=INTO, one after another
	Remaps   []Pair // FROM=TO, all at once

	DropComponents []string // names
	DropRecords    []string // prefixes

	Crop      *voxel.Box
	Offset    *voxel.Pos
	Size      *schema.Shape // if it has no height, the world keeps its own
	Height    *schema.Shape
	AllowLoss bool

	OneDimension bool // drop components only in the dimension that would be reshaped
}

// ChangesShared reports whether r changes blocks or records, which all dimensions share.
func (r *Request) ChangesShared() bool {
	return len(r.Renames)+len(r.Surfaces)+len(r.Merges)+len(r.Remaps)+len(r.DropRecords) > 0
}

// Reshapes reports whether r moves or crops cells, or changes the world's shape.
func (r *Request) Reshapes() bool {
	return r.Crop != nil || r.Offset != nil || r.Size != nil || r.Height != nil
}

// Empty reports whether r asks for nothing.
func (r *Request) Empty() bool {
	return !r.Reshapes() && !r.ChangesShared() && len(r.DropComponents) == 0
}

// Steps returns the steps that carry out r on w, which is the dimension to reshape.
func (r *Request) Steps(w *store.World) ([]migrate.Step, error) {
	p := plan{merged: map[voxel.BlockID]voxel.BlockID{}}
	err := w.View(func(tx *store.Tx) (err error) {
		p.table, err = tx.BlockTable()
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := p.addBlockSteps(r); err != nil {
		return nil, fmt.Errorf("%s: %w", w.Path(), err)
	}
	for _, name := range r.DropComponents {
		step := migrate.DropComponents(name)
		if r.OneDimension {
			step = step.In(w.DimensionName())
		}
		p.steps = append(p.steps, step)
	}
	for _, prefix := range r.DropRecords {
		p.steps = append(p.steps, migrate.DropRecords(prefix))
	}
	if r.Reshapes() {
		p.steps = append(p.steps, r.reshape(w.Shape()).In(w.DimensionName()))
	}
	return p.steps, nil
}

func (r *Request) reshape(shape schema.Shape) migrate.Step {
	if r.Size != nil {
		shape.SizeX, shape.SizeZ = r.Size.SizeX, r.Size.SizeZ
		if r.Size.MinY != r.Size.MaxY {
			shape = *r.Size
		}
	}
	if r.Height != nil {
		shape.MinY, shape.MaxY = r.Height.MinY, r.Height.MaxY
	}
	o := migrate.ReshapeOptions{Crop: r.Crop, Shape: &shape, AllowLoss: r.AllowLoss}
	if r.Offset != nil {
		o.Offset = *r.Offset
	}
	return migrate.Reshape(o)
}
