package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/voxeldb/voxeldb/internal/bulk"
	"github.com/voxeldb/voxeldb/internal/cache"
	"github.com/voxeldb/voxeldb/internal/disk"
	"github.com/voxeldb/voxeldb/internal/item"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv"
	"github.com/voxeldb/voxeldb/internal/stage"
	"github.com/voxeldb/voxeldb/schema"
)

// Progress is told, from one goroutine at a time, how much of some long work is
// done. The unit is the work's own, and total is 0 while it is unknown.
type Progress func(done, total int64)

// WriteOptions are for whatever writes a new world file. Nil is the zero value.
type WriteOptions struct {
	// Overwrite replaces an existing file, unless it is a world in use.
	// Otherwise an existing file is an [io/fs.ErrExist].
	Overwrite bool
	Progress  Progress // may be nil
}

func (o *WriteOptions) orZero() WriteOptions {
	if o == nil {
		return WriteOptions{}
	}
	return *o
}

// CopyTo writes the newest commit to a new, compact world file, while Updates go
// on, and returns that commit's number. The file appears only once it is whole,
// read back and on disk. Like a View, it can get [ErrSnapshotTooOld].
func (w *World) CopyTo(ctx context.Context, path string, opts *WriteOptions) (commit uint64, err error) {
	if sameFile(w.path, path) {
		return 0, fmt.Errorf("%s is the world that is being copied: %w", path, fs.ErrExist)
	}
	o := opts.orZero()
	s, err := stage.Begin(path, o.Overwrite)
	if err != nil {
		return 0, err
	}
	defer discard(s)
	return w.copyInto(ctx, s, path, o.Progress)
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

func (w *World) copyInto(ctx context.Context, s *stage.Stage, path string, progress Progress) (uint64, error) {
	snap := w.engine.Snapshot(cache.Viewer)
	defer w.engine.Release(&snap)
	var done, total int64
	step := func() {}
	if progress != nil {
		for _, err := range snap.Keys(item.All) {
			if err := cmp.Or(ctx.Err(), named(w.path, err)); err != nil {
				return 0, err
			}
			total += 2 // each item is written, then read back
		}
		step = func() {
			done++
			progress(min(done, total), total)
		}
	}
	source := bulk.World{Header: w.engine.Header, History: w.engine.History, Head: snap.Pin.Commit(), Horizon: snap.Horizon}
	source.Items = func(yield func(item.Stored, error) bool) {
		for it, err := range snap.ExportChanges(0) {
			if !yield(it, named(w.path, err)) {
				return
			}
		}
	}
	return source.Head, publish(ctx, s, path, source, step)
}

// publish writes a world in s and gives it its name, which is path.
func publish(ctx context.Context, s *stage.Stage, path string, source bulk.World, step func()) error {
	const name = "new.db"
	if err := bulk.WriteFile(ctx, s.Path(name), source, step); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return s.Publish(name)
}

// discard removes a staging directory. If it cannot, the next run will.
func discard(s *stage.Stage) { _ = s.Close() }

// Build makes a new world file at path from what fill writes, in as many Updates
// as it likes, to an empty world. Those wait for no sync, and fill must not close
// the world. The file appears only if fill succeeds, and only once it is whole,
// compact, read back and on disk. Until then it takes up to twice its size.
func Build(ctx context.Context, path string, shape schema.Shape, opts *WriteOptions, fill func(*World) error) error {
	if err := shape.Validate(); err != nil {
		return named(path, err)
	}
	o := opts.orZero()
	s, err := stage.Begin(path, o.Overwrite)
	if err != nil {
		return err
	}
	defer discard(s)
	scratch, err := openScratch(ctx, s.Path("scratch.db"), path, shape)
	if err != nil {
		return err
	}
	defer func() { _ = scratch.close(scratch.engine.Discard) }() // nothing in it matters any more
	if err := fill(scratch); err != nil {
		return err
	}
	_, err = scratch.copyInto(ctx, s, path, o.Progress)
	return err
}

// openScratch makes an unsynced world in a file, whose errors name path.
func openScratch(ctx context.Context, file, path string, shape schema.Shape) (*World, error) {
	store, err := boltkv.Create(file, boltkv.Options{NoSync: true})
	if err != nil {
		return nil, named(path, err)
	}
	if _, err := bulk.Write(ctx, store, bulk.Empty(disk.NewHeader(shape)), nil); err != nil {
		return nil, named(path, errors.Join(err, store.Close()))
	}
	const scratchCacheBytes = 64 << 20
	o := Options{CacheBytes: scratchCacheBytes, FeedBytes: 1}
	return open(path, store, o, o.config())
}
