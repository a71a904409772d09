package engine

import (
	"cmp"
	"context"

	"github.com/voxeldb/voxeldb/internal/bulk"
	"github.com/voxeldb/voxeldb/internal/item"
	"github.com/voxeldb/voxeldb/internal/snapshot"
)

// Export describes the commit that snap reads. It lasts as long as snap does.
func (e *Engine) Export(snap *snapshot.Snapshot) bulk.World {
	return bulk.World{
		Header: e.Header, History: e.History, Head: snap.Pin.Commit(),
		Horizon: snap.Horizon, Items: snap.ExportChanges(item.All, 0),
	}
}

// Stepper returns a function that reports one more step to progress, which may
// be nil, of work that takes some steps for each item written after since.
func Stepper(ctx context.Context, snap *snapshot.Snapshot, since uint64, steps int64, progress func(done, total int64)) (func(), error) {
	if progress == nil {
		return func() {}, nil
	}
	var done, total int64
	for stamp, err := range snap.Changes(item.All, since) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if stamp.Exists {
			total += steps
		}
	}
	return func() {
		done++
		progress(min(done, total), total)
	}, nil
}

// TxBytes returns the memory that one Update may take.
func (e *Engine) TxBytes() int64 { return e.config.TxBytes }

// TrySync makes the commits so far durable if it can. Unlike Sync it reports
// nothing, and so keeps no failure from the user.
func (e *Engine) TrySync() {
	if e.config.SyncInterval > 0 && e.Err() == nil {
		if err := e.log.Flush(); err != nil {
			_ = e.failed(err)
		}
	}
}
