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

	tops *[columns]top // if set
}

// A top is a column's highest surface block or, if id is Air, a bound on it.
type top struct {
	above uint8 // the local height above it
	id    voxel.BlockID
}

// Surveyed returns s, made quick for looking at most of its columns.
func (s Slab) Surveyed() Slab {
	s.tops = new([columns]top)
	if s.Cells == nil || !s.Cells.Contains(func(c voxel.Cell) bool { return s.Blocks.IsSurface(c.ID()) }) {
		return s
	}
	// A few columns are quicker to follow down one by one.
	const few = columns / 8
	var layers [2][columns]voxel.Cell
	y := chunk.Size - 1
	for open := columns; y >= 0 && open > few; y-- {
		s.Cells.Read(chunk.IndexOf(voxel.At(0, y, 0)), layers[y&1][:])
		open -= s.survey(y, &layers[y&1], &layers[^y&1])
	}
	for i := range s.tops {
		if s.tops[i].id == voxel.Air {
			s.tops[i].above = uint8(y + 1)
		}
	}
	return s
}

// survey notes the tops in layer y, and returns how many there were.
func (s Slab) survey(y int, layer, above *[columns]voxel.Cell) (found int) {
	for row := 0; row < columns; row += chunk.Size {
		// A cell like the one above it is no top.
		cells, tops := (*[chunk.Size]voxel.Cell)(layer[row:]), (*[chunk.Size]top)(s.tops[row:])
		if *cells == *(*[chunk.Size]voxel.Cell)(above[row:]) {
			continue
		}
		for x, cell := range cells {
			if tops[x].id == voxel.Air && s.Blocks.IsSurface(cell.ID()) {
				tops[x] = top{uint8(y + 1), cell.ID()}
				found++
			}
		}
	}
	return found
}

// find returns the highest surface block between two local heights, inclusive.
func (s Slab) find(x, z, low, high int) (Column, bool) {
	if s.tops != nil {
		t := s.tops[chunk.IndexOf(voxel.At(x, 0, z))]
		if y := int(t.above) - 1; y <= high {
			if high = y; t.id != voxel.Air && y >= low {
				return Column{Y: int32(s.Base + y), ID: t.id}, true
			}
		}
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

// AfterBoxWrite is [Slab.AfterWrite] for every column of a local box. It returns a copy
// of p, and whether the write has changed any column or is under an unresolved one.
func (s Slab) AfterBoxWrite(p *Patch, local voxel.Box) (after *Patch, changed bool) {
	if size := local.Size(); size.X*size.Z > columns/2 {
		s = s.Surveyed()
	}
	after = p.Clone()
	for z := local.Min.Z; z < local.Max.Z; z++ {
		for x := local.Min.X; x < local.Max.X; x++ {
			old := after.At(x, z)
			if c := s.AfterWrite(old, x, z, local.Min.Y, local.Max.Y-1); c != old || c.Unresolved {
				after.Set(x, z, c)
				changed = true
			}
		}
	}
	after.RaiseFloor()
	return after, changed
}

// Resolve returns what c becomes by looking at s. Stored chunks must be shown
// from the top down; a column that is unresolved after the last has no surface.
func (s Slab) Resolve(c Column, x, z int) Column {
	if !c.Unresolved || int(c.Y) < s.Base {
		return c
	}
	return s.descend(x, z, min(int(c.Y), s.Base+chunk.Size-1)-s.Base)
}
