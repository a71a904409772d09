package chunk

import (
	"bytes"
	"slices"

	"github.com/voxeldb/voxeldb/voxel"
)

var emptyPalette = []voxel.Cell{voxel.Empty}

// clone returns a layer that set may change. It shares l's cells until it must copy them.
func (l *layer) clone() *layer {
	if l == nil {
		return &layer{palette: emptyPalette, index: &uniformIndex}
	}
	clone := *l
	// The palette stays shared: set only appends to it, and Clip makes that copy.
	clone.palette, clone.flags = slices.Clip(l.palette), l.flags&^ownCells
	return &clone
}

// guesses remember, by hash, where cells were last found in a palette.
type guesses [16]uint8

func (g *guesses) of(cell voxel.Cell) *uint8 { return &g[hashOf(cell)>>28] }

func (l *layer) has(entry uint8, cell voxel.Cell) bool {
	return int(entry) < len(l.palette) && l.palette[entry] == cell
}

// set changes n cells from offset on.
func (l *layer) set(offset, n int, cell voxel.Cell, g *guesses) {
	if l.flags&ownCells == 0 {
		if n == 1 && l.note(uint16(offset), cell) {
			return
		}
		l.takeCells()
	}
	if l.index != nil {
		if guess := g.of(cell); l.has(*guess, cell) || l.find(cell, guess) {
			fill(l.index[offset:offset+n], *guess)
			return
		}
	}
	fill(l.palette[offset:offset+n], cell)
}

// note reports whether there was room for a note of a cell.
func (l *layer) note(at uint16, cell voxel.Cell) bool {
	n := slices.Index(l.noteAt[:l.notes], at)
	if n < 0 {
		if n = int(l.notes); n == maxNotes {
			return false
		}
		l.notes++
	}
	l.noteAt[n], l.noteCells[n] = at, cell
	return true
}

// takeCells gives l cells of its own, and writes its notes into them.
func (l *layer) takeCells() {
	if l.index == nil {
		l.palette = slices.Clone(l.palette)
	} else {
		l.index = (*[area]uint8)(bytes.Clone(l.index[:]))
	}
	cells, at, notes := l.noteCells, l.noteAt, l.notes
	l.notes, l.flags = 0, l.flags|ownCells
	var g guesses
	for n := range notes {
		l.set(int(at[n]), 1, cells[n], &g)
	}
}

// find gives the entry of a cell, adding it to the palette if need be. If there
// is no room, it reports false, and the layer has become wide.
func (l *layer) find(cell voxel.Cell, entry *uint8) bool {
	i := slices.Index(l.palette, cell)
	if i < 0 {
		if len(l.palette) == maxPalette && !l.makeRoom() {
			return false
		}
		i = len(l.palette)
		l.palette, l.flags = append(l.palette, cell), l.flags&^commonPalette
	}
	*entry = uint8(i)
	return true
}

// makeRoom drops unused entries from the palette, or else makes the layer wide.
func (l *layer) makeRoom() bool {
	cells := make([]voxel.Cell, area)
	l.read(0, cells)
	// Without a margin, a nearly full palette would be rebuilt on every write.
	const margin = 16
	if *l = *layerOf(cells).clone(); len(l.palette) > maxPalette-margin {
		*l = layer{palette: cells, flags: ownCells}
		return false
	}
	l.takeCells()
	return true
}

func fill[T uint8 | uint16 | voxel.Cell](s []T, v T) {
	const worthCopying = 32
	for i := range s[:min(len(s), worthCopying)] {
		s[i] = v
	}
	for n := worthCopying; n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}
