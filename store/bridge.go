package store

import (
	"context"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/draft"
	"github.com/voxeldb/voxeldb/internal/engine"
	"github.com/voxeldb/voxeldb/internal/snapshot"
	"github.com/voxeldb/voxeldb/voxel"
)

func init() {
	bridge.Engine = func(w bridge.World) *engine.Engine { return w.(*World).engine }
	bridge.Lifetime = func(w bridge.World) context.Context { return w.(*World).lifetime }
	bridge.Snapshot = func(tx bridge.Tx) *snapshot.Snapshot { return tx.(*Tx).snap }
	bridge.Draft = func(t bridge.Tx) *draft.Draft {
		tx := t.(*Tx)
		tx.near, tx.catalog = nearby{}, catalog{}
		return tx.draft
	}
	bridge.NoteStored = func(t bridge.Tx, ids []voxel.BlockID) error {
		tx := t.(*Tx)
		return tx.write(func() error {
			for _, id := range ids {
				tx.noteStored(id)
			}
			return nil
		})
	}
}
