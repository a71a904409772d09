package chunk

import (
	"slices"

	"github.com/voxeldb/voxeldb/voxel"
)

const (
	// maxPalette is the most entries that a chunk has without being wide.
	maxPalette = 256
	cellBytes  = 4
)

// wide is what a chunk also needs when its entries do not fit in a byte. Real
// terrain seldom has so many kinds of cell.
type wide struct {
	high      [Size]*layer // by y, the high byte of each cell's entry
	compactAt int          // the length of palette at which unused entries are dropped

	// entries replaces searching the palette once there have been a few searches.
	entries  map[voxel.Cell]uint16
	searches int
}

func newWide(entries int) *wide {
	w := &wide{compactAt: 2 * entries}
	for y := range w.high {
		w.high[y] = &uniformLayers[0]
	}
	return w
}

func (w *wide) memoryBytes() int {
	const header, mapEntry = 288, 12
	return header + mapEntry*len(w.entries)
}

func hashOf(cell voxel.Cell) uint32 { return uint32(cell) * 0x9E3779B1 }

// entryOf finds or adds a cell in the palette. Adding may renumber every entry.
func (c *Chunk) entryOf(cell voxel.Cell) int {
	if c.palette == nil {
		c.reset(voxel.Empty)
	}
	entry := c.search(cell)
	if entry < 0 {
		if c.wide == nil && len(c.palette) == maxPalette || c.wide != nil && len(c.palette) >= c.wide.compactAt {
			c.compact()
		}
		entry = len(c.palette)
		c.palette = append(c.palette, cell)
		if c.wide != nil && c.wide.entries != nil {
			c.wide.entries[cell] = uint16(entry)
		}
	}
	c.guesses[hashOf(cell)>>27] = uint8(entry)
	return entry
}

// search returns the entry of a cell, or -1.
func (c *Chunk) search(cell voxel.Cell) int {
	const worthAMap = 64
	w := c.wide
	if w != nil {
		w.searches++
	}
	if w == nil || w.searches < worthAMap {
		return slices.Index(c.palette, cell)
	}
	if w.entries == nil {
		w.entries = make(map[voxel.Cell]uint16, len(c.palette))
		for entry, cell := range c.palette {
			w.entries[cell] = uint16(entry)
		}
	}
	if entry, found := w.entries[cell]; found {
		return int(entry)
	}
	return -1
}

// layersAt returns the low and the high bytes of the entries at y.
func (c *Chunk) layersAt(y int) (low, high *layer) {
	if c.wide == nil {
		return c.low[y], &uniformLayers[0]
	}
	return c.low[y], c.wide.high[y]
}

// usedEntries reports, for each entry, whether any cell has it.
func (c *Chunk) usedEntries() []bool {
	used := make([]bool, len(c.palette))
	for y := range Size {
		low, high := c.layersAt(y)
		for i := range area {
			used[int(high[i])<<8|int(low[i])] = true
		}
	}
	return used
}

// compact drops the unused entries, and leaves room for more.
func (c *Chunk) compact() {
	var palette []voxel.Cell
	renumbered := make([]uint16, len(c.palette))
	for entry, used := range c.usedEntries() {
		if used {
			renumbered[entry], palette = uint16(len(palette)), append(palette, c.palette[entry])
		}
	}
	// Without a margin, a nearly full palette would be compacted on every write.
	const margin = 16
	old := c.Clone()
	c.setEntries(palette, len(palette) > maxPalette-margin, func(y int) (*layer, *layer) {
		var newLow, newHigh layer
		low, high := old.layersAt(y)
		for i := range area {
			entry := renumbered[int(high[i])<<8|int(low[i])]
			newLow[i], newHigh[i] = uint8(entry), uint8(entry>>8)
		}
		return &newLow, &newHigh
	})
}

// setEntries replaces all of c by a palette, which it takes over, and by copies
// of the layers at each y.
func (c *Chunk) setEntries(palette []voxel.Cell, isWide bool, layersAt func(y int) (low, high *layer)) {
	c.reset(voxel.Empty)
	if c.palette = palette; isWide {
		c.wide = newWide(len(palette))
	}
	for y := range Size {
		low, high := layersAt(y)
		if c.put(&c.low[y], low.kept()); isWide {
			c.put(&c.wide.high[y], high.kept())
		}
	}
}
