package migrate

import (
	"cmp"
	"context"
	"iter"

	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/internal/base/parallel"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/bulk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/store"
)

// Compact rewrites the world at path without its free space, and compresses it
// harder than a running game has time to. Its content, history and lineage stay the same,
// so the original is not kept. Incremental backups can go on, unless something
// was deleted since the last one.
func Compact(ctx context.Context, path string, opts *Options) (*Result, error) {
	return runJob(ctx, path, opts, func(j *job, w *store.World) (*Result, error) { return j.compact(ctx, w) })
}

func (j *job) compact(ctx context.Context, w *store.World) (*Result, error) {
	if err := j.begin(ctx, w); err != nil {
		return nil, err
	}
	const phases = 3
	file := j.nextFile()
	want, err := summarize(ctx, w, 0, j.phase(0, phases))
	if err != nil {
		return nil, err
	}
	err = w.View(func(tx *store.Tx) error {
		snap := bridge.SnapshotOf(tx)
		step, err := snap.Stepper(ctx, past.Carried(j.WithoutHistory), 0, 2, j.phase(1, phases))
		if err != nil {
			return err
		}
		items, err := j.compactedItems(tx)
		if err != nil {
			return err
		}
		source := snap.Export()
		source.Items = recompress(items)
		return bulk.WriteFile(ctx, file, source, step)
	})
	if err != nil {
		return nil, within(dburl.Redact(j.path), err)
	}
	if err := want.checkFile(ctx, file, j.phase(2, phases)); err != nil {
		return nil, err
	}
	j.Content = want.Count
	return j.publish(ctx, false)
}

// recompress yields items in order, compressed harder. It works in parallel on one
// window of them at a time, which is limited in bytes because an item can be huge.
func recompress(items iter.Seq2[item.Stored, error]) iter.Seq2[item.Stored, error] {
	const windowBytes, windowItems = 1 << 20, 1024
	return func(yield func(item.Stored, error) bool) {
		var window []item.Stored
		bytes := 0
		flush := func(failure error) bool {
			failure = cmp.Or(failure, parallel.For(len(window), 0, func(i int) (err error) {
				it := &window[i]
				it.Payload, err = item.Recompress(it.Key.Kind(), it.Payload)
				return it.Key.Wrap(err)
			}))
			if failure != nil {
				yield(item.Stored{}, failure)
				return false
			}
			for _, it := range window {
				if !yield(it, nil) {
					return false
				}
			}
			window, bytes = window[:0], 0
			return true
		}
		for it, err := range items {
			window, bytes = append(window, it), bytes+len(it.Payload)
			if (err != nil || bytes > windowBytes || len(window) == windowItems) && !flush(err) {
				return
			}
		}
		flush(nil)
	}
}
