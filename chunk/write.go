package chunk

import (
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/voxel"
)

// Set changes cell i, modulo [Volume].
func (c *Chunk) Set(i Index, cell voxel.Cell) {
	y, guess := i/area%Size, c.guesses[hashOf(cell)>>27]
	if c.owned&(1<<y) != 0 && c.wide == nil && int(guess) < len(c.palette) && c.palette[guess] == cell {
		c.low[y][i%area] = guess
		return
	}
	c.setRun(int(i%Volume), 1, c.entryOf(cell))
}

// setRun gives an entry to n cells from start on, which are all at one y.
func (c *Chunk) setRun(start, n, entry int) {
	y := start / area
	c.own(y)
	if fill(c.low[y][start%area:][:n], uint8(entry)); c.wide != nil {
		fill(c.wide.high[y][start%area:][:n], uint8(entry>>8))
	}
}

// Fill sets the cells of the local box b, which must be within [Bounds].
func (c *Chunk) Fill(b voxel.Box, cell voxel.Cell) error {
	switch {
	case !b.In(Bounds()):
		return fmt.Errorf("%v is not a box within a chunk: %w", b, errs.ErrOutOfBounds)
	case b.Empty():
		return nil
	case b == Bounds():
		c.reset(cell)
		return nil
	}
	entry, size := c.entryOf(cell), b.Size()
	for y := b.Min.Y; y < b.Max.Y; y++ {
		if size.X == Size && size.Z == Size {
			c.fillLayer(y, entry)
			continue
		}
		for z := b.Min.Z; z < b.Max.Z; z++ {
			c.setRun(y*area+z*Size+b.Min.X, size.X, entry)
		}
	}
	return nil
}

func (c *Chunk) fillLayer(y, entry int) {
	if c.put(&c.low[y], &uniformLayers[uint8(entry)]); c.wide != nil {
		c.put(&c.wide.high[y], &uniformLayers[entry>>8])
	}
	c.owned &^= 1 << y
}

// Write copies src into the cells from start on, and returns how many: fewer
// than len(src) if the chunk ends first. A whole chunk is fastest, and then
// whole layers of 1024 cells.
func (c *Chunk) Write(start Index, src []voxel.Cell) int {
	src = src[:min(len(src), max(0, Volume-int(start)))]
	if len(src) < worthAWriter {
		c.setEach(int(start), src)
		return len(src)
	}
	if len(src) == Volume {
		c.reset(src[0])
	}
	w := layerWriter{chunk: c}
	for i, rest := int(start), src; len(rest) > 0; {
		n := min(len(rest), area-i%area)
		w.write(i, rest, rows{count: 1, width: n})
		i, rest = i+n, rest[n:]
	}
	return len(src)
}

// WriteBox sets cells from src, which has exactly those of the local box b: x
// fastest, then z, then y. The part of b that is outside [Bounds] is ignored.
// It reports whether any cell changed.
func (c *Chunk) WriteBox(b voxel.Box, src []voxel.Cell) (changed bool, err error) {
	if len(src) != b.Volume() {
		return false, fmt.Errorf("box %v has %d cells, but the slice has %d", b, b.Volume(), len(src))
	}
	part := b.Intersect(Bounds())
	r := rows{count: part.Size().Z, width: part.Size().X, stride: b.Size().X}
	if r.width == Size && r.stride == Size {
		r = rows{count: 1, width: r.count * Size}
	}
	w := layerWriter{chunk: c}
	for first := part.Min; first.Y < part.Max.Y; first.Y++ {
		changed = w.write(int(IndexOf(first)), src[b.Index(first):], r) || changed
	}
	return changed, nil
}

// setEach writes cells that may be of any number of kinds, and reports whether any changed.
func (c *Chunk) setEach(start int, cells []voxel.Cell) (changed bool) {
	for n, cell := range cells {
		if i := Index(start + n); c.At(i) != cell {
			c.Set(i, cell)
			changed = true
		}
	}
	return changed
}

// worthAWriter is the number of cells that repays setting up a layerWriter.
const worthAWriter = 128

// A layerWriter writes many cells to a chunk, a layer at a time.
type layerWriter struct {
	chunk   *Chunk
	scratch *layer // the next layer is written here, and the chunk takes it over if it can
	entries int    // how much of palette is a copy of the chunk's; 0 if it is out of date
	palette [maxPalette]voxel.Cell
	guesses [1024]uint8 // by hash of a cell, its entry
}

// rows says where the cells of one layer are in a slice: count rows of width
// cells, which start stride apart.
type rows struct{ count, width, stride int }

// write sets the cells of one layer from start on, and reports whether any changed.
func (w *layerWriter) write(start int, src []voxel.Cell, r rows) (changed bool) {
	c, y := w.chunk, start/area
	if c.palette == nil {
		c.reset(voxel.Empty)
	}
	if w.entries == 0 {
		w.entries = copy(w.palette[:], c.palette)
	}
	if w.scratch == nil {
		w.scratch = c.low[y].clone()
	} else {
		*w.scratch = *c.low[y]
	}
	scratch, fits := w.scratch, c.wide == nil
	for row := 0; row < r.count && fits; row++ {
		fits = w.number(src[row*r.stride:][:r.width], scratch[start%area+row*Size:][:r.width])
	}
	if !fits {
		w.entries, w.guesses = 0, [1024]uint8{}
		for row := range r.count {
			changed = c.setEach(start+row*Size, src[row*r.stride:][:r.width]) || changed
		}
		return changed
	}
	c.palette = append(c.palette, w.palette[len(c.palette):w.entries]...)
	switch uniform := &uniformLayers[scratch[0]]; *scratch {
	case *c.low[y]:
		return false
	case *uniform:
		c.put(&c.low[y], uniform)
		c.owned &^= 1 << y
	default:
		c.put(&c.low[y], scratch)
		c.owned, w.scratch = c.owned|1<<y, nil
	}
	return true
}

// number writes the entry of each cell, unless the palette overflows.
func (w *layerWriter) number(cells []voxel.Cell, entries []uint8) bool {
	// Terrain changes too often for a branch on each cell to be predicted, so a
	// whole group is guessed, and then checked.
	const group = 8
	for ; len(cells) >= group; cells, entries = cells[group:], entries[group:] {
		in, out := (*[group]voxel.Cell)(cells), (*[group]uint8)(entries)
		try := func(j int) voxel.Cell {
			entry := w.guesses[hashOf(in[j])>>22]
			out[j] = entry
			return w.palette[entry] ^ in[j]
		}
		if try(0)|try(1)|try(2)|try(3)|try(4)|try(5)|try(6)|try(7) != 0 && !w.numberEach(in[:], out[:]) {
			return false
		}
	}
	return w.numberEach(cells, entries)
}

func (w *layerWriter) numberEach(cells []voxel.Cell, entries []uint8) bool {
	for i, cell := range cells {
		guess := &w.guesses[hashOf(cell)>>22]
		if w.palette[*guess] != cell {
			entry := slices.Index(w.palette[:w.entries], cell)
			if entry < 0 && w.entries == maxPalette {
				return false
			} else if entry < 0 {
				entry, w.palette[w.entries] = w.entries, cell
				w.entries++
			}
			*guess = uint8(entry)
		}
		entries[i] = *guess
	}
	return true
}
