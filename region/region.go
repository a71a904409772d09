// Package region gives the positions of regions. A region is 8×8×8 chunks, or
// 256×256×256 cells, and is the unit by which chunks are grouped on disk.
//
// In a world's file, a region is a run of adjacent keys in the bbolt bucket
// "regions": its wrapped position, followed by a part number. The value of each
// part is a blob of up to 32 chunks. Each chunk is compressed and checksummed on
// its own, so reading one decodes no other. The bucket "components" has the chunks'
// components under the same positions.
//
// This package holds only the coordinates. The code that reads and writes regions
// is in internal/format/disk, and docs/format.md specifies the bytes.
package region

import (
	"fmt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

// The dimensions of a region.
const (
	Chunks = 1 << shift          // chunks along each axis
	Size   = Chunks * chunk.Size // cells along each axis

	shift = 3
)

// A Pos is the position of a region, in regions.
type Pos struct{ X, Y, Z int }

// Of returns the region that holds the chunk at p.
func Of(p chunk.Pos) Pos { return Pos{p.X >> shift, p.Y >> shift, p.Z >> shift} }

// Origin returns the position of the region's lowest corner.
func (p Pos) Origin() voxel.Pos { return voxel.At(p.X*Size, p.Y*Size, p.Z*Size) }

// Box returns the region's cells.
func (p Pos) Box() voxel.Box {
	return voxel.Span(p.Origin(), p.Origin().Add(voxel.At(Size-1, Size-1, Size-1)))
}

// String returns a form like "(3,0,-7)".
func (p Pos) String() string { return fmt.Sprintf("(%d,%d,%d)", p.X, p.Y, p.Z) }
