package engine

import (
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/format/bulk"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// Export describes the commit that snap reads. It lasts as long as snap does.
func (e *Engine) Export(snap *snapshot.Snapshot) bulk.World {
	header := e.Header
	header.Version = e.version()
	return bulk.World{
		Header: header, Epochs: e.Epochs, Head: snap.Pin.Commit(),
		Horizon: snap.Horizon, Items: snap.ExportChanges(item.All, 0),
	}
}

// version returns a version of the format that can hold every visible commit.
func (e *Engine) version() disk.Version {
	needed := e.log.Needs() // first, as those commits may become durable meanwhile
	return max(needed, e.Format.Version())
}

// TrySync makes the commits so far durable if it can. Unlike Sync it reports
// nothing, and so keeps no failure from the user.
func (e *Engine) TrySync() {
	if e.config.SyncInterval > 0 && e.Err() == nil {
		if err := e.log.Flush(); err != nil {
			_ = e.failed(err)
		}
	}
}
