// Package region groups chunks 8×8×8, the unit in which they are stored together.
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
