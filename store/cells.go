package store

import (
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/voxel"
)

// nearby is the chunks that a Tx last used. Reaching one again takes no lookup.
// Every write to chunks but a poke resets it.
type nearby struct {
	chunks [8]nearChunk // room for any 2×2×2, so that crossing a border back and forth is cheap
	target pokeTarget
}

// A nearChunk is one of the nearby chunks.
type nearChunk struct {
	pos   chunk.Pos   // as the caller gave it
	cells draft.Cells // Base is nil if there is no such chunk yet, or it is not decoded
}

// slot returns the place for the chunk at p. Worlds wrap at an even number of chunks,
// so every name for a chunk has the same place.
func (n *nearby) slot(p chunk.Pos) *nearChunk { return &n.chunks[p.X&1|p.Y&1<<1|p.Z&1<<2] }

// Peek returns the cell at p: [voxel.Empty] in an absent chunk and outside the world.
func (tx *Tx) Peek(p voxel.Pos) (voxel.Cell, error) {
	at := chunk.Of(p)
	near := tx.near.slot(at)
	if at != near.pos || near.cells.Base == nil || !tx.pin.Live() {
		// A View goes straight to the cache. The fewer instructions that takes, the more
		// peeks the processor can have waiting for memory at once.
		shape := &tx.shape
		if tx.draft != nil || tx.snap == nil || !shape.Contains(p) || !tx.pin.Live() {
			return tx.peekFar(p)
		}
		if near.pos, near.cells.Cells = at, tx.snap.CachedCells(tx.dimension.At(item.Cells, chunk.Of(shape.Wrap(p)))); near.cells.Base == nil {
			return tx.peekFar(p)
		}
		tx.snap.Hits++
	}
	i := chunk.IndexOf(p)
	if near.cells.Plain() {
		return near.cells.Base.At(i), nil
	}
	return near.cells.At(i, tx.pin), nil
}

func (tx *Tx) peekFar(p voxel.Pos) (_ voxel.Cell, err error) {
	if err := tx.readable(); err != nil || !tx.shape.Contains(p) {
		return voxel.Empty, tx.fail(err)
	}
	near, key := tx.near.slot(chunk.Of(p)), tx.dimension.At(item.Cells, chunk.Of(tx.shape.Wrap(p)))
	if tx.near.target.chunk == near {
		tx.near.target.chunk = nil
	}
	if near.pos = chunk.Of(p); tx.draft != nil {
		near.cells, err = tx.draft.Cells(key)
	} else {
		near.cells.Cells, err = tx.snap.Cells(key)
	}
	if err != nil {
		near.cells = draft.Cells{}
		return voxel.Empty, tx.fail(err)
	}
	return near.cells.At(chunk.IndexOf(p), tx.pin), nil
}
