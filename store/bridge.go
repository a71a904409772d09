package store

import (
	"context"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/engine"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/engine/surface"
	"github.com/voxeldb/voxeldb/internal/format/bulk"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// bridgedSnapshot implements [bridge.Snapshot].
type bridgedSnapshot struct {
	*snapshot.Snapshot
	engine *engine.Engine
}

func (s bridgedSnapshot) Export() bulk.World { return s.engine.Export(s.Snapshot) }

func init() {
	bridge.SnapshotOf = func(t bridge.Tx) bridge.Snapshot {
		tx := t.(*Tx)
		return bridgedSnapshot{tx.snap, tx.db.engine}
	}
	bridge.Put = func(t bridge.Tx, k item.Key, v item.Value) {
		tx := t.(*Tx)
		_ = tx.readable() // for its queued pokes; a failure also fails the Update
		tx.forgetReads()
		tx.draft.Put(k, v)
	}
	bridge.DimensionOf = func(t bridge.Tx) item.Dimension { return t.(*Tx).dimension }
	bridge.NoteStored = func(t bridge.Tx, ids []voxel.BlockID) error {
		tx := t.(*Tx)
		return tx.write(func() error {
			for _, id := range ids {
				tx.noteStored(id)
			}
			return nil
		})
	}
	bridge.Interrupt = func(ctx context.Context, t bridge.Tx) { t.(*Tx).snap.Interrupt = ctx.Err }
	bridge.ViewerOf = func(t bridge.Tx, blocks *schema.BlockTable, below *int, depths bool) bridge.Viewer {
		return surface.NewViewer(t.(*Tx).items, blocks, below, depths)
	}
	bridge.MapColors = mapColors

	engineOf := func(w bridge.World) *engine.Engine { return w.(*World).engine }
	bridge.Newest = func(w bridge.World) bridge.Snapshot {
		snap := engineOf(w).Snapshot(cache.System)
		return bridgedSnapshot{&snap, engineOf(w)}
	}
	bridge.CheckOptions = func(o bridge.Options) error { return o.(*Options).validate() }
	bridge.OpenOn = func(s kv.Store, name string, o bridge.Options) (bridge.World, error) {
		return open(name, s, *o.(*Options), o.(*Options).config())
	}
	bridge.Describe = func(w bridge.World) string { return w.(*World).path }
	bridge.FileOf = func(w bridge.World) string { return w.(*World).file }
	bridge.HostOf = func(w bridge.World) kv.Hosted { return w.(*World).host }
	bridge.SetAlias = func(o bridge.Options, path string) { o.(*Options).alias = path }
	bridge.CheckOpen = func(w bridge.World) error { return w.(*World).err() }
	bridge.Lifetime = func(w bridge.World) context.Context { return w.(*World).dimension.lifetime }
	bridge.TrySync = func(w bridge.World) { engineOf(w).TrySync() }
	bridge.RaiseFormat = func(w bridge.World, v disk.Version) error { return engineOf(w).Format.ApplyAs(v, nil) }
	bridge.AwaitPurge = func(w bridge.World) { w.(*World).purging.Wait() }
	bridge.TxBytes = func(w bridge.World) int64 { return w.(*World).txBytes }

	bridge.Checkpoint = func(ctx context.Context, w bridge.World) error { return engineOf(w).Checkpoint(ctx) }
	bridge.StartCheckpoint = func(w bridge.World) { engineOf(w).StartCheckpoint() }
	bridge.Discard = func(w bridge.World) error { return engineOf(w).Discard() }
	bridge.SetRingBytes = func(o bridge.Options, bytes int) { o.(*Options).ringBytes = bytes }
	bridge.SetStart = func(o bridge.Options, commit uint64) { o.(*WriteOptions).start = commit }
	bridge.Disk = func(w bridge.World) *disk.Items { return engineOf(w).Disk }
}
