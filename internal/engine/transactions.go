package engine

import (
	"context"
	"errors"
	"sync"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/latency"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/commit"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
)

// Snapshot returns the newest visible commit. The caller must release it.
func (e *Engine) Snapshot(role cache.Role) snapshot.Snapshot { return e.at(e.log.PinVisible(role)) }

func (e *Engine) at(pin *cache.Pin) snapshot.Snapshot {
	return snapshot.Snapshot{Cache: e.Cache, Source: e.items, Pin: pin}
}

// Release ends a snapshot.
func (e *Engine) Release(s *snapshot.Snapshot) {
	e.Cache.Release(s.Pin)
	if e.hits.Add(s.Hits); s.Misses > 0 {
		e.misses.Add(s.Misses)
	}
}

func (e *Engine) lockWriter(ctx context.Context) error {
	if err := errors.Join(e.Err(), ctx.Err()); err != nil {
		return err
	}
	if e.config.ReadOnly {
		return errs.ErrReadOnly
	}
	select {
	case e.writeLock <- struct{}{}:
		return nil
	case <-e.closing:
		return errs.ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (e *Engine) unlockWriter() { <-e.writeLock }

// A Transaction writes to a draft over a snapshot.
type Transaction func(*snapshot.Snapshot, *draft.Draft) error

// Update runs fn once, on a draft over the last commit, and commits the draft if
// fn returns nil. The write lock is released before the sync, so that
// concurrent Updates share one.
func (e *Engine) Update(ctx context.Context, fn Transaction) error {
	return e.update(ctx, fn, e.takeFailure)
}

// BackgroundUpdate is Update for the world's own work. It leaves any background
// failure to be reported to a user.
func (e *Engine) BackgroundUpdate(ctx context.Context, fn Transaction) error {
	return e.update(ctx, fn, func() error { return nil })
}

func (e *Engine) update(ctx context.Context, fn Transaction, takeFailure func() error) error {
	watch := latency.Start()
	if err := e.lockWriter(ctx); err != nil {
		return err
	}
	group, wrote, err := e.transact(ctx, fn, takeFailure, &watch)
	// Even an Update that failed or wrote nothing has acted on what it read.
	if syncErr := e.log.Commit(group); syncErr != nil {
		return join(err, syncErr)
	}
	if wrote {
		e.meters.commit.Add(watch.Lap())
	}
	return err
}

// join keeps a lone error as it is, so that callers can compare their own.
func join(a, b error) error {
	if a == nil {
		return b
	}
	return errors.Join(a, b)
}

// transact does the part of an Update that needs the write lock, and releases it. It
// leaves watch running from the end of fn.
func (e *Engine) transact(ctx context.Context, fn Transaction, takeFailure func() error, watch *latency.Stopwatch) (_ *commit.Group, wrote bool, _ error) {
	defer e.unlockWriter()
	if err := e.admit(ctx, takeFailure); err != nil {
		return nil, false, err
	}
	e.meters.writerWait.Add(watch.Lap())
	e.takeDraft()
	defer e.putDraft()
	c, err := e.run(fn, watch)
	if err != nil {
		group, readErr := e.log.Append(commit.Commit{})
		if readErr != nil {
			err = errors.Join(err, readErr)
		}
		return group, false, err
	}
	group, err := e.log.Append(c)
	e.writeback.Committed()
	return group, err == nil && len(c.Changes) > 0, err
}

// spareDrafts are shared by the worlds in memory. There may be hundreds of those, and a
// draft keeps the buffers of its last Update.
var spareDrafts = sync.Pool{New: func() any { return new(draft.Draft) }}

func (e *Engine) takeDraft() {
	if e.draft == nil {
		e.draft = spareDrafts.Get().(*draft.Draft)
	}
}

func (e *Engine) putDraft() {
	e.draft.Reset(nil, 0) // so that it keeps no values alive
	if e.config.inMemory {
		spareDrafts.Put(e.draft)
		e.draft = nil
	}
}

// run calls fn on a draft over the last commit, and returns what it changed.
func (e *Engine) run(fn Transaction, watch *latency.Stopwatch) (commit.Commit, error) {
	snap := e.at(e.Cache.PinHead(cache.System))
	defer e.Release(&snap)
	e.draft.Reset(&snap, e.config.TxBytes)
	if err := fn(&snap, e.draft); err != nil {
		return commit.Commit{}, err
	}
	watch.Lap()
	if err := e.template.err(); err != nil {
		return commit.Commit{}, err
	}
	c := e.draft.Finish()
	return c, e.checkHeld(c.Changes)
}

// checkHeld bounds writing to held items as loading them is: they cannot be evicted.
func (e *Engine) checkHeld(changes []cache.Change) error {
	if held := e.Cache.Usage().HeldBytes; held > 0 {
		if growth := e.Cache.HeldGrowth(changes); growth > 0 && held+growth > e.config.HeldBytes {
			return errs.HeldTooMuch(e.config.HeldBytes)
		}
	}
	return nil
}

// admit returns nil once the cache's head may be read and there is room to write.
func (e *Engine) admit(ctx context.Context, takeFailure func() error) error {
	if err := takeFailure(); err != nil {
		if halted := e.log.Halted(); halted != nil && !errors.Is(err, halted) {
			return errors.Join(err, halted)
		}
		return err
	}
	if err := e.log.Ready(); err != nil {
		return err
	}
	err := e.writeback.Admit(ctx)
	if errors.Is(err, errs.ErrBackground) {
		_ = takeFailure() // it is this one
	}
	return err
}
