package heightmap

import "github.com/voxeldb/voxeldb/chunk"

// MaxLevel is the coarsest level of a tile, whose one entry covers all of it.
const MaxLevel = tileShift

// Levels is a tile at every resolution, for drawing far terrain. Level n has
// TileSize>>n entries along each side, so level 0 is the tile itself. Each entry
// is the highest of its four children, with that block's id; of equally high
// ones it is the first, by z and then x.
type Levels struct {
	grids [MaxLevel + 1]grid
}

// Levels derives the levels of t. Later changes to t do not reach them.
func (t *Tile) Levels() *Levels {
	l := new(Levels)
	l.grids[0] = newGrid(TileSize, TileSize)
	copy(l.grids[0].y, t.y[:])
	copy(l.grids[0].id, t.id[:])
	for n := 1; n <= MaxLevel; n++ {
		fine, coarse := &l.grids[n-1], newGrid(TileSize>>n, TileSize>>n)
		for z := range fine.height {
			for x := range fine.width {
				i := z*fine.width + x
				coarse.keepHighest(z/2*coarse.width+x/2, fine.y[i], fine.id[i])
			}
		}
		l.grids[n] = coarse
	}
	return l
}

// At returns the highest surface of the 1<<level by 1<<level columns that start
// at x<<level, z<<level: none if there is no such level or entry.
func (l *Levels) At(level, x, z int) Surface {
	if uint(level) > MaxLevel {
		return Surface{}
	}
	return l.grids[level].at(x, z)
}

// ChunkRange returns the lowest and highest surface over one column of chunks,
// where x and z count chunks from the tile's origin, from 0 to 7. It ignores
// columns without a surface, and found is false if all are.
func (t *Tile) ChunkRange(x, z int) (lowest, highest Surface, found bool) {
	const chunks = TileSize / chunk.Size
	if uint(x) >= chunks || uint(z) >= chunks {
		return lowest, highest, false
	}
	for i := range chunk.Size * chunk.Size {
		switch s := t.At(x*chunk.Size+i%chunk.Size, z*chunk.Size+i/chunk.Size); {
		case s.none():
		case !found:
			lowest, highest, found = s, s, true
		case s.Y < lowest.Y:
			lowest = s
		case s.Y > highest.Y:
			highest = s
		}
	}
	return lowest, highest, found
}
