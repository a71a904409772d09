package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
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

// A loader is the residency.Source of a world.
type loader struct {
	*database
	limit int64
}

// itemsOf returns what holding a unit keeps in memory. For a chunk, that is all
// that a poke in it reads. The first own items are not shared with other units.
func itemsOf(k item.Key) (keys []item.Key, own int) {
	if k.Kind() != item.Cells {
		return []item.Key{k}, 1
	}
	keys = []item.Key{k, k.Sibling(item.Components), k.Sibling(item.Heights), blocksKey, storedIDsKey, item.DimensionsKey}
	if k.Dimension() == item.Main {
		keys = keys[:len(keys)-1]
	}
	return keys, 2
}

func (l loader) Load(ctx context.Context, k item.Key) (err error) {
	if err := l.checkLimit(); err != nil {
		return err
	}
	keys, own := itemsOf(k)
	l.engine.Cache.Hold(keys...)
	if k.Kind() == item.Cells {
		err = l.generateInBackground(ctx, k)
	}
	if err == nil {
		err = l.read(k)
	}
	if err == nil && slices.ContainsFunc(keys[:own], l.engine.Cache.NewestOnDisk) {
		// A commit that is not yet visible has a version that was evicted before the hold.
		l.engine.AwaitCommits()
		err = l.read(k)
	}
	if err == nil {
		err = l.checkLimit()
	}
	if err != nil {
		l.Unload(k)
	}
	return err
}

func (l loader) read(unit item.Key) error {
	snap := l.engine.Snapshot(cache.System)
	defer l.engine.Release(&snap)
	keys, own := itemsOf(unit)
	for i, k := range keys {
		// A chunk is of use without the heights above it, which its next write repairs.
		if _, err := snap.Get(k); err != nil && (i < own || k.Kind() != item.Heights) {
			return err
		}
	}
	return nil
}

func (l loader) checkLimit() error {
	if l.engine.Cache.Usage().HeldBytes > l.limit {
		return errs.HeldTooMuch(l.limit)
	}
	return nil
}

func (l loader) Bytes(k item.Key) (bytes int64) {
	keys, own := itemsOf(k)
	for _, k := range keys[:own] {
		bytes += l.engine.Cache.Size(k)
	}
	return bytes
}

func (l loader) Unload(k item.Key) {
	keys, _ := itemsOf(k)
	l.engine.Cache.Unhold(keys...)
}

// A remoteLoader is the loader of a world whose reads cost round trips.
type remoteLoader struct{ loader }

func (l remoteLoader) Prefetch(units []item.Key) {
	var keys []item.Key
	for _, unit := range units {
		items, _ := itemsOf(unit)
		keys = append(keys, items...)
	}
	slices.SortFunc(keys, item.Key.Compare)
	snap := l.engine.Snapshot(cache.System)
	keys = slices.DeleteFunc(slices.Compact(keys), snap.InMemory)
	l.engine.Release(&snap)
	l.engine.Disk.Prefetch(keys)
}
