package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/internal/backend"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/format/bulk"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv"
	"github.com/voxeldb/voxeldb/schema"
)

// Progress is told, from one goroutine at a time, how much of some long work is
// done. The unit is the work's own, and total is 0 while it is unknown.
type Progress func(done, total int64)

// WriteOptions say how [World.CopyTo] and [Build] write a new world file.
// Nil is the zero value.
type WriteOptions struct {
	// Overwrite replaces an existing file, unless it is a world in use.
	// Otherwise an existing file is an [io/fs.ErrExist].
	Overwrite bool
	Progress  Progress // may be nil
	// WithoutHistory leaves out the world's history, even if that is damaged. The new
	// file then has history off.
	WithoutHistory bool

	start uint64 // the commit that Build starts from
}

// CopyTo writes the newest commit to a new, compact world file, while Updates go
// on, and returns that commit. The copy has every dimension and the history. The file
// appears only once it is whole, read back and on disk. Like a View, it can get [ErrSnapshotTooOld].
//
// It also moves a world into PostgreSQL and out again: see package store/postgres.
func (w *World) CopyTo(ctx context.Context, path string, opts *WriteOptions) (Cursor, error) {
	if err := cmp.Or(named(w.path, w.handleErr()), backend.CheckApartFrom(ctx, path, w)); err != nil {
		return Cursor{}, err
	}
	o := arg.OrZero(opts)
	s, err := backend.Begin(ctx, path, o.Overwrite)
	if err != nil {
		return Cursor{}, err
	}
	defer s.Discard()
	s.AsPrivateAs(w.file)
	return w.copyInto(ctx, s, o)
}

func (w *World) copyInto(ctx context.Context, s backend.Stage, o WriteOptions) (Cursor, error) {
	snap := w.engine.Snapshot(cache.Viewer)
	defer w.engine.Release(&snap)
	// If a crash lost this commit, no incremental backup could continue from the copy.
	w.engine.TrySync()
	keys, source := past.Carried(o.WithoutHistory), w.engine.Export(&snap)
	source.Items = snap.ExportChanges(keys, 0)
	step, err := snap.Stepper(ctx, keys, 0, 2, o.Progress) // Each item is written, then read back.
	if err == nil {
		err = bulk.Publish(ctx, s, source, step)
	}
	if errors.Is(err, ErrCorrupt) || errors.Is(err, ErrClosed) || errors.Is(err, ErrSnapshotTooOld) {
		err = errs.Advise(fmt.Errorf("copying %s: %w", w.path, err))
	}
	return w.cursorAt(snap.Pin.Commit()), err
}

// Build makes a new world file at path from what fill writes, in as many Updates
// as it likes, to an empty world. Those Updates do not sync, and fill must not close
// the world. The file appears only if fill succeeds, and only once it is whole,
// compact, read back and on disk. Until then it takes up to twice its size.
func Build(ctx context.Context, path string, shape schema.Shape, opts *WriteOptions, fill func(*World) error) error {
	if err := shape.Validate(); err != nil {
		return named(path, err)
	}
	o := arg.OrZero(opts)
	s, err := backend.Begin(ctx, path, o.Overwrite)
	if err != nil {
		return err
	}
	defer s.Discard()
	scratch, err := openScratch(ctx, s.Path("scratch.db"), s.Dest(), bulk.After(disk.NewHeader(shape), o.start))
	if err != nil {
		return err
	}
	defer func() { _ = scratch.close(scratch.engine.Discard) }() // The scratch file is about to be removed.
	defer scratch.history.Stop(false)
	if err := fill(scratch); err != nil {
		return err
	}
	_, err = scratch.copyInto(ctx, s, o)
	return err
}

// openScratch makes an unsynced world in a file, whose errors name path.
func openScratch(ctx context.Context, file, path string, empty bulk.World) (*World, error) {
	store, err := boltkv.Create(file, boltkv.Options{NoSync: true})
	if err != nil {
		return nil, named(path, err)
	}
	if _, err := bulk.Write(ctx, store, empty, nil); err != nil {
		return nil, named(path, errors.Join(err, store.Close()))
	}
	const scratchCacheBytes = 32 << 20
	o := Options{CacheBytes: scratchCacheBytes, FeedBytes: 1}
	return open(path, store, o, o.config())
}
