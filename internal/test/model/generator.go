package model

import (
	"context"
	"errors"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// generated is the value of every component that the generator sets.
const generated = "generated"

// terrain calls set for each cell that the generator puts in a chunk. Those are in
// its corners, where a [Player] mostly writes.
func terrain(shape schema.Shape, at chunk.Pos, set func(chunk.Index, voxel.Cell)) {
	cell := voxel.Block(voxel.BlockID(1 + (at.X+at.Y+at.Z)&1)).WithSunlight(9)
	for p := range voxel.Span(voxel.At(-2, -1, -2), voxel.At(1, 1, 1)).All() {
		if i := chunk.IndexOf(p); shape.Contains(at.Origin().Add(i.Local())) {
			set(i, cell)
		}
	}
}

// Generator returns the generator whose work [World.Generate] foretells.
func Generator(shape schema.Shape) store.Generator {
	return func(_ context.Context, c *store.NewChunk) (err error) {
		terrain(shape, c.Pos, func(i chunk.Index, cell voxel.Cell) {
			if c.Cells.Set(i, cell); i == 0 {
				err = c.SetComponent(voxel.Pos{}, "inventory", generated)
			}
		})
		return errors.Join(err, c.SetChunkComponent("text", generated))
	}
}

// Generate generates the chunk of p, if it is absent and m has a generator.
func (m *World) Generate(p voxel.Pos) {
	at := chunk.Of(m.wrap(p))
	if !m.Generates || m.Chunks[at] != nil {
		return
	}
	cells := m.Store(p)
	terrain(m.Shape, at, func(i chunk.Index, cell voxel.Cell) {
		if cells[i] = cell; i == 0 {
			m.SetComponent(at.Origin(), "inventory", generated)
		}
	})
	m.set(componentKey{at.Origin(), true, "text"}, generated)
}

func (m *World) generateBox(b voxel.Box) {
	for _, at := range m.ChunksIn(b) {
		m.Generate(at.Origin())
	}
}

// ChunksIn returns the wrapped positions of the world's chunks that b touches, stored or not.
func (m *World) ChunksIn(b voxel.Box) (all []chunk.Pos) {
	if b = m.Shape.Clip(b); b.Empty() {
		return nil
	}
	for at := range voxel.Span(voxel.Pos(chunk.Of(b.Min)), voxel.Pos(chunk.Of(b.Max.Sub(voxel.At(1, 1, 1))))).All() {
		all = append(all, chunk.Of(m.wrap(chunk.Pos(at).Origin())))
	}
	return all
}
