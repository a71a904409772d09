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
	switch {
	case !b.number((*[area]voxel.Cell)(cells), &index):
		return &layer{palette: slices.Clone(cells[:area])}
	case b.entries == 1:
		return uniformLayer(cells[0])
	}
	return &layer{palette: slices.Clone(b.palette[:b.entries]), index: (*[area]uint8)(bytes.Clone(index[:]))}
}

// setAll gives c new cells with one palette for all its layers, if they are few
// enough kinds for that.
func (c *Chunk) setAll(cells []voxel.Cell) bool {
	var b paletteBuilder
	var p plane
	for y := range Size {
		if !b.number((*[area]voxel.Cell)(cells[y*area:]), p.layer(y)) {
			return false
		}
	}
	c.setPlane(slices.Clone(b.palette[:b.entries]), &p)
	return true
}

// setPlane gives c the cells that a plane numbers in a palette, which it takes over.
func (c *Chunk) setPlane(palette []voxel.Cell, p *plane) {
	c.bytes, c.owned = int32(cellBytes*len(palette)), 0
	for y := range c.layers {
		index := p.layer(y)
		switch cell := palette[index[0]]; {
		case !bytes.Equal(index[1:], index[:area-1]):
			c.layers[y] = &layer{palette: palette, index: (*[area]uint8)(bytes.Clone(index[:])), flags: commonPalette}
		case y > 0 && c.layers[y-1].uniform() && c.layers[y-1].at(0) == cell:
			c.layers[y] = c.layers[y-1]
		default:
			c.layers[y] = uniformLayer(cell)
		}
		c.bytes += c.layers[y].size()
	}
}

// A paletteBuilder numbers cells in order of first use.
type paletteBuilder struct {
	entries int
	palette [maxPalette]voxel.Cell
	slots   [2 * maxPalette]uint16 // an open hash table of entries, each plus one
	guesses [4 * maxPalette]uint8  // the entry last used, by hash
}

func hashOf(cell voxel.Cell) uint32 { return uint32(cell) * 0x9E3779B1 }

func (b *paletteBuilder) guess(cell voxel.Cell) *uint8 { return &b.guesses[hashOf(cell)>>22] }

// number writes the entry of each cell, unless the palette overflows.
func (b *paletteBuilder) number(cells *[area]voxel.Cell, index *[area]uint8) bool {
	if b.entries == 0 {
		b.add(cells[0]) // so that no guess is outside the palette
	}
	// Terrain changes too often for a branch on each cell to be predicted, so a
	// whole group is guessed, and then checked.
	const group = 8
	for i := 0; i < area; i += group {
		in, out := (*[group]voxel.Cell)(cells[i:]), (*[group]uint8)(index[i:])
		try := func(j int) voxel.Cell {
			entry := *b.guess(in[j])
			out[j] = entry
			return b.palette[entry] ^ in[j]
		}
		if try(0)|try(1)|try(2)|try(3)|try(4)|try(5)|try(6)|try(7) == 0 {
			continue
		}
		for j, cell := range in {
			if try(j) != 0 {
				if !b.add(cell) {
					return false
				}
				out[j] = *b.guess(cell)
			}
		}
	}
	return true
}

// add finds or adds a cell and makes it the guess, unless there is no room.
func (b *paletteBuilder) add(cell voxel.Cell) bool {
	for h := hashOf(cell) >> 23; ; h++ {
		slot := &b.slots[h%uint32(len(b.slots))]
		if *slot == 0 {
			if b.entries == maxPalette {
				return false
			}
			b.palette[b.entries] = cell
			b.entries++
			*slot = uint16(b.entries)
		}
		if b.palette[*slot-1] == cell {
			*b.guess(cell) = uint8(*slot - 1)
			return true
		}
	}
}
