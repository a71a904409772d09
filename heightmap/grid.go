package heightmap

import "github.com/voxeldb/voxeldb/voxel"

// A grid is a rectangle of surfaces, x fastest.
type grid struct {
	width, height int
	y             []int32
	id            []voxel.BlockID
}

func newGrid(width, height int) grid {
	return grid{width, height, make([]int32, width*height), make([]voxel.BlockID, width*height)}
}

// at returns an entry, or the zero Surface outside the grid.
func (g *grid) at(x, z int) Surface {
	if uint(x) >= uint(g.width) || uint(z) >= uint(g.height) {
		return Surface{}
	}
	i := z*g.width + x
	return Surface{int(g.y[i]), g.id[i]}
}

// keepHighest replaces entry i if the given surface is higher. Any surface, however far
// below zero, is higher than none.
func (g *grid) keepHighest(i int, y int32, id voxel.BlockID) {
	if id != voxel.Air && (g.id[i] == voxel.Air || y > g.y[i]) {
		g.y[i], g.id[i] = y, id
	}
}

func (s Surface) none() bool { return s.ID == voxel.Air }
