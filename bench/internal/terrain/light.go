package terrain

import (
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

var neighbours = [...]voxel.Pos{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}, {Z: 1}, {Z: -1}}

// light floods a column with sunlight from above and block light from lava.
// Neither crosses into the next column.
func (c *column) light() {
	var sunlit, glowing []voxel.Pos
	for i := range area {
		p := voxel.At(i%chunk.Size, height-1, i/chunk.Size)
		for ; c.cell(p).IsAir(); p.Y-- {
			*c.cell(p) = c.cell(p).WithSunlight(voxel.MaxLight)
			sunlit = append(sunlit, p)
		}
		for p.Y = range lavaLevel {
			if c.cell(p).ID() == lava {
				*c.cell(p) = c.cell(p).WithBlocklight(voxel.MaxLight)
				glowing = append(glowing, p)
			}
		}
	}
	c.flood(sunlit, voxel.Cell.Sunlight, voxel.Cell.WithSunlight)
	c.flood(glowing, voxel.Cell.Blocklight, voxel.Cell.WithBlocklight)
}

func (c *column) flood(queue []voxel.Pos, level func(voxel.Cell) uint8, with func(voxel.Cell, uint8) voxel.Cell) {
	for ; len(queue) > 0; queue = queue[1:] {
		dimmer := level(*c.cell(queue[0])) - 1
		for _, step := range neighbours {
			if p := queue[0].Add(step); p.In(columnBox) && translucent(c.cell(p).ID()) && level(*c.cell(p)) < dimmer {
				*c.cell(p) = with(*c.cell(p), dimmer)
				queue = append(queue, p)
			}
		}
	}
}

func translucent(id voxel.BlockID) bool {
	return id == voxel.Air || id == water || id == leaves || id == plant
}
