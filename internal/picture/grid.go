package picture

import (
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

// MaxDepth is the depth, in blocks, beyond which water gets no darker.
const MaxDepth = 32

// A Column is what is seen of a column from above. The zero value is nothing.
type Column struct {
	Y  int32
	ID voxel.BlockID
	Detail
}

// A Detail is what only a column's cells can tell. Most columns have none.
type Detail struct {
	Bed   voxel.BlockID // the block under water, or air if none was found
	Depth uint8         // of water, up to MaxDepth; 0 if it is not known
	Cut   bool          // the column is solid at the height where the map starts, and has no floor
}

// A Patch is the columns over one chunk, x fastest.
type Patch [chunk.Size * chunk.Size]Column

// Reduce returns the sample that a canvas would keep of each step×step columns, x fastest. The
// step must divide the side of p.
func (p *Patch) Reduce(step int) []Column {
	if step == 1 {
		return p[:]
	}
	side := chunk.Size / step
	g := newGrid(side, side)
	for z := range chunk.Size {
		for u := range side {
			for _, c := range p[z*chunk.Size+u*step:][:step] {
				g.keepHighest(z/step*side+u, c)
			}
		}
	}
	samples := make([]Column, side*side)
	for i := range samples {
		samples[i] = g.at(i%side, i/side)
	}
	return samples
}

// A grid is a rectangle of columns, x fastest.
type grid struct {
	width, height int
	y             []int32
	id            []voxel.BlockID
	details       []Detail // nil until a column has one
}

func newGrid(width, height int) grid {
	return grid{width: width, height: height, y: make([]int32, width*height), id: make([]voxel.BlockID, width*height)}
}

// at returns an entry, or nothing outside the grid.
func (g *grid) at(x, z int) Column {
	if !g.has(x, z) {
		return Column{}
	}
	i := z*g.width + x
	c := Column{Y: g.y[i], ID: g.id[i]}
	if g.details != nil {
		c.Detail = g.details[i]
	}
	return c
}

// floor returns the height of an entry, and whether it has one. A cut has none, so
// that the walls of a cave do not leave it in shadow.
func (g *grid) floor(x, z int) (y int32, found bool) {
	i := z*g.width + x
	if !g.has(x, z) || g.id[i] == voxel.Air || g.isCut(i) {
		return 0, false
	}
	return g.y[i], true
}

func (g *grid) has(x, z int) bool { return uint(x) < uint(g.width) && uint(z) < uint(g.height) }

func (g *grid) isCut(i int) bool { return g.details != nil && g.details[i].Cut }

// keepHighest replaces entry i if c is higher. Any floor is higher than a cut, and a cut than nothing.
func (g *grid) keepHighest(i int, c Column) {
	if c.ID == voxel.Air || g.id[i] != voxel.Air && (c.Cut || c.Y <= g.y[i] && !g.isCut(i)) {
		return
	}
	if g.details == nil && c.Detail != (Detail{}) {
		g.details = make([]Detail, len(g.y))
	}
	if g.y[i], g.id[i] = c.Y, c.ID; g.details != nil {
		g.details[i] = c.Detail
	}
}
