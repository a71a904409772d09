// Package terrain makes the worlds and the edits that contestants are given,
// and is the model that their results are checked against.
package terrain

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// ChunkPos lets code that imports another version of package chunk name this one's Pos.
type ChunkPos = chunk.Pos

// Cells is a chunk as a plain array, in the order of [chunk.Index].
type Cells [chunk.Volume]voxel.Cell

// A World is cells. It never changes.
type World struct {
	Shape schema.Shape
	// Positions lists the chunks. Those of a column are together, lowest first,
	// and so are the columns of a region.
	Positions []chunk.Pos
	// Names has the names of blocks, in a world that was loaded or generated. Only maps use them.
	Names map[voxel.BlockID]string

	chunks map[chunk.Pos]*Cells
}

const regionShift = 3 // a region is 8 chunks wide

func newWorld(shape schema.Shape, chunks map[chunk.Pos]*Cells) *World {
	order := func(a, b chunk.Pos) int {
		return cmp.Or(a.X>>regionShift-b.X>>regionShift, a.Z>>regionShift-b.Z>>regionShift, a.X-b.X, a.Z-b.Z, a.Y-b.Y)
	}
	return &World{Shape: shape, Positions: slices.SortedFunc(maps.Keys(chunks), order), chunks: chunks}
}

// Chunk returns the cells at p, or nil if there is no such chunk.
func (w *World) Chunk(p chunk.Pos) *Cells { return w.chunks[p] }

// At returns the cell at p, which must be in a chunk of w.
func (w *World) At(p voxel.Pos) voxel.Cell { return w.chunks[chunk.Of(p)][chunk.IndexOf(p)] }

func (w *World) has(p voxel.Pos) bool { return w.chunks[chunk.Of(p)] != nil }

// Columns splits Positions into the chunks above each other.
func (w *World) Columns() (columns [][]chunk.Pos) {
	for rest := w.Positions; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].X == rest[0].X && rest[n].Z == rest[0].Z {
			n++
		}
		columns, rest = append(columns, rest[:n]), rest[n:]
	}
	return columns
}

// Blocks returns the number of cells that are not air.
func (w *World) Blocks() (n int) {
	for _, cells := range w.chunks {
		for _, c := range cells {
			if !c.IsAir() {
				n++
			}
		}
	}
	return n
}

// Part returns the world that has only the given chunks of w.
func (w *World) Part(positions []chunk.Pos) *World {
	chunks := make(map[chunk.Pos]*Cells, len(positions))
	for _, p := range positions {
		chunks[p] = w.chunks[p]
	}
	return newWorld(w.Shape, chunks)
}

// ChunksIn lists the chunks that a box touches, which must not be empty.
func ChunksIn(box voxel.Box) (positions []chunk.Pos) {
	first, last := chunk.Of(box.Min), chunk.Of(box.Max.Sub(voxel.At(1, 1, 1)))
	for x := first.X; x <= last.X; x++ {
		for z := first.Z; z <= last.Z; z++ {
			for y := first.Y; y <= last.Y; y++ {
				positions = append(positions, chunk.Pos{X: x, Y: y, Z: z})
			}
		}
	}
	return positions
}

// Extent returns the smallest box that holds every chunk.
func (w *World) Extent() (b voxel.Box) {
	for _, p := range w.Positions {
		b = b.Union(p.Box())
	}
	return b
}

// Solid returns a world with no gaps, of width × height × width chunks from the origin. They
// are w's, repeated in order, and share its memory.
func (w *World) Solid(width, height int) *World {
	chunks := make(map[chunk.Pos]*Cells, width*height*width)
	for i := range width * height * width {
		chunks[chunk.Pos{X: i / height / width, Y: i % height, Z: i / height % width}] = w.chunks[w.Positions[i%len(w.Positions)]]
	}
	return newWorld(schema.Shape{}, chunks)
}

// Tile returns n copies of w side by side, whole regions apart. They share w's memory.
func (w *World) Tile(n int) *World {
	if n == 1 {
		return w
	}
	extent := w.Extent()
	const region = chunk.Size << regionShift
	stride := func(wrap, width int) int { return cmp.Or(wrap, (width+region-1)/region*region) / chunk.Size }
	dx, dz := stride(w.Shape.SizeX, extent.Size().X), stride(w.Shape.SizeZ, extent.Size().Z)
	side := int(math.Ceil(math.Sqrt(float64(n))))

	chunks := make(map[chunk.Pos]*Cells, n*len(w.chunks))
	for i := range n {
		for p, cells := range w.chunks {
			chunks[chunk.Pos{X: p.X + i%side*dx, Y: p.Y, Z: p.Z + i/side*dz}] = cells
		}
	}
	shape := w.Shape
	shape.SizeX *= side
	shape.SizeZ *= side
	return newWorld(shape, chunks)
}
