// Package engine runs transactions over items on any kv.Store. It connects the
// cache, the commit log and the checkpointer, and knows nothing of voxels or files.
package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/checkpoint"
	"github.com/voxeldb/voxeldb/internal/engine/commit"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/engine/feed"
	"github.com/voxeldb/voxeldb/internal/engine/overlay"
	"github.com/voxeldb/voxeldb/internal/engine/recovery"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/epoch"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// Config has no defaults: every limit must be set.
type Config struct {
	ReadOnly                                                               bool
	SyncInterval                                                           time.Duration
	CacheBytes, JournalBytes, SnapshotBytes, TxBytes, FeedBytes, HeldBytes int64
	// RingBytes is the size of the write-ahead ring, or 0 for none.
	RingBytes int
	Logger    *slog.Logger
	// Accept may refuse a world before anything is done to it.
	Accept func(disk.Header) error

	inMemory bool
}

// An Engine is an open world. It is safe for concurrent use.
type Engine struct {
	Header disk.Header // as it was opened; Format has the present version
	Format *disk.Versioned
	Epochs epoch.List
	Cache  *cache.Cache
	Disk   *disk.Items
	Feed   *feed.Feed

	config     Config
	store      kv.Store
	items      checkpoint.Items // Disk or, in a fork, Disk over the template
	template   *template        // nil unless it is a fork
	forks      forkSet
	journal    journal.Journal
	log        *commit.Log
	writeback  *checkpoint.Writer
	opened     uint64        // the last commit when it was opened
	replayed   bool          // it was opened with commits in its journal
	writeLock  chan struct{} // held by the one running Update, and by Close
	draft      *draft.Draft  // of the running Update
	closing    chan struct{}
	closed     atomic.Bool
	closeOnce  sync.Once
	stop       context.CancelFunc
	background sync.WaitGroup
	unreported atomic.Pointer[error]

	hits, misses atomic.Uint64
	meters       meters
}

// Open recovers the world in store, which the Engine then owns. It writes
// nothing unless the world was not closed.
func Open(store kv.Store, c Config) (*Engine, error) { return open(store, c, nil) }

func open(store kv.Store, c Config, from *template) (*Engine, error) {
	const indexShare = 32
	e := &Engine{
		config: c, store: store, template: from, Disk: disk.New(store, c.CacheBytes/indexShare),
		writeLock: make(chan struct{}, 1), closing: make(chan struct{}),
	}
	recovered, err := e.recover()
	if err != nil {
		return nil, err
	}
	if e.items = e.Disk; from != nil {
		e.items = overlay.New(e.Disk, from.base.Frozen(), e.opened)
	}
	if c.ReadOnly {
		e.Epochs = e.Epochs.UpTo(e.opened)
	} else {
		// No View should see a commit that a power cut could still take back. But a
		// failing disk must stay readable, and the first write will try again.
		_ = e.journal.Settle()
	}
	e.Feed = feed.New(c.FeedBytes, e.opened)
	e.log = commit.New(commit.Config{
		Store: store, Disk: e.items, Cache: e.Cache, Journal: e.journal, Interval: c.SyncInterval,
		JournalBytes: recovered.JournalBytes, Publish: e.Feed.Publish,
	})
	// Below this, a checkpoint would follow nearly every commit.
	const leastDirtyBytes = 256 << 10
	e.writeback = checkpoint.New(checkpoint.Config{
		Cache: e.Cache, Disk: e.items, Log: e.log, Aside: recovered.Aside, Logger: c.Logger,
		DirtyBytes: max(c.CacheBytes, leastDirtyBytes), JournalBytes: c.JournalBytes, SnapshotBytes: c.SnapshotBytes,
	})
	if e.Disk.Remote() {
		e.writeback.Prefetch = e.Disk.Prefetch
	}
	e.replayed = recovered.JournalBytes > 0
	e.start()
	return e, nil
}

func (e *Engine) recover() (recovery.Result, error) {
	var state disk.State
	err := e.store.View(func(r kv.Reader) (err error) {
		if e.Header, err = disk.ReadHeader(r); err != nil {
			return err
		}
		state, err = disk.ReadState(r)
		return err
	})
	if err == nil {
		err = e.openJournal()
	}
	if err == nil && max(state.Checkpoint, state.Index.Commit) > e.opened {
		err = errs.Corrupt("the journal's head, commit %d, is behind what is stored", e.opened)
	}
	if err == nil {
		err = e.config.Accept(e.Header)
	}
	if err != nil {
		return recovery.Result{}, err
	}
	result, err := recovery.Replay(e.journal, e.Disk, state.Checkpoint)
	if err != nil {
		return result, err
	}
	if state.Checkpoint < e.opened {
		e.config.Logger.Info("replayed the journal", "from", state.Checkpoint+1, "to", e.opened)
	}
	for _, k := range result.Damaged {
		e.config.Logger.Error("set aside edits to damaged data", "place", k.String())
	}
	e.Cache = cache.New(e.config.CacheBytes, e.opened)
	e.Cache.Restore(result.Items)
	return result, nil
}

func (e *Engine) openJournal() (err error) {
	var head journal.Head
	e.Format = disk.NewVersioned(e.store, e.Header.Version)
	e.journal, head, err = journal.Open(journal.Config{Store: e.Format, World: e.Header.ID, RingBytes: e.config.RingBytes})
	if e.opened, e.Epochs = head.Commit, head.Epochs; e.config.inMemory {
		e.journal = noJournal{e.Format}
	}
	return err
}

func (e *Engine) start() {
	var ctx context.Context
	if ctx, e.stop = context.WithCancel(context.Background()); e.config.ReadOnly {
		return
	}
	if e.config.inMemory {
		// Work comes due under the write lock, so never while Close waits for it to end.
		e.writeback.Due = func() { e.background.Go(func() { e.writeback.RunOnce(ctx, e.failed) }) }
		return
	}
	e.background.Go(func() { e.writeback.Run(ctx, e.failed) })
	if e.config.SyncInterval > 0 {
		e.background.Go(func() { e.log.Run(ctx, func(err error) { _ = e.failed(err) }) })
	}
	if e.replayed {
		e.writeback.Demand()
	}
}

// failed keeps a background failure for the next caller, and returns it as that
// caller will get it.
func (e *Engine) failed(cause error) error {
	e.config.Logger.Error("background write failed", "error", cause)
	e.meters.failures.add(cause)
	e.haltIfUnknown(cause)
	err := fmt.Errorf("%w: %w", errs.ErrBackground, cause)
	e.unreported.Store(&err)
	return err
}

func (e *Engine) haltIfUnknown(err error) {
	if errs.EndsWriting(err) {
		e.log.Halt(err)
	}
}

func (e *Engine) takeFailure() error {
	if err := e.unreported.Swap(nil); err != nil {
		return *err
	}
	return nil
}

// Err returns ErrClosed once Close has been called and the last Update has ended. A
// fork also fails once its template can no longer be read.
func (e *Engine) Err() error {
	if e.closed.Load() {
		return errs.ErrClosed
	}
	return e.template.err()
}

// Sync returns once every commit so far is durable.
func (e *Engine) Sync() error {
	if err := e.Err(); err != nil {
		return err
	}
	if !e.config.ReadOnly {
		if err := e.settle(); err != nil {
			return err
		}
	}
	return errors.Join(e.log.Flush(), e.takeFailure())
}

// settle saves the commits that Open found only in the kernel's cache, in case it failed to.
func (e *Engine) settle() error {
	if store, ok := e.store.(kv.Settler); ok && e.replayed {
		if err := store.SyncOpenedState(); err != nil {
			return err
		}
	}
	return e.journal.Settle()
}

// AwaitCommits returns once the commits so far are visible, or have failed.
func (e *Engine) AwaitCommits() {
	if e.config.SyncInterval == 0 {
		_ = e.log.Flush() // each commit's Update reports its failure
	}
}

// Checkpoint stores every commit so far in the items that it changed.
func (e *Engine) Checkpoint(ctx context.Context) error {
	if err := e.lockWriter(ctx); err != nil {
		return err
	}
	defer e.unlockWriter()
	err := e.writeback.Checkpoint(ctx)
	e.haltIfUnknown(err)
	return err
}

// StartCheckpoint starts a checkpoint in the background.
func (e *Engine) StartCheckpoint() { e.writeback.Demand() }

// Close waits for the running Update, saves a file and closes the store.
// Later calls wait for the first and return nil.
func (e *Engine) Close() error { return e.close(!e.config.ReadOnly && !e.config.inMemory) }

// Discard is Close for a scratch world: it saves nothing.
func (e *Engine) Discard() error { return e.close(false) }

func (e *Engine) close(save bool) (err error) {
	e.closeOnce.Do(func() {
		close(e.closing)
		e.writeLock <- struct{}{}
		e.closed.Store(true)
		e.revokeViews()
		e.stop()
		e.background.Wait()
		if save {
			err = errors.Join(e.save(), e.takeFailure())
		}
		e.Cache.Close(errs.ErrClosed)
		e.Feed.Close()
		e.template.release(e)
		err = errors.Join(err, e.store.Close())
	})
	return err
}

func (e *Engine) save() error {
	err := e.writeback.Checkpoint(context.Background())
	if err == nil {
		err = e.journal.Finish()
	}
	switch status := e.log.Status(); {
	case err == nil:
		return nil
	case status.Visible > status.Durable:
		return fmt.Errorf("commits %d to %d could not be saved; the last durable commit is %d: %w",
			status.Durable+1, status.Visible, status.Durable, err)
	case e.settle() != nil:
		return fmt.Errorf("the commits that Open recovered could not be saved, so a power cut may lose any that was never acknowledged as durable: %w", err)
	default:
		return fmt.Errorf("every commit up to %d is durable, but the journal could not be emptied: %w", status.Durable, err)
	}
}

// Stats is what an Engine has done and holds.
type Stats struct {
	cache.Usage
	commit.Status
	Hits, Misses, Commits, Checkpoints uint64
}

// Stats returns the present figures.
func (e *Engine) Stats() Stats {
	status := e.log.Status()
	return Stats{e.Cache.Usage(), status, e.hits.Load(), e.misses.Load(), status.Visible - e.opened, e.writeback.Count()}
}
