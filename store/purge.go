package store

import (
	"cmp"
	"context"
	"errors"

	"github.com/voxeldb/voxeldb/internal/format/item"
)

// Dropping a dimension only marks its entry, as one commit could not hold the deletion
// of all its items. Purging deletes those, and then the entry, which frees its number.

// purgeItems is how many chunks one commit deletes, which keeps other Updates from waiting long.
const purgeItems = 2048

// purgeDropped purges every dropped dimension. A failure costs only space, so it is logged.
func (db *database) purgeDropped() {
	for {
		db.history.Admit(context.Background())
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
	if err := tx.prepareWrite(); err != nil {
		return err
	}
	const mostHistoryBytes = 8 << 20
	deleted := 0
	// Each chunk goes in one commit with the heights over it. Those must not stay as they were,
	// and their deletion is not journalled: replay infers it from the chunk's. Heights can be left
	// over after that, and components after damage.
	for _, kind := range [...]item.Kind{item.Cells, item.Heights, item.Components} {
		for k, err := range tx.items.Keys(d.OfKind(kind)) {
			if err != nil || deleted == purgeItems || tx.draft.History.Len() > mostHistoryBytes {
				return err
			}
			if deleted++; kind != item.Cells {
				tx.draft.Put(k, nil)
			} else if err := cmp.Or(tx.deleteChunk(k), tx.delete(k.Sibling(item.Heights))); err != nil {
				return err
			}
		}
	}
	table, err := tx.dimensionTable()
	if err != nil {
		return err
	}
	return tx.putDimensions(table.Without(d))
}
