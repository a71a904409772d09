package snapshot

import (
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/voxel"
)

// Cells reads single cells of a chunk without folding its delta. The zero value
// stands for a stored chunk that has not been decoded.
type Cells struct {
	Base  *chunk.Chunk   // Absent if the chunk is
	poked *cache.Version // nil if Base lacks no pokes
}

// Absent stands in for an absent chunk. It is never written.
var Absent = new(chunk.Chunk)

// CellsOf returns the Cells of a chunk's value, which may be nil.
func CellsOf(v item.Value) Cells {
	if v == nil {
		return Cells{Base: Absent}
	}
	return Cells{Base: v.(*chunk.Chunk)}
}

func cellsOfLoaded(v *cache.Version) Cells {
	c := CellsOf(v.Base())
	if v.Poked() {
		c.poked = v
	}
	return c
}

// Plain reports whether Base has every poke.
func (c Cells) Plain() bool { return c.poked == nil }

// At returns cell i, as the pin that c was read with sees it.
func (c Cells) At(i chunk.Index, pin *cache.Pin) voxel.Cell {
	if c.poked != nil && c.poked.MayHavePoke(i) {
		if cell, found := c.poked.PokeOf(i, pin); found {
			return cell
		}
	}
	return c.Base.At(i)
}

// CachedCells returns a chunk's cells if its newest version is decoded and is the
// one that s sees, and otherwise the zero Cells. It takes no lock.
func (s *Snapshot) CachedCells(k item.Key) Cells {
	if v := s.Cache.Peek(k, s.Pin); v != nil && v.Form() == cache.Loaded {
		return cellsOfLoaded(v)
	}
	return Cells{}
}

// Cells returns a chunk's cells, and loads them if need be.
func (s *Snapshot) Cells(k item.Key) (Cells, error) { return s.cells(k, false) }

func (s *Snapshot) cells(k item.Key, keepShared bool) (Cells, error) {
	if v, err := s.version(k); err == nil && v.Form() == cache.Loaded {
		s.Hits++
		return cellsOfLoaded(v), nil
	}
	value, _, err := s.load(k, keepShared)
	return CellsOf(value), err
}

// hasLongDelta reports whether the writer should fold a version's pokes into its base.
// Folding copies most of the chunk, but a long delta is slow to search and takes memory.
func hasLongDelta(v *cache.Version) bool {
	const least, bytesPerPoke = 128, 32
	return v.PokeCount() >= least && v.PokeCount() >= v.Base().MemoryBytes()/bytesPerPoke
}

// NoteFetched records that a game has asked for the whole of a chunk.
func (s *Snapshot) NoteFetched(k item.Key) {
	if v := s.Cache.Peek(k, s.Pin); v != nil {
		v.NoteFetched()
	}
}

// CellsToPoke is Cells, but does not decode a chunk into a full cache. It only checks
// that the chunk is stored intact, and returns the zero Cells.
//
// It also reports whether pokes should go in the chunk's delta. They cannot if it is
// absent. And a game that fetched the whole chunk after its last edit will probably do
// so after the next, so a delta would only be folded at once.
func (s *Snapshot) CellsToPoke(k item.Key) (c Cells, useDelta bool, err error) {
	switch v := s.Cache.Peek(k, s.Pin); {
	case v != nil && hasLongDelta(v):
		value, err := s.Get(k)
		return CellsOf(value), true, err
	case v != nil && v.Form() == cache.Loaded:
		s.Hits++
		return cellsOfLoaded(v), v.Base() != nil && (!v.Fetched() || v.Poked() || !v.Edited()), nil
	case s.Cache.HasRoom():
	case v != nil && v.Edited():
		s.Hits++
		return Cells{}, true, nil
	default:
		if state, err := s.read(k); err != nil || state.Payload != nil {
			s.Misses++
			return Cells{}, true, err
		}
	}
	c, err = s.cells(k, true) // pokes then go in a delta over a shared chunk, which is never copied
	return c, c.Base != Absent, err
}
