package chunk

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/voxeldb/voxeldb/voxel"
)

const (
	maxPalette = 256
	cellBytes  = 4
	// everyByte spreads one byte over a word.
	everyByte = 0x0101010101010101
)

// A layer is the 32×32 cells at one y, in one of four forms:
//
//	nil                     all Empty
//	index == &uniformIndex  all palette[0]
//	index == nil            wide: palette is the cells themselves
//	otherwise               cell i is palette[index[i]]
//
// except for the few cells that it has notes of. A palette may have entries that
// no cell uses. The struct fills one cache line.
type layer struct {
	palette []voxel.Cell
	index   *[area]uint8

	// Notes let a scattered edit share the kilobyte of index, rather than copy it.
	noteCells [maxNotes]voxel.Cell
	noteAt    [maxNotes]uint16 // all different
	notes     uint8
	flags     uint8
}

const maxNotes = 5

const (
	commonPalette = 1 << iota // the palette is the whole chunk's, which counts its size
	ownCells                  // no other layer shares the index or, if it is wide, the palette
)

var uniformIndex [area]uint8

func uniformLayer(cell voxel.Cell) *layer {
	if cell == voxel.Empty {
		return nil
	}
	return &layer{palette: []voxel.Cell{cell}, index: &uniformIndex}
}

// runOf returns how many times cells[0] repeats.
func runOf(cells []voxel.Cell) int {
	for i, cell := range cells {
		if cell != cells[0] {
			return i
		}
	}
	return len(cells)
}

func (l *layer) at(i int) voxel.Cell {
	if l == nil {
		return voxel.Empty
	}
	for n := range l.notes {
		if int(l.noteAt[n]) == i {
			return l.noteCells[n]
		}
	}
	if l.index != nil {
		i = int(l.index[i%area])
	}
	return l.palette[i]
}

func (l *layer) uniform() bool { return l == nil || l.index == &uniformIndex && l.notes == 0 }

func (l *layer) size() int32 {
	const header = 64
	switch {
	case l == nil:
		return 0
	case l.uniform():
		return cellBytes // neighbours usually share it
	case l.index == &uniformIndex:
		return header
	case l.index == nil:
		return header + cellBytes*area
	case l.flags&commonPalette != 0:
		return header + area
	}
	return header + area + cellBytes*int32(len(l.palette))
}

// plain returns l, or an equal layer without notes.
func (l *layer) plain() *layer {
	if l != nil && l.notes > 0 {
		l = l.clone()
		l.takeCells()
	}
	return l
}

// run returns cell i of a plain layer, and how many times it repeats from there.
func (l *layer) run(i int) (voxel.Cell, int) {
	switch {
	case l.uniform():
		return l.at(0), area - i
	case l.index == nil:
		return l.palette[i], runOf(l.palette[i:])
	}
	entry, end := l.index[i], i+1
	for ; end+8 <= area; end += 8 {
		if diff := binary.LittleEndian.Uint64(l.index[end:]) ^ uint64(entry)*everyByte; diff != 0 {
			return l.palette[entry], end + bits.TrailingZeros64(diff)/8 - i
		}
	}
	for end < area && l.index[end] == entry {
		end++
	}
	return l.palette[entry], end - i
}

func (l *layer) read(offset int, dst []voxel.Cell) int {
	dst = dst[:min(len(dst), area-offset)]
	switch {
	case l == nil:
		clear(dst)
		return len(dst)
	case l.index == nil:
		copy(dst, l.palette[offset:])
	case l.index == &uniformIndex:
		fill(dst, l.palette[0])
	default:
		palette := l.palette
		for i, entry := range l.index[offset:][:len(dst)] {
			dst[i] = palette[entry]
		}
	}
	for n := range l.notes {
		if i := int(l.noteAt[n]) - offset; i >= 0 && i < len(dst) {
			dst[i] = l.noteCells[n]
		}
	}
	return len(dst)
}

func (l *layer) contains(match func(voxel.Cell) bool) bool {
	if l.uniform() {
		return match(l.at(0))
	}
	if slices.ContainsFunc(l.noteCells[:l.notes], match) {
		return true
	}
	for entry, cell := range l.palette {
		if match(cell) && l.uses(entry) {
			return true
		}
	}
	return false
}

// uses reports whether any cell without a note is a given entry of the palette.
func (l *layer) uses(entry int) bool {
	noted := func(i int) bool { return slices.Contains(l.noteAt[:l.notes], uint16(i)) }
	if l.index == nil {
		return !noted(entry)
	}
	for i := 0; ; i++ {
		next := bytes.IndexByte(l.index[i:], uint8(entry))
		if i += next; next < 0 || !noted(i) {
			return next >= 0
		}
	}
}
