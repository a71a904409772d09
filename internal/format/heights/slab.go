package heights

import (
	"math"
	"math/bits"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Slab is a chunk as heights see it.
type Slab struct {
	Cells  *chunk.Chunk // nil if it is absent
	Base   int          // the y of its lowest layer
	Blocks *schema.BlockTable
}

// Below returns the column at p, given that it has no surface at or above p. At returns
// the cells of p's chunk.
func Below(p voxel.Pos, blocks *schema.BlockTable, at func(chunk.Index) voxel.Cell) Column {
	base := chunk.Of(p).Origin().Y
	for p.Y > base {
		p.Y--
		if id := at(chunk.IndexOf(p)).ID(); blocks.IsSurface(id) {
			return Column{Y: int32(p.Y), ID: id}
		}
	}
	return unresolvedBelow(base)
}

// unresolvedBelow returns a column that has no surface at or above y.
func unresolvedBelow(y int) Column {
	if y == math.MinInt32 {
		return Column{}
	}
	return Column{Y: int32(y - 1), Unresolved: true}
}

// AfterWrite returns a copy of p, brought up to date after a write to a local box. It
// also reports whether the write changed any column, or was under an unresolved one.
func (s Slab) AfterWrite(p *Patch, local voxel.Box) (after *Patch, changed bool) {
	after, top := p.Clone(), local.Max.Y-1
	s.dropCellsWithoutSurface()
	for z := local.Min.Z; z < local.Max.Z; z++ {
		row, open := after.row(z), uint32(0)
		for x := local.Min.X; x < local.Max.X; x++ {
			if changed = changed || row[x].Unresolved; !row[x].Above(s.Base + top) {
				open |= 1 << x
			}
		}
		changed = s.search(after, z, top, open) || changed
	}
	return after, changed
}

// Resolve returns what c becomes by looking at s. Stored chunks must be shown
// from the top down; a column that is unresolved after the last has no surface.
func (s Slab) Resolve(c Column, x, z int) Column {
	if !c.Unresolved || int(c.Y) < s.Base {
		return c
	}
	if s.Cells == nil {
		return unresolvedBelow(s.Base)
	}
	top := voxel.At(x, s.Base+min(int(c.Y)-s.Base, chunk.Size-1), z)
	if id := s.Cells.At(chunk.IndexOf(top)).ID(); s.Blocks.IsSurface(id) {
		return Column{Y: int32(top.Y), ID: id}
	}
	return Below(top, s.Blocks, s.Cells.At)
}

// ResolveAll is [Slab.Resolve] for every column of p, which it changes.
func (s Slab) ResolveAll(p *Patch) {
	s.dropCellsWithoutSurface()
	for z := range chunk.Size {
		var open uint32
		for x, c := range p.row(z) {
			if c.Unresolved && int(c.Y) >= s.Base {
				open |= 1 << x
			}
		}
		s.search(p, z, chunk.Size-1, open)
	}
}

// A ColumnSet is some of a chunk's columns: bit x of row z.
type ColumnSet [chunk.Size]uint32

// AllColumns returns the set of every column.
func AllColumns() (all ColumnSet) {
	for z := range all {
		all[z] = math.MaxUint32
	}
	return all
}

// Has reports whether the column at x, z, in any chunk, is in c.
func (c *ColumnSet) Has(x, z int) bool { return c[z&(chunk.Size-1)]&(1<<(x&(chunk.Size-1))) != 0 }

// Occupied returns the columns of s that have a surface block.
func (s Slab) Occupied() (occupied ColumnSet) {
	s.dropCellsWithoutSurface()
	for z := 0; z < chunk.Size && s.Cells != nil; z++ {
		var cells, previous [chunk.Size]voxel.Cell // previous starts as air
		for y := range chunk.Size {
			if s.Cells.Read(chunk.IndexOf(voxel.At(0, y, z)), cells[:]); cells == previous {
				continue
			}
			for x, cell := range cells {
				if s.Blocks.IsSurface(cell.ID()) {
					occupied[z] |= 1 << x
				}
			}
			previous = cells
		}
	}
	return occupied
}

// dropCellsWithoutSurface saves searching a chunk of air.
func (s *Slab) dropCellsWithoutSurface() {
	if s.Cells != nil && !s.Cells.Contains(func(c voxel.Cell) bool { return s.Blocks.IsSurface(c.ID()) }) {
		s.Cells = nil
	}
}

// search updates the columns of row z that have a bit set in open, and that have no surface
// above the local height top. It reports whether any changed.
func (s Slab) search(p *Patch, z, top int, open uint32) (changed bool) {
	if open == 0 {
		return false
	}
	row := *p.row(z)
	var cells, above [chunk.Size]voxel.Cell // above starts as air
	for y := top; y >= 0 && open != 0 && s.Cells != nil; y-- {
		if s.Cells.Read(chunk.IndexOf(voxel.At(0, y, z)), cells[:]); cells == above {
			continue
		}
		for rest := open; rest != 0; rest &= rest - 1 {
			if x := bits.TrailingZeros32(rest); s.Blocks.IsSurface(cells[x].ID()) {
				row[x], open = Column{Y: int32(s.Base + y), ID: cells[x].ID()}, open&^(1<<x)
			}
		}
		above = cells
	}
	for ; open != 0; open &= open - 1 {
		if x := bits.TrailingZeros32(open); row[x].reaches(s.Base) {
			row[x] = unresolvedBelow(s.Base)
		}
	}
	if changed = row != *p.row(z); changed {
		p.setRow(z, row)
	}
	return changed
}
