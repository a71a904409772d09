package chunk

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/voxeldb/voxeldb/voxel"
)

// A layerBuilder turns runs of cells into a layer.
type layerBuilder struct {
	filled  int
	entries int
	palette [maxPalette]voxel.Cell
	slots   [2 * maxPalette]uint16 // an open hash table of palette entries, plus one
	index   [area + 8]uint8        // padded, to be written a word at a time
	wide    []voxel.Cell           // the cells, once the palette has overflowed
}

// add appends a run, which must fit in the layer.
func (b *layerBuilder) add(cell voxel.Cell, n int) {
	start, end := b.filled, b.filled+n
	b.filled = end
	if b.wide == nil {
		if entry, ok := b.entry(cell); ok {
			for i := start; i < end; i += 8 {
				binary.LittleEndian.PutUint64(b.index[i:], uint64(entry)*everyByte)
			}
			return
		}
		b.wide = make([]voxel.Cell, area)
		for i, entry := range b.index[:start] {
			b.wide[i] = b.palette[entry]
		}
	}
	fill(b.wide[start:end], cell)
}

// entry finds or adds cell in the palette.
func (b *layerBuilder) entry(cell voxel.Cell) (entry uint8, ok bool) {
	for h := uint32(cell) * 0x9E3779B1 >> 23; ; h++ {
		slot := &b.slots[h%uint32(len(b.slots))]
		if *slot == 0 {
			if b.entries == maxPalette {
				return 0, false
			}
			b.palette[b.entries] = cell
			b.entries++
			*slot = uint16(b.entries)
		}
		if entry = uint8(*slot - 1); b.palette[entry] == cell {
			return entry, true
		}
	}
}

// finish returns the full layer.
func (b *layerBuilder) finish() *layer {
	switch {
	case b.wide != nil:
		return &layer{palette: b.wide}
	case b.entries == 1:
		return uniformLayer(b.palette[0])
	}
	return &layer{palette: slices.Clone(b.palette[:b.entries]), index: (*[area]uint8)(bytes.Clone(b.index[:area]))}
}
