// Package chunk holds 32×32×32 cells in about a byte each, and encodes them in
// far less.
package chunk

import (
	"bytes"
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
	_ [0]atomic.Uint32 // makes go vet object to a copy

	// Each cell is stored as its entry: its position in the palette. The palette may
	// have entries that no cell uses. In the zero value, it and every layer are nil.
	palette []voxel.Cell
	wide    *wide // nil while every entry fits in a byte

	// owned has bit y set if no other chunk shares the layers at y, which may then
	// change in place. Clone clears it atomically, since clones may be concurrent.
	owned   uint32
	mixed   int32     // how many layers are not uniform, and so take memory
	guesses [32]uint8 // by hash of a cell, the entry that Set last found for it

	low [Size]*layer // by y, the low byte of each cell's entry
}

// New returns a chunk whose every cell is fill.
func New(fill voxel.Cell) *Chunk {
	c := new(Chunk)
	c.reset(fill)
	return c
}

// reset makes every cell fill.
func (c *Chunk) reset(fill voxel.Cell) {
	c.palette, c.wide, c.owned, c.mixed = []voxel.Cell{fill}, nil, 0, 0
	for y := range c.low {
		c.low[y] = &uniformLayers[0]
	}
}

// Clone returns an independent chunk with the same cells. It copies none of
// them: the two share each layer until one changes it.
func (c *Chunk) Clone() *Chunk {
	if atomic.LoadUint32(&c.owned) != 0 {
		atomic.StoreUint32(&c.owned, 0)
	}
	// A palette is only appended to, and Clip makes the clone's first append copy it.
	clone := &Chunk{palette: slices.Clip(c.palette), mixed: c.mixed, guesses: c.guesses, low: c.low}
	if c.wide != nil {
		clone.wide = &wide{high: c.wide.high, compactAt: c.wide.compactAt}
	}
	return clone
}

// MemoryBytes returns an estimate of the memory that c holds, in bytes.
func (c *Chunk) MemoryBytes() int {
	const header = 352
	size := header + cellBytes*len(c.palette) + area*int(c.mixed)
	if c.wide != nil {
		size += c.wide.memoryBytes()
	}
	return size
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
	low := c.low[i/area%Size]
	if low == nil {
		return voxel.Empty
	}
	entry := int(low[i%area])
	if c.wide != nil {
		entry |= int(c.wide.high[i/area%Size][i%area]) << 8
	}
	return c.palette[entry]
}

// Read copies cells from start on into dst, and returns how many: fewer than
// len(dst) if the chunk ends first.
func (c *Chunk) Read(start Index, dst []voxel.Cell) int {
	dst = dst[:min(len(dst), max(0, Volume-int(start)))]
	for i, rest := int(start), dst; len(rest) > 0; {
		n := min(len(rest), area-i%area)
		c.readInLayer(i, rest[:n])
		i, rest = i+n, rest[n:]
	}
	return len(dst)
}

// readInLayer is Read for cells that are all at one y.
func (c *Chunk) readInLayer(start int, dst []voxel.Cell) {
	switch low := c.low[start/area]; {
	case c.wide != nil:
		for i := range dst {
			dst[i] = c.At(Index(start + i))
		}
	case low == nil || low.uniform():
		fill(dst, c.At(Index(start)))
	default:
		palette := c.palette
		for i, entry := range low[start%area:][:len(dst)] {
			dst[i] = palette[entry]
		}
	}
}

// Runs yields all the cells in index order, as a cell and how many times it
// repeats. Neighbouring runs differ.
func (c *Chunk) Runs() iter.Seq2[voxel.Cell, int] {
	return func(yield func(voxel.Cell, int) bool) {
		current, start := c.At(0), 0
		for i := 0; i < Volume && c.palette != nil; i += c.run(i) {
			if cell := c.At(Index(i)); cell != current {
				if !yield(current, i-start) {
					return
				}
				current, start = cell, i
			}
		}
		yield(current, Volume-start)
	}
}

// run returns how many cells from i on are known to be the same: at least one.
func (c *Chunk) run(i int) int {
	if c.wide != nil {
		return 1
	}
	return c.low[i/area].run(i % area)
}

// Contains reports whether match is true of any cell, and stops at the first.
// It costs far less than
// looking at each, and may call match on cells that c no longer holds.
func (c *Chunk) Contains(match func(voxel.Cell) bool) bool {
	if c.palette == nil {
		return match(voxel.Empty)
	}
	var used []bool
	for entry, cell := range c.palette {
		if !match(cell) {
			continue
		}
		if c.wide != nil && used == nil {
			used = c.usedEntries()
		}
		if used != nil && used[entry] || used == nil && c.uses(uint8(entry)) {
			return true
		}
	}
	return false
}

// uses reports whether any cell of a chunk that is not wide has an entry.
func (c *Chunk) uses(entry uint8) bool {
	for _, low := range &c.low {
		if low[0] == entry || !low.uniform() && bytes.IndexByte(low[:], entry) >= 0 {
			return true
		}
	}
	return false
}

// Equal reports whether c and d hold the same cells.
func (c *Chunk) Equal(d *Chunk) bool {
	common := min(len(c.palette), len(d.palette))
	sameEntries := common > 0 && c.wide == nil && d.wide == nil && slices.Equal(c.palette[:common], d.palette[:common])
	var a, b [area]voxel.Cell
	for y := range Size {
		if sameEntries && (c.low[y] == d.low[y] || *c.low[y] == *d.low[y]) {
			continue
		}
		c.readInLayer(y*area, a[:])
		d.readInLayer(y*area, b[:])
		if a != b {
			return false
		}
	}
	return true
}
