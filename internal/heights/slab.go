package heights

import (
	"math"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Slab is a chunk as heights see it.
type Slab struct {
	Cells  *chunk.Chunk // nil if it is absent
	Base   int          // the y of its lowest layer
	Blocks *schema.BlockTable

	tops *[columns]uint8 // if set, one above each column's highest surface block
}

// Surveyed returns s, made quick for looking at most of its columns.
func (s Slab) Surveyed() Slab {
	s.tops = new([columns]uint8)
	if s.Cells == nil || !s.Cells.Contains(func(c voxel.Cell) bool { return s.Blocks.IsSurface(c.ID()) }) {
		return s
	}
	var layer [columns]voxel.Cell
	for y, open := chunk.Size-1, columns; y >= 0 && open > 0; y-- {
		s.Cells.Read(chunk.IndexOf(voxel.At(0, y, 0)), layer[:])
		for i, cell := range &layer {
			if !cell.IsAir() && s.tops[i] == 0 && s.Blocks.IsSurface(cell.ID()) {
				s.tops[i] = uint8(y + 1)
				open--
			}
		}
	}
	return s
}

// find returns the highest surface block between two local heights, inclusive.
func (s Slab) find(x, z, low, high int) (Column, bool) {
	if s.tops != nil {
		high = min(high, int(s.tops[chunk.IndexOf(voxel.At(x, 0, z))])-1)
	}
	for y := high; y >= low && s.Cells != nil; y-- {
		if id := s.Cells.At(chunk.IndexOf(voxel.At(x, y, z))).ID(); s.Blocks.IsSurface(id) {
			return Column{Y: int32(s.Base + y), ID: id}, true
		}
	}
	return Column{}, false
}

// descend returns the column given that no surface is above the local height high.
func (s Slab) descend(x, z, high int) Column {
	if c, found := s.find(x, z, 0, high); found || s.Base == math.MinInt32 {
		return c
	}
	return Column{Y: int32(s.Base - 1), Unresolved: true}
}

// AfterWrite returns what c becomes now that the cells at x, z between the
// local heights low and high, inclusive, have been written.
func (s Slab) AfterWrite(c Column, x, z, low, high int) Column {
	switch {
	case c.Above(s.Base + high):
		return c
	case c.reaches(s.Base + low):
		return s.descend(x, z, high)
	}
	if higher, found := s.find(x, z, low, high); found {
		return higher
	}
	return c
}

// Resolve returns what c becomes by looking at s. Stored chunks must be shown
// from the top down; a column that is unresolved after the last has no surface.
func (s Slab) Resolve(c Column, x, z int) Column {
	if !c.Unresolved || int(c.Y) < s.Base {
		return c
	}
	return s.descend(x, z, min(int(c.Y), s.Base+chunk.Size-1)-s.Base)
}
