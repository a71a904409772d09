package contestant

import (
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

// A BareMap is the floor for work in memory: an array of 32768 cells for each
// chunk, under an integer key, with no locks, heights or persistence.
type BareMap map[key]*terrain.Cells

// NewBareMap returns a copy of w.
func NewBareMap(w *terrain.World) BareMap {
	m := make(BareMap, len(w.Positions))
	for _, p := range w.Positions {
		m[keyOf(p.X, p.Y, p.Z)] = new(*w.Chunk(p))
	}
	return m
}

// Sum peeks at each position, and adds up the cells.
func (m BareMap) Sum(positions []voxel.Pos) (sum uint64) {
	for _, p := range positions {
		sum += uint64(m[keyOf(p.X>>chunkShift, p.Y>>chunkShift, p.Z>>chunkShift)][chunk.IndexOf(p)])
	}
	return sum
}

// Apply pokes each edit.
func (m BareMap) Apply(edits []terrain.Edit) {
	for _, e := range edits {
		p := e.Pos
		m[keyOf(p.X>>chunkShift, p.Y>>chunkShift, p.Z>>chunkShift)][chunk.IndexOf(p)] = e.Cell
	}
}

// ReadChunk implements [terrain.Reader].
func (m BareMap) ReadChunk(p chunk.Pos, dst *terrain.Cells) error {
	*dst = *m[keyOf(p.X, p.Y, p.Z)]
	return nil
}
