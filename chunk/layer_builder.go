package chunk

import (
	"bytes"
	"slices"

	"github.com/voxeldb/voxeldb/voxel"
)

// layerOf returns the smallest form of a layer's worth of cells.
func layerOf(cells []voxel.Cell) *layer {
	var b paletteBuilder
	var index [area]uint8
	// Terrain changes too often for a branch on each run to be predicted, so the
	// cells go by eights: all the same as the last eight, or each looked up.
	const group = 8
	for i := 0; i < area; i += group {
		if i > 0 && [group]voxel.Cell(cells[i:]) == [group]voxel.Cell(cells[i-group:]) {
			*(*[group]uint8)(index[i:]) = [group]uint8(index[i-group:])
			continue
		}
		for j, cell := range [group]voxel.Cell(cells[i:]) {
			slot := b.slots[slotOf(cell)]
			if b.palette[uint8(slot-1)] != cell || slot == 0 {
				if slot = b.add(cell); slot == 0 {
					return &layer{palette: slices.Clone(cells[:area])}
				}
			}
			index[i+j] = uint8(slot - 1)
		}
	}
	if b.entries == 1 {
		return uniformLayer(cells[0])
	}
	return &layer{palette: slices.Clone(b.palette[:b.entries]), index: (*[area]uint8)(bytes.Clone(index[:]))}
}

// A paletteBuilder numbers the cells of a layer.
type paletteBuilder struct {
	entries int
	palette [maxPalette]voxel.Cell
	slots   [2 * maxPalette]uint16 // an open hash table of entries, each plus one
}

func slotOf(cell voxel.Cell) uint32 { return uint32(cell) * 0x9E3779B1 >> 23 }

// add finds or adds a cell, and returns its entry plus one, or 0 if there is no room.
func (b *paletteBuilder) add(cell voxel.Cell) uint16 {
	for h := slotOf(cell); ; h++ {
		slot := &b.slots[h%uint32(len(b.slots))]
		if *slot == 0 && b.entries < maxPalette {
			b.palette[b.entries] = cell
			b.entries++
			*slot = uint16(b.entries)
		}
		if *slot == 0 || b.palette[*slot-1] == cell {
			return *slot
		}
	}
}
