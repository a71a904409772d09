package chunk

import (
	"fmt"

	"github.com/voxeldb/voxeldb/voxel"
)

// The dimensions of a chunk.
const (
	Size   = 1 << shift  // cells along each axis
	Volume = Size * area // cells in all

	shift = 5
	mask  = Size - 1
	area  = Size * Size
)

// A Pos is the position of a chunk, in chunks.
type Pos struct{ X, Y, Z int }

// Of returns the chunk that holds the cell at p.
func Of(p voxel.Pos) Pos { return Pos{p.X >> shift, p.Y >> shift, p.Z >> shift} }

// Origin returns the position of the chunk's lowest corner.
func (p Pos) Origin() voxel.Pos { return voxel.At(p.X<<shift, p.Y<<shift, p.Z<<shift) }

// Box returns the chunk's cells.
func (p Pos) Box() voxel.Box {
	return voxel.Span(p.Origin(), p.Origin().Add(voxel.At(mask, mask, mask)))
}

// String returns a form like "(3,0,-7)".
func (p Pos) String() string { return fmt.Sprintf("(%d,%d,%d)", p.X, p.Y, p.Z) }

// Bounds returns the local coordinates of a chunk: 0 to 31 on each axis.
func Bounds() voxel.Box { return voxel.Box{Max: voxel.At(Size, Size, Size)} }

// An Index numbers the cells of a chunk from 0 to Volume-1: x fastest, then z, then y.
type Index uint16

// IndexOf returns the index of the cell at p within its chunk.
func IndexOf(p voxel.Pos) Index {
	return Index((p.Y&mask)<<(2*shift) | (p.Z&mask)<<shift | p.X&mask)
}

// Local returns the coordinates of cell i within its chunk.
func (i Index) Local() voxel.Pos {
	return voxel.At(int(i)&mask, int(i)>>(2*shift)&mask, int(i)>>shift&mask)
}
