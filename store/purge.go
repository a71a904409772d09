package store

import (
	"context"
	"errors"

	"github.com/voxeldb/voxeldb/internal/format/item"
)

// Dropping a dimension only marks its entry, as one commit could not hold the deletion
// of all its items. Purging deletes those, and then the entry, which frees its number.

// purgeItems is how many items one commit deletes, which keeps other Updates from waiting long.
const purgeItems = 2048

// purgeDropped purges every dropped dimension. A failure costs only space, so it is logged.
func (db *database) purgeDropped() {
	for {
		more, err := db.purgeStep()
		if err != nil && db.engine.Err() == nil && !errors.Is(err, ErrClosed) {
			db.logger.Error("could not free the space of a dropped dimension", "error", err)
		}
		if err != nil || !more {
			return
		}
	}
}

// purgeStep makes one commit if there is anything to purge, and reports whether there was.
func (db *database) purgeStep() (more bool, err error) {
	db.dropping.Lock()
	defer db.dropping.Unlock()
	// Look first, since even an Update that writes nothing may have to wait for the disk.
	table, err := db.main.dimensionTable()
	for d := range table.All() {
		if d.Dropped {
			return true, db.engine.BackgroundUpdate(context.Background(), db.main.updater(func(tx *Tx) error {
				return tx.purge(d.Number)
			}))
		}
	}
	return false, err
}

// purge deletes some items of a dropped dimension, and its entry if they were the last.
func (tx *Tx) purge(d item.Dimension) error {
	deleted := 0
	// Chunks go last. Only stored chunks may have components, and no heights may stay as they
	// were when a chunk under them goes. Nor is the deletion of heights journalled: replay
	// infers it from that of the chunks, which must therefore not be checkpointed first.
	for _, kind := range [...]item.Kind{item.Heights, item.Components, item.Cells} {
		for k, err := range tx.items.Keys(d.OfKind(kind)) {
			if err != nil || deleted == purgeItems {
				return err
			}
			tx.draft.Put(k, nil)
			deleted++
		}
	}
	table, err := tx.dimensionTable()
	if err == nil {
		tx.draft.Put(item.DimensionsKey, table.Without(d))
	}
	return err
}
