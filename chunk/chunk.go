// Package chunk holds 32×32×32 cells in about a byte each, and encodes them in
// far less.
package chunk

import (
	"fmt"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Chunk is a cube of cells, addressed in local coordinates. The zero value
// is all [voxel.Empty].
//
// Any number of goroutines may read and [Chunk.Clone] a Chunk while none
// changes it. Copy one with Clone, never by assignment.
type Chunk struct {
	_      [0]atomic.Uint32 // makes go vet object to a copy
	layers [Size]*layer     // by y; nil is all Empty
	// owned has bit y set if no other chunk shares layers[y], which may then
	// change in place. Clone, a read, clears it, and so does that atomically.
	// Writes need not, which spares each a wait for its own cache misses.
	owned   uint32
	bytes   int32 // the sum of the layers' sizes, and their common palette's
	guesses guesses
}

// New returns a chunk whose every cell is fill.
func New(fill voxel.Cell) *Chunk {
	c := new(Chunk)
	c.fillLayers(0, Size, fill)
	return c
}

// Clone returns an independent chunk with the same cells. It copies none of
// them: the two share each layer until one changes it.
func (c *Chunk) Clone() *Chunk {
	if atomic.LoadUint32(&c.owned) != 0 {
		atomic.StoreUint32(&c.owned, 0)
	}
	return &Chunk{layers: c.layers, bytes: c.bytes}
}

// MemoryBytes returns an estimate of the memory that c holds, in bytes.
func (c *Chunk) MemoryBytes() int {
	const header = 288
	return header + int(c.bytes)
}

// Peek returns the cell at the local position p, or Empty if p is outside [Bounds].
func (c *Chunk) Peek(p voxel.Pos) voxel.Cell {
	if !p.In(Bounds()) {
		return voxel.Empty
	}
	return c.At(IndexOf(p))
}

// Poke sets the cell at the local position p. Outside [Bounds] it returns
// store.ErrOutOfBounds.
func (c *Chunk) Poke(p voxel.Pos, cell voxel.Cell) error {
	if !p.In(Bounds()) {
		return fmt.Errorf("%v is not a position within a chunk: %w", p, errs.ErrOutOfBounds)
	}
	c.Set(IndexOf(p), cell)
	return nil
}

// At returns cell i, modulo [Volume].
func (c *Chunk) At(i Index) voxel.Cell {
	return c.layers[i/area%Size].at(int(i % area))
}

// Set changes cell i, modulo [Volume].
func (c *Chunk) Set(i Index, cell voxel.Cell) {
	y := int(i / area % Size)
	if l := c.layers[y]; c.owned&(1<<y) != 0 && l.flags&ownCells != 0 && l.index != nil {
		if entry := *c.guesses.of(cell); l.has(entry, cell) {
			l.index[i%area] = entry
			return
		}
	}
	c.setRun(y, int(i%area), 1, cell)
}

// Fill sets the cells of the local box b, which must be within [Bounds].
func (c *Chunk) Fill(b voxel.Box, cell voxel.Cell) error {
	if !b.In(Bounds()) {
		return fmt.Errorf("%v is not a box within a chunk: %w", b, errs.ErrOutOfBounds)
	}
	switch size := b.Size(); {
	case b.Empty():
	case size.X == Size && size.Z == Size:
		c.fillLayers(b.Min.Y, b.Max.Y, cell)
	default:
		for y := b.Min.Y; y < b.Max.Y; y++ {
			for z := b.Min.Z; z < b.Max.Z; z++ {
				c.setRun(y, z*Size+b.Min.X, size.X, cell)
			}
		}
	}
	return nil
}

// Read copies cells from start on into dst, and returns how many: fewer than
// len(dst) if the chunk ends first.
func (c *Chunk) Read(start Index, dst []voxel.Cell) int {
	n := 0
	for i := int(start); i < Volume && n < len(dst); i = int(start) + n {
		n += c.layers[i/area].read(i%area, dst[n:])
	}
	return n
}

// Write copies src into the cells from start on, and returns how many: fewer
// than len(src) if the chunk ends first. A whole chunk is fastest, and then
// whole layers of 1024 cells.
func (c *Chunk) Write(start Index, src []voxel.Cell) int {
	if start == 0 && len(src) >= Volume && c.setAll(src) {
		return Volume
	}
	n := 0
	for i := int(start); i < Volume && n < len(src); i = int(start) + n {
		y, offset, rest := i/area, i%area, src[n:]
		if offset == 0 && len(rest) >= area {
			c.replace(y, layerOf(rest[:area]))
			n += area
			continue
		}
		run := runOf(rest[:min(len(rest), area-offset)])
		c.setRun(y, offset, run, rest[0])
		n += run
	}
	return n
}

// Runs yields all the cells in index order, as a cell and how many times it
// repeats. Neighbouring runs differ.
func (c *Chunk) Runs() iter.Seq2[voxel.Cell, int] {
	return func(yield func(voxel.Cell, int) bool) {
		current, length := c.At(0), 0
		for _, l := range c.layers {
			l = l.plain()
			for i := 0; i < area; {
				cell, n := l.run(i)
				if cell != current {
					if !yield(current, length) {
						return
					}
					current, length = cell, 0
				}
				length += n
				i += n
			}
		}
		yield(current, length)
	}
}

// Contains reports whether match is true of any cell. It costs far less than
// looking at each, and may call match on cells that c no longer holds.
func (c *Chunk) Contains(match func(voxel.Cell) bool) bool {
	var cleared []voxel.Cell // a palette without a match, which later layers may share
	for y, l := range c.layers {
		onlyPalette := !l.uniform() && l.notes == 0
		switch {
		case y > 0 && l == c.layers[y-1]:
		case onlyPalette && len(cleared) == len(l.palette) && &cleared[0] == &l.palette[0]:
		case onlyPalette && !slices.ContainsFunc(l.palette, match):
			cleared = l.palette
		case l.contains(match):
			return true
		}
	}
	return false
}

// Equal reports whether c and d hold the same cells.
func (c *Chunk) Equal(d *Chunk) bool {
	var a, b [area]voxel.Cell
	for y, l := range c.layers {
		if l != d.layers[y] {
			l.read(0, a[:])
			d.layers[y].read(0, b[:])
			if a != b {
				return false
			}
		}
	}
	return true
}

// setRun sets n cells of layer y from offset on.
func (c *Chunk) setRun(y, offset, n int, cell voxel.Cell) {
	l := c.layers[y]
	if c.owned&(1<<y) == 0 {
		c.layers[y] = l.clone()
		c.owned |= 1 << y
	}
	before := l.size()
	l = c.layers[y]
	l.set(offset, n, cell, &c.guesses)
	c.bytes += l.size() - before
}

func (c *Chunk) fillLayers(from, to int, cell voxel.Cell) {
	l := uniformLayer(cell)
	for y := from; y < to; y++ {
		c.replace(y, l)
	}
}

// replace makes l, which may be shared, layer y.
func (c *Chunk) replace(y int, l *layer) {
	c.bytes += l.size() - c.layers[y].size()
	c.layers[y] = l
	c.owned &^= 1 << y
}
