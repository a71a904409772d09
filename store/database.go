package store

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/voxeldb/voxeldb/internal/engine/history"
	"github.com/voxeldb/voxeldb/internal/kv"

	"github.com/voxeldb/voxeldb/internal/engine"
	"github.com/voxeldb/voxeldb/internal/engine/residency"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// A database is what the dimensions of an open world share.
type database struct {
	path string    // names the world in errors; for one in memory it is a description
	file string    // that the world, or else its template, reads; "" if there is none
	host kv.Hosted // takes the place of the file for a world in a database

	inMemory, isFork bool
	unwatchTemplate  atomic.Pointer[func() bool] // keeps a fork from being closed with its template

	readOnly  bool
	txBytes   int64
	logger    *slog.Logger
	engine    *engine.Engine
	residency *residency.Manager
	history   *history.Keeper
	queue     pokeQueue
	viewMemo  atomic.Pointer[viewMemo]

	main   *World
	opened [item.MaxDimensions]atomic.Pointer[dimension] // by number: those that have had a handle

	// dropping is held from the commit that drops a dimension until its handles are
	// closed, and through each commit that purges one.
	dropping sync.Mutex
	purging  sync.WaitGroup // of what was dropped before the world was opened
}

// A dimension is what the handles on one dimension share.
type dimension struct {
	item.DimensionEntry // as it was opened; the name may have changed since
	generator           atomic.Pointer[generator]
	lifetime            context.Context // done once it is dropped, or the world has closed
	end                 context.CancelCauseFunc
}

func newDimension(parent context.Context, e item.DimensionEntry) *dimension {
	d := &dimension{DimensionEntry: e}
	d.lifetime, d.end = context.WithCancelCause(parent)
	return d
}

// openDimension returns the shared state of a dimension, or nil if a later one has
// taken its number.
func (db *database) openDimension(e item.DimensionEntry) *dimension {
	for slot := &db.opened[e.Number]; ; {
		old := slot.Load()
		switch {
		case old != nil && old.Created == e.Created:
			return old
		case old != nil && old.Created > e.Created:
			return nil
		}
		d := newDimension(db.main.dimension.lifetime, e)
		if !slot.CompareAndSwap(old, d) {
			d.end(nil)
		}
	}
}

// closeDimension closes the handles on a dimension that has been dropped, and any
// that are made later by callers who had already found it.
func (db *database) closeDimension(e item.DimensionEntry) {
	if d := db.openDimension(e); d != nil {
		d.end(errDropped)
		d.generator.Store(nil)
	}
	db.residency.ReleaseClosed()
}

func (db *database) newHandle(d *dimension) *World {
	if d.Number == item.Main {
		return db.main
	}
	return &World{database: db, dimension: d, closed: make(chan struct{})}
}

// handleErr returns an ErrClosed if w is a handle that has been closed, or whose
// dimension has been dropped.
func (w *World) handleErr() error {
	if w.closed == nil {
		return nil
	}
	select {
	case <-w.closed:
		return errHandleClosed
	case <-w.dimension.lifetime.Done():
		if errors.Is(context.Cause(w.dimension.lifetime), errDropped) {
			return errDropped
		}
	default:
	}
	return nil
}

// err returns an ErrClosed if w can no longer be used.
func (w *World) err() error { return cmp.Or(w.engine.Err(), w.handleErr()) }

func (w *World) closeHandle() {
	w.closing.Do(func() { close(w.closed) })
	w.residency.ReleaseClosed()
}

func (db *database) close(closeEngine func() error) error {
	// The engine goes first, so that a running Update keeps its tokens and its generator.
	err := closeEngine()
	if unwatch := db.unwatchTemplate.Load(); unwatch != nil {
		(*unwatch)()
	}
	db.history.Stop(false)
	db.main.dimension.end(nil)
	db.residency.Close()
	db.purging.Wait()
	return named(db.path, err)
}
