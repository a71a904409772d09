package store

import (
	"cmp"
	"context"
	"sync"

	"github.com/voxeldb/voxeldb/internal/engine"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// A World is an open world or, from [World.Dimension], a handle on one of its
// dimensions. It is safe for concurrent use.
type World struct {
	*database
	dimension *dimension

	closesWorld bool // its Close closes the database, and not only this handle

	closing sync.Once
	closed  chan struct{} // nil in the main dimension, which closes with the database
}

// Path returns the path that the world was opened with, or "" for a memory world or a fork.
func (w *World) Path() string {
	if w.inMemory {
		return ""
	}
	return w.path
}

// Shape returns the shape of the dimension.
func (w *World) Shape() schema.Shape { return w.dimension.Shape }

// Update runs fn once, and commits what it wrote if it returns nil. Otherwise
// it returns fn's error. An Update that returns any error but
// [ErrOutcomeUnknown] has left no trace.
//
// Updates take turns, so fn must not call Update, Poke or Close on the world.
// Concurrent Updates share their syncs.
func (w *World) Update(fn func(*Tx) error) error { return w.UpdateContext(context.Background(), fn) }

// UpdateContext is [World.Update], but gives up if ctx is done before its turn
// comes. Once fn has started, ctx has no effect.
func (w *World) UpdateContext(ctx context.Context, fn func(*Tx) error) error {
	var fnErr error
	var toRegenerate []item.Key
	var onCommit callbacks
	w.history.Admit(ctx)
	err := w.engine.Update(ctx, w.updater(func(tx *Tx) error {
		fnErr = fn(tx)
		toRegenerate, onCommit = tx.toRegenerate(), tx.onCommit
		return fnErr
	}))
	if fnErr != nil {
		return err
	}
	if err == nil && len(toRegenerate) > 0 {
		w.residency.Reload(toRegenerate)
	}
	if err == nil && len(onCommit) > 0 {
		onCommit.run()
	}
	return named(w.path, err)
}

func (w *World) updater(fn func(*Tx) error) engine.Transaction {
	return func(snap *snapshot.Snapshot, d *draft.Draft) error {
		tx := w.begin(snap, d)
		defer tx.end()
		w.queue.clear()
		if err := cmp.Or(w.handleErr(), tx.checkExists()); err != nil {
			return err
		}
		if err := fn(tx); err != nil {
			return err
		}
		if err := tx.readable(); err != nil {
			return err
		}
		return w.history.Finish(d, snap.Pin.Commit()+1)
	}
}

// View runs fn on the newest commit, and returns its error. Whatever is
// committed meanwhile, fn sees that one commit.
func (w *World) View(fn func(*Tx) error) error {
	if err := w.engine.Err(); err != nil {
		return named(w.path, err)
	}
	snap := w.engine.Snapshot(cache.Viewer)
	defer w.engine.Release(&snap)
	// A dimension's handles close before it is purged, so the snapshot has it whole.
	if err := w.handleErr(); err != nil {
		return named(w.path, err)
	}
	tx := w.begin(&snap, nil)
	defer tx.end()
	return fn(tx)
}

// Peek is [Tx.Peek] in a View of its own.
func (w *World) Peek(p voxel.Pos) (cell voxel.Cell, err error) {
	err = w.View(func(tx *Tx) error {
		cell, err = tx.Peek(p)
		return err
	})
	return cell, err
}

// Poke is [Tx.Poke] in an Update of its own. Many pokes are far cheaper in one.
func (w *World) Poke(p voxel.Pos, cell voxel.Cell) error {
	return w.Update(func(tx *Tx) error { return tx.Poke(p, cell) })
}

// Sync returns once every commit so far is on disk. It is needed only with
// [Options.SyncInterval].
func (w *World) Sync() error {
	if err := w.handleErr(); err != nil {
		return named(w.path, err)
	}
	return named(w.path, w.engine.Sync())
}

// Close waits for the running Update, saves everything and releases the file.
// Tokens are released, and open Views get [ErrClosed]. If commits cannot be
// saved, the error names the last one that is. Closing again does nothing.
// A memory world or a fork is discarded.
//
// On a handle from [World.Dimension], it only closes that handle, with the tokens and
// subscriptions that were made through it. The dimension and the world stay open.
func (w *World) Close() error {
	if !w.closesWorld {
		w.closeHandle()
		return nil
	}
	w.history.Stop(!w.inMemory)
	return w.close(w.engine.Close)
}
