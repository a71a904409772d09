// Package heightmap describes a world from above: the highest surface block of
// each column, in tiles of 256×256, and pictures drawn from them.
package heightmap

import (
	"fmt"

	"github.com/voxeldb/voxeldb/voxel"
)

// TileSize is the number of columns along each side of a tile.
const TileSize = 1 << tileShift

const tileShift = 8

// A Surface is the highest surface block of a column. If ID is [voxel.Air] the
// column has none, and Y is 0.
type Surface struct {
	Y  int
	ID voxel.BlockID
}

// A Pos is the position of a tile, in tiles.
type Pos struct{ X, Z int }

// Of returns the tile that holds the column at x, z.
func Of(x, z int) Pos { return Pos{x >> tileShift, z >> tileShift} }

// Origin returns the tile's lowest column.
func (p Pos) Origin() (x, z int) { return p.X << tileShift, p.Z << tileShift }

// String returns a form like "(3,-7)".
func (p Pos) String() string { return fmt.Sprintf("(%d,%d)", p.X, p.Z) }

// A Tile holds the surface of 256×256 columns, in local coordinates. The zero
// value has no surface anywhere.
type Tile struct {
	y  [TileSize * TileSize]int32
	id [TileSize * TileSize]voxel.BlockID
}

// At returns the surface of a column: none if x or z is outside the tile.
func (t *Tile) At(x, z int) Surface {
	if uint(x) >= TileSize || uint(z) >= TileSize {
		return Surface{}
	}
	i := z*TileSize + x
	return Surface{int(t.y[i]), t.id[i]}
}

// Set changes the surface of a column. Like the Set of an image, it does
// nothing outside the tile.
func (t *Tile) Set(x, z int, s Surface) {
	if uint(x) < TileSize && uint(z) < TileSize {
		i := z*TileSize + x
		t.y[i], t.id[i] = int32(s.Y), s.ID
	}
}
