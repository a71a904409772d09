package chunkstories

import (
	"encoding/binary"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/region"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// chunkSurface is the highest surface block of each column of one chunk, x fastest. It
// is air where there is none.
type chunkSurface [layerCells]struct {
	id voxel.BlockID
	y  uint8
}

func (t *chunkSurface) find(cells *[chunk.Volume]voxel.Cell, table *schema.BlockTable) {
	for column := range t {
		for y := chunk.Size - 1; y >= 0; y-- {
			if cell := cells[y*layerCells+column]; !cell.IsAir() && table.IsSurface(cell.ID()) {
				t[column].id, t[column].y = cell.ID(), uint8(y)
				break
			}
		}
	}
}

// A heightmap is the game's heightmap of one column of regions, z fastest. It is made
// from the chunks as exported, since a box may cut off the world's surface.
type heightmap struct {
	heights, ids [region.Size * region.Size]int32
}

const noHeight = -1

func newHeightmap() *heightmap {
	s := new(heightmap)
	s.reset()
	return s
}

func (s *heightmap) reset() {
	for i := range s.heights {
		s.heights[i], s.ids[i] = noHeight, 0
	}
}

// add takes in the chunk at a position in the game's world.
func (s *heightmap) add(at chunk.Pos, t *chunkSurface) {
	origin := at.Origin()
	for column, top := range t {
		x, z := origin.X%region.Size+column%chunk.Size, origin.Z%region.Size+column/chunk.Size
		i, y := x*region.Size+z, int32(origin.Y)+int32(top.y)
		if top.id != voxel.Air && y > s.heights[i] {
			s.heights[i], s.ids[i] = y, int32(top.id)
		}
	}
}

func (s *heightmap) encode() (file []byte, err error) {
	plain := make([]byte, 0, 4*len(s.heights))
	for _, numbers := range [][]int32{s.heights[:], s.ids[:]} {
		plain = plain[:0]
		for _, n := range numbers {
			plain = binary.BigEndian.AppendUint32(plain, uint32(n))
		}
		block, err := compress(plain)
		if err != nil {
			return nil, err
		}
		file = appendSection(file, block)
	}
	return file, nil
}
