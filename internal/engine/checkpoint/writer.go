package checkpoint

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/latency"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/commit"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// Items are where checkpoints store items: a [disk.Items], which documents the methods,
// or the overlay of a fork.
type Items interface {
	snapshot.Source
	State() (disk.State, error)
	Write(items []item.Stored, budget int) (int, error)
	Advance(checkpoint, horizon uint64, also kv.Batch) error
	DropTombstones(limit uint64) error
}

// Config is what a [Writer] works with.
type Config struct {
	Cache *cache.Cache
	Disk  Items
	Log   *commit.Log

	// Writers wait at these limits. A checkpoint starts at half of either.
	DirtyBytes, JournalBytes int64
	// SnapshotBytes is the budget of each Viewer pin.
	SnapshotBytes int64
	// Aside is stored along with the first checkpoint.
	Aside  journal.Aside
	Logger *slog.Logger
	// Prefetch is set if each read and write of Disk costs a round trip.
	Prefetch func([]item.Key)
	// Due, if set, stands in for [Writer.Run]. It is called when work comes due, and must
	// start [Writer.RunOnce] in a goroutine.
	Due func()
}

const (
	// maxAge bounds the journal of a quiet world, and so the time to reopen it.
	maxAge     = time.Minute
	retryDelay = time.Second
)

// A Writer writes dirty items back. It is safe for concurrent use.
type Writer struct {
	Config
	running  sync.Mutex // held through a checkpoint
	once     sync.Mutex // held through RunOnce
	wake     chan struct{}
	demanded atomic.Bool // checkpoint now, even after a failure
	waiting  atomic.Bool // an Update is waiting for room
	progress broadcast

	Durations latency.Histogram // of the checkpoints that finished
}

// New returns a Writer.
func New(c Config) *Writer { return &Writer{Config: c, wake: make(chan struct{}, 1)} }

// Count returns the number of checkpoints so far.
func (w *Writer) Count() uint64 { return w.Durations.Summary().Count }

// over reports whether either limit, divided by n, is exceeded.
func (w *Writer) over(n int64) bool {
	// What a small dirty item replaced may be large, and is kept for the last durable
	// commit and for a running checkpoint.
	usage := w.Cache.Usage()
	return max(usage.DirtyBytes, usage.SystemBytes) > w.DirtyBytes/n || w.Log.Status().JournalBytes > w.JournalBytes/n
}

func (w *Writer) signal() {
	select {
	case w.wake <- struct{}{}:
		if w.Due != nil {
			w.Due()
		}
	default:
	}
}

// Committed starts whatever work a commit has made due.
func (w *Writer) Committed() {
	if w.over(2) || w.Cache.NeedsTrimming(w.SnapshotBytes) {
		w.signal()
	}
}

// Demand starts a checkpoint in the background.
func (w *Writer) Demand() {
	w.demanded.Store(true)
	w.signal()
}

// Admit returns once there is room for another commit, or with the error of
// the checkpoint that should have made room. The caller holds the write lock.
func (w *Writer) Admit(ctx context.Context) error {
	if !w.over(1) {
		return nil
	}
	w.waiting.Store(true)
	defer w.waiting.Store(false)
	for w.over(1) {
		next := w.progress.next()
		if !w.over(1) {
			break
		}
		w.Demand()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-next.done:
			if next.err != nil {
				return next.err
			}
		}
		// A commit that failed meanwhile is dirty until it is rolled back.
		if err := w.Log.Ready(); err != nil {
			return err
		}
	}
	return nil
}

// Checkpoint stores every commit so far, and empties the journal of them.
func (w *Writer) Checkpoint(ctx context.Context) error { return w.run(ctx, true) }

func (w *Writer) run(ctx context.Context, urgent bool) error {
	w.running.Lock()
	defer w.running.Unlock()
	if err := w.Log.Flush(); err != nil {
		return err
	}
	watch := latency.Start()
	done, err := w.checkpoint(ctx, urgent)
	if done {
		w.Durations.Add(watch.Lap())
	}
	if err == nil {
		err = w.Cache.TrimViews(w.SnapshotBytes)
	}
	return err
}

// Run does the work that comes due, until ctx is done. It passes failures
// through report, and gives the result to any writer that is waiting.
func (w *Writer) Run(ctx context.Context, report func(error) error) {
	timer := time.NewTimer(maxAge)
	defer timer.Stop()
	for failing := false; ; {
		due := false
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
			due = true
		case <-w.wake:
		}
		tried, err := w.work(ctx, due, failing)
		if !tried {
			continue
		}
		if ctx.Err() != nil {
			return
		}
		timer.Reset(maxAge)
		if failing = err != nil; failing {
			err = report(err)
			timer.Reset(retryDelay)
		}
		if errs.EndsWriting(err) {
			timer.Stop() // no write can succeed any more
		}
		w.progress.announce(err)
	}
}

// RunOnce is one round of [Writer.Run], for one call of [Config.Due]. Nothing is then
// checkpointed for its age, and a failure is retried only after the next commit.
func (w *Writer) RunOnce(ctx context.Context, report func(error) error) {
	w.once.Lock()
	defer w.once.Unlock()
	<-w.wake // taken only now, so that at most one more call waits for this one
	_, err := w.work(ctx, false, false)
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		err = report(err)
	}
	w.progress.announce(err)
}

// work trims Views, and then checkpoints if one is due or demanded or, unless the last
// one failed, if a limit is near. It reports whether it checkpointed or failed.
func (w *Writer) work(ctx context.Context, due, failing bool) (tried bool, err error) {
	err = w.Cache.TrimViews(w.SnapshotBytes)
	due = w.demanded.Swap(false) || due
	if err == nil && !due && (failing || !w.over(2)) {
		return false, nil
	}
	if err == nil {
		err = w.run(ctx, false)
	}
	return true, err
}

// A broadcast wakes everyone who waits for the next event.
type broadcast struct {
	mu      sync.Mutex
	pending *event
}

type event struct {
	done chan struct{}
	err  error
}

func (b *broadcast) next() *event {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.pending == nil {
		b.pending = &event{done: make(chan struct{})}
	}
	return b.pending
}

func (b *broadcast) announce(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.pending != nil {
		b.pending.err = err
		close(b.pending.done)
		b.pending = nil
	}
}
