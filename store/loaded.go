package store

import (
	"cmp"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/engine/residency"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/voxel"
)

// PeekLoaded is a [Tx.Peek] that never waits for the disk. Unless some [Token]
// holds the chunk and its load has finished, it gives [voxel.Empty] and false,
// even if the chunk happens to be cached.
func (tx *Tx) PeekLoaded(p voxel.Pos) (cell voxel.Cell, loaded bool, err error) {
	if err := tx.readable(); err != nil || !tx.shape.Contains(p) || !tx.loaded(p) {
		return voxel.Empty, false, tx.fail(err)
	}
	cell, err = tx.Peek(p)
	return cell, err == nil, err
}

// PokeLoaded is a [Tx.Poke] that never waits for the disk. Where
// [Tx.PeekLoaded] gives false, it discards the write and gives false.
func (tx *Tx) PokeLoaded(p voxel.Pos, cell voxel.Cell) (loaded bool, err error) {
	if err := cmp.Or(tx.writable(), tx.checkInside(p)); err != nil || !tx.loaded(p) {
		return false, tx.fail(err)
	}
	err = tx.Poke(p, cell)
	return err == nil, err
}

// PeekLoaded is [Tx.PeekLoaded] in a View of its own.
func (w *World) PeekLoaded(p voxel.Pos) (cell voxel.Cell, loaded bool, err error) {
	err = w.View(func(tx *Tx) error {
		cell, loaded, err = tx.PeekLoaded(p)
		return err
	})
	return cell, loaded, err
}

// PokeLoaded is [Tx.PokeLoaded] in an Update of its own, which waits for its
// sync unless there is an [Options.SyncInterval].
func (w *World) PokeLoaded(p voxel.Pos, cell voxel.Cell) (loaded bool, err error) {
	err = w.Update(func(tx *Tx) error {
		loaded, err = tx.PokeLoaded(p, cell)
		return err
	})
	return loaded && err == nil, err
}

// resident is the last chunk that a Tx found loaded.
type resident struct {
	pos  chunk.Pos // as the caller gave it
	unit *residency.Unit
}

func (tx *Tx) loaded(p voxel.Pos) bool {
	if chunk.Of(p) == tx.resident.pos && tx.resident.unit.Ready() {
		return true
	}
	at := chunk.Of(tx.shape.Wrap(p))
	key := tx.dimension.At(item.Cells, at)
	unit := tx.db.residency.Unit(key)
	// A View from before the load may need a version that was never loaded.
	if !unit.Ready() || !tx.snap.InMemory(key) {
		return false
	}
	if ungenerated, err := tx.needsGenerating(at); ungenerated || err != nil {
		return false
	}
	tx.resident = resident{chunk.Of(p), unit}
	return true
}
