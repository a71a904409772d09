package store

import (
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/voxel"
)

// nearby is the chunk that a Tx last used. Reaching it again takes no lookup.
// Every write but a poke resets it.
type nearby struct {
	pos   chunk.Pos   // as the caller gave it
	cells draft.Cells // Base is nil if there is no such chunk yet, or it is not decoded

	pokable bool // target is set
	target  pokeTarget
}

// Peek returns the cell at p: [voxel.Empty] in an absent chunk and outside the world.
func (tx *Tx) Peek(p voxel.Pos) (voxel.Cell, error) {
	near, i := &tx.near, chunk.IndexOf(p)
	if chunk.Of(p) != near.pos || near.cells.Base == nil || !tx.pin.Live() {
		if !tx.approachCached(p) {
			return tx.peekFar(p)
		}
	}
	if near.cells.InBase(i) {
		return near.cells.Base.At(i), nil
	}
	return near.cells.At(i, tx.pin), nil
}

// approachCached makes the chunk of p the nearby one, if a View finds it in the cache.
// This is kept short, so that the processor can overlap the cache misses of many peeks.
func (tx *Tx) approachCached(p voxel.Pos) bool {
	shape := &tx.world.shape
	if tx.draft != nil || tx.snap == nil || !shape.Contains(p) || !tx.pin.Live() {
		return false
	}
	tx.near.pos, tx.near.cells.Cells = chunk.Of(p), tx.snap.CachedCells(item.At(item.Cells, chunk.Of(shape.Wrap(p))))
	if tx.near.cells.Base == nil {
		return false
	}
	tx.snap.Hits++
	return true
}

func (tx *Tx) peekFar(p voxel.Pos) (_ voxel.Cell, err error) {
	if err := tx.readable(); err != nil || !tx.world.shape.Contains(p) {
		return voxel.Empty, tx.fail(err)
	}
	near, key := &tx.near, item.At(item.Cells, chunk.Of(tx.world.shape.Wrap(p)))
	if near.pos, near.pokable = chunk.Of(p), false; tx.draft != nil {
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
