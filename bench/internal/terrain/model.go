package terrain

import (
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Model is a world as some edits leave it.
type Model struct {
	world  *World
	edited map[chunk.Pos]*Cells
}

// NewModel returns w before any edit.
func NewModel(w *World) *Model { return &Model{w, map[chunk.Pos]*Cells{}} }

// Apply makes edits, which must be in chunks of the world.
func (m *Model) Apply(edits ...Edit) {
	for _, e := range edits {
		p := chunk.Of(e.Pos)
		if m.edited[p] == nil {
			m.edited[p] = new(*m.world.Chunk(p))
		}
		m.edited[p][chunk.IndexOf(e.Pos)] = e.Cell
	}
}

// At returns the cell at any position, as a peek would.
func (m *Model) At(p voxel.Pos) voxel.Cell {
	p = m.world.Shape.Wrap(p)
	cells := m.edited[chunk.Of(p)]
	if cells == nil {
		cells = m.world.Chunk(chunk.Of(p))
	}
	if cells == nil {
		return voxel.Empty
	}
	return cells[chunk.IndexOf(p)]
}
