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
// A palette may have entries that no cell uses.
type layer struct {
	palette []voxel.Cell
	index   *[area]uint8
	common  bool // the palette is the whole chunk's, which counts its size
}

var uniformIndex [area]uint8

func uniformLayer(cell voxel.Cell) *layer {
	if cell == voxel.Empty {
		return nil
	}
	return &layer{palette: []voxel.Cell{cell}, index: &uniformIndex}
}

// layerOf returns the smallest form of a layer's worth of cells.
func layerOf(cells []voxel.Cell) *layer {
	var b layerBuilder
	for len(cells) > 0 {
		n := runOf(cells)
		b.add(cells[0], n)
		cells = cells[n:]
	}
	return b.finish()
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
	if l.index != nil {
		i = int(l.index[i%area])
	}
	return l.palette[i]
}

func (l *layer) uniform() bool { return l == nil || l.index == &uniformIndex }

func (l *layer) size() int32 {
	const header = 48
	switch {
	case l == nil:
		return 0
	case l.uniform():
		return cellBytes // neighbours usually share it
	case l.index == nil:
		return header + cellBytes*area
	case l.common:
		return header + area
	}
	return header + area + cellBytes*int32(len(l.palette))
}

// run returns cell i and how many times it repeats from there.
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
	case l.index == nil:
		copy(dst, l.palette[offset:])
	default:
		for i, entry := range l.index[offset:][:len(dst)] {
			dst[i] = l.palette[entry]
		}
	}
	return len(dst)
}

func (l *layer) contains(match func(voxel.Cell) bool) bool {
	if l.uniform() {
		return match(l.at(0))
	}
	for entry, cell := range l.palette {
		if match(cell) && (l.index == nil || bytes.IndexByte(l.index[:], uint8(entry)) >= 0) {
			return true
		}
	}
	return false
}

// clone returns a layer that set may change.
func (l *layer) clone() *layer {
	switch {
	case l == nil:
		return &layer{palette: []voxel.Cell{voxel.Empty}, index: new([area]uint8)}
	case l.index == nil:
		return &layer{palette: slices.Clone(l.palette)}
	}
	// The palette stays shared: set only appends to it, and Clip makes that copy.
	return &layer{slices.Clip(l.palette), (*[area]uint8)(bytes.Clone(l.index[:])), l.common}
}

// set changes n cells from offset on.
func (l *layer) set(offset, n int, cell voxel.Cell) {
	if l.index != nil {
		entry := slices.Index(l.palette, cell)
		if entry < 0 && l.makeRoom() {
			entry = len(l.palette)
			l.palette, l.common = append(l.palette, cell), false
		}
		if entry >= 0 {
			fill(l.index[offset:offset+n], uint8(entry))
			return
		}
	}
	fill(l.palette[offset:offset+n], cell)
}

// makeRoom reports whether the palette can take another entry, after dropping
// unused ones if it is full. If it cannot, the layer has become wide.
func (l *layer) makeRoom() bool {
	if len(l.palette) < maxPalette {
		return true
	}
	cells := make([]voxel.Cell, area)
	l.read(0, cells)
	// Without a margin, a nearly full palette would be rebuilt on every write.
	const margin = 16
	if *l = *layerOf(cells).clone(); len(l.palette) > maxPalette-margin {
		*l = layer{palette: cells}
	}
	return l.index != nil
}

func fill[T uint8 | voxel.Cell](s []T, v T) {
	for i := range s {
		s[i] = v
	}
}
