package store

import (
	"context"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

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
