package draft

import (
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/voxel"
)

// maxPending is how many pokes a chunk takes before it gets a private copy.
const maxPending = 32

// Cells is a chunk as a transaction sees it: the snapshot's cells, under any
// pending pokes, or else the draft's own copy.
type Cells struct {
	snapshot.Cells
	Pending *Item // nil if there are no pending pokes
}

// Plain reports whether Base has every poke.
func (c *Cells) Plain() bool { return c.Cells.Plain() && c.Pending == nil }

// At returns cell i. Base must not be nil.
func (c *Cells) At(i chunk.Index, pin *cache.Pin) voxel.Cell {
	if c.Pending != nil && c.Pending.poked&(1<<(i%64)) != 0 {
		if cell, found := c.Pending.Edits.LastPoke(i); found {
			return cell
		}
	}
	return c.Cells.At(i, pin)
}

// Cells returns a chunk's cells, and loads them if need be. They are valid until the
// chunk is next written by anything but [Draft.AddPoke].
func (d *Draft) Cells(k item.Key) (c Cells, err error) {
	if c.Pending = d.items.find(k); c.Pending != nil && !c.Pending.pending() {
		return Cells{Cells: snapshot.CellsOf(c.Pending.Value)}, nil
	}
	c.Cells, err = d.base.Cells(k)
	return c, err
}

// CellsToPoke is Cells, but may leave Base nil, as [snapshot.Snapshot.CellsToPoke]
// does. It also reports whether the chunk can take pending pokes.
func (d *Draft) CellsToPoke(k item.Key) (c Cells, canPend bool, err error) {
	switch it := d.items.find(k); {
	case it == nil:
		c.Cells, canPend, err = d.base.CellsToPoke(k)
		return c, canPend, err
	case it.pending():
		return Cells{d.base.CachedCells(k), it}, true, nil
	default:
		return Cells{Cells: snapshot.CellsOf(it.Value)}, false, nil
	}
}

// AddPoke adds a pending poke to a chunk that can take them.
// It reports false if the chunk has been given a private copy since, or now needs one.
func (d *Draft) AddPoke(k item.Key, c *Cells, i chunk.Index, cell voxel.Cell) bool {
	it := c.Pending
	switch {
	case it == nil:
		it = d.add(k)
		c.Pending = it
	case it.Value != nil || it.Edits.Pokes() == maxPending:
		return false
	default:
		d.save(it)
	}
	it.Edits, it.poked = it.Edits.Poke(i, cell), it.poked|1<<(i%64)
	d.resize(it, cap(it.Edits))
	return true
}

// LogPoke is [Draft.Log] for a poke to cells, which is the value of it.
func (d *Draft) LogPoke(it *Item, cells *chunk.Chunk, i chunk.Index, cell voxel.Cell) {
	if !it.whole && len(it.Edits) >= maxEdits {
		d.Rewrite(it)
	}
	if !it.whole {
		if cap(it.Edits)-len(it.Edits) < journal.PokeBytes {
			it.Edits = slices.Grow(it.Edits, 3*len(it.Edits)) // a chunk with many pokes tends to get many more
		}
		it.Edits = it.Edits.Poke(i, cell)
	}
	d.resize(it, cells.MemoryBytes()+cap(it.Edits))
}

// fold returns a pending chunk with its pokes applied. Within a limit the draft keeps
// the result, but does not count it until the chunk is next written, so that reading
// never makes a transaction too large.
func (d *Draft) fold(it *Item) (item.Value, error) {
	base, err := d.base.Get(it.key)
	if err != nil {
		return nil, err
	}
	cells := item.Clone(item.Cells, base).(*chunk.Chunk)
	it.Edits.ApplyPokes(cells)
	const mostFoldedBytes = 16 << 20
	if d.foldedBytes < mostFoldedBytes {
		d.save(it)
		it.Value, d.foldedBytes = cells, d.foldedBytes+cells.MemoryBytes()
	}
	return cells, nil
}
