// Package heights keeps the surface of one column of chunks exact as its cells
// change, without reading any chunk but the one that changed.
package heights

import (
	"math"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Column is what is known of the surface at one x, z. The zero value has none.
type Column struct {
	Y  int32
	ID voxel.BlockID
	// Unresolved means that the surface, if there is one, is at or below Y, in
	// chunks that have not been looked at.
	Unresolved bool
}

// Surface returns a resolved column's surface.
func (c Column) Surface() heightmap.Surface { return heightmap.Surface{Y: int(c.Y), ID: c.ID} }

// reaches reports whether the surface may be at or above y.
func (c Column) reaches(y int) bool { return int(c.Y) >= y && (c.ID != voxel.Air || c.Unresolved) }

// Above reports whether a write at y is certain to leave c as it is.
func (c Column) Above(y int) bool { return int(c.Y) > y && (c.ID != voxel.Air || c.Unresolved) }

// AfterPoke returns what c becomes when the block at y becomes id, unless that
// removes its top: then only the cells below can tell.
func (c Column) AfterPoke(y int, id voxel.BlockID, blocks *schema.BlockTable) (after Column, known bool) {
	switch {
	case c.Above(y):
		return c, true
	case blocks.IsSurface(id):
		return Column{Y: int32(y), ID: id}, true
	}
	return c, !c.reaches(y)
}

// A Patch is 32×32 columns. Nil is, for reading, a patch with no surface.
type Patch struct {
	owned uint32                          // bit z: rows[z] is not shared
	count int                             // of distinct rows: neighbours may be the same one
	floor uint32                          // what Floor returns, less math.MinInt32
	rows  [chunk.Size]*[chunk.Size]Column // by z; nil has no surface
}

// Clone returns a patch that can be changed. The original must not change while
// the clone is in use.
func (p *Patch) Clone() *Patch {
	if p == nil {
		return new(Patch)
	}
	return &Patch{rows: p.rows, count: p.count, floor: p.floor}
}

// MemoryBytes returns the memory that p holds, in bytes.
func (p *Patch) MemoryBytes() int {
	const header, rowBytes = 288, 8 * chunk.Size
	return header + p.count*rowBytes
}

// At returns a column, by the low bits of x and z.
func (p *Patch) At(x, z int) Column {
	if p == nil || p.rows[z&(chunk.Size-1)] == nil {
		return Column{}
	}
	return p.rows[z&(chunk.Size-1)][x&(chunk.Size-1)]
}

var emptyRow [chunk.Size]Column

// row returns row z, which must not be changed.
func (p *Patch) row(z int) *[chunk.Size]Column {
	if p.rows[z] == nil {
		return &emptyRow
	}
	return p.rows[z]
}

// Set changes a column, by the low bits of x and z.
func (p *Patch) Set(x, z int, c Column) {
	if z &= chunk.Size - 1; p.owned&(1<<z) == 0 {
		p.own(z, new(*p.row(z)))
	}
	p.rows[z][x&(chunk.Size-1)] = c
	p.floor = min(p.floor, c.floor())
}

func (p *Patch) setRow(z int, row [chunk.Size]Column) {
	p.own(z, &row)
	p.floor = min(p.floor, floorOf(&row))
}

func floorOf(row *[chunk.Size]Column) uint32 {
	floor := uint32(math.MaxUint32)
	for i := range row {
		floor = min(floor, row[i].floor())
	}
	return floor
}

// own makes a row that nothing else refers to row z.
func (p *Patch) own(z int, row *[chunk.Size]Column) {
	old := p.rows[z]
	p.rows[z], p.owned = row, p.owned|1<<z
	if old == nil {
		p.count++
	} else if z > 0 && old == p.rows[z-1] || z < chunk.Size-1 && old == p.rows[z+1] {
		p.recount()
	}
}

// Floor returns a y below which no write changes any column. Digging lowers it, and
// only [Patch.RaiseFloor] raises it.
func (p *Patch) Floor() int {
	if p == nil {
		return math.MinInt32
	}
	return int(int32(p.floor - 1<<31))
}

// floor is the Floor of one column, in the form of Patch.floor.
func (c Column) floor() uint32 {
	if c.ID == voxel.Air { // it has no surface, or is unresolved
		return 0
	}
	return uint32(c.Y) + 1<<31
}

// RaiseFloor makes Floor as high as it can be.
func (p *Patch) RaiseFloor() {
	p.floor = math.MaxUint32
	for z := 0; z < chunk.Size && p.floor > 0; z++ {
		p.floor = min(p.floor, floorOf(p.row(z)))
	}
}

func (p *Patch) recount() {
	p.count = 0
	for z, row := range p.rows {
		if row != nil && (z == 0 || row != p.rows[z-1]) {
			p.count++
		}
	}
}

// Map replaces each column by what fn makes of it.
func (p *Patch) Map(fn func(x, z int, c Column) Column) {
	for z := range chunk.Size {
		for x := range chunk.Size {
			old := p.At(x, z)
			if c := fn(x, z, old); c != old {
				p.Set(x, z, c)
			}
		}
	}
	p.RaiseFloor()
}

// Survey reports whether p has any column that is not the zero value, and
// returns its highest unresolved column, if there is one.
func (p *Patch) Survey() (occupied bool, highest Column) {
	for z := range chunk.Size {
		for x := range chunk.Size {
			c := p.At(x, z)
			occupied = occupied || c != Column{}
			if c.Unresolved && !highest.reaches(int(c.Y)) {
				highest = c
			}
		}
	}
	return occupied, highest
}

// CopyTo writes p, which is resolved and lies over the chunk at pos, into its tile.
func (p *Patch) CopyTo(t *heightmap.Tile, pos chunk.Pos) {
	origin := pos.Origin()
	left, top := origin.X&(heightmap.TileSize-1), origin.Z&(heightmap.TileSize-1)
	for z := range chunk.Size {
		for x := range chunk.Size {
			t.Set(left+x, top+z, p.At(x, z).Surface())
		}
	}
}

// Forget records that the cells in a local box of the chunk whose lowest layer
// is at base may have changed in any way. It reports whether the surface may have too.
func (p *Patch) Forget(local voxel.Box, base int) (affected bool) {
	top := base + local.Max.Y - 1
	for z := local.Min.Z; z < local.Max.Z; z++ {
		for x := local.Min.X; x < local.Max.X; x++ {
			if !p.At(x, z).Above(top) {
				p.Set(x, z, Column{Y: int32(top), Unresolved: true})
			}
			affected = affected || p.At(x, z).Unresolved
		}
		// Sharing keeps a replayed patch no larger than the one that was lost.
		if z > 0 && p.rows[z] != nil && p.rows[z-1] != nil && *p.rows[z] == *p.rows[z-1] {
			p.rows[z], p.owned = p.rows[z-1], p.owned&^(3<<(z-1))
			p.recount()
		}
	}
	return affected
}

// Unknown returns a patch to stand in for a damaged one.
func Unknown() *Patch {
	p := new(Patch)
	p.Forget(chunk.Bounds(), math.MaxInt32-chunk.Size+1)
	return p
}
