package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/engine"
	"github.com/voxeldb/voxeldb/internal/format/disk"
)

// OpenMemory returns a new, empty world that touches no disk, for tests and for rounds
// of a game. It behaves like a world in a file, except that Close discards it. Use
// [World.CopyTo] or a backup to save it. Data that does not fit in [Options.CacheBytes]
// is kept in memory, compressed, with no limit.
//
// Its Path is "", and Sync does nothing. WAL, SyncInterval and LockTimeout are ignored.
// ReadOnly and MustExist fail with [fs.ErrNotExist], since the world is always new.
func OpenMemory(opts *Options) (*World, error) {
	const name = "memory world"
	o := arg.OrZero(opts)
	if err := o.validate(); err != nil {
		return nil, named(name, err)
	}
	if o.ReadOnly || o.MustExist {
		return nil, named(name, fmt.Errorf("%w: it is always new, so it cannot be opened with ReadOnly or MustExist", fs.ErrNotExist))
	}
	c := o.config()
	c.Logger = c.Logger.With("world", name)
	e, err := engine.OpenMemory(disk.NewHeader(o.Shape), c)
	if err != nil {
		return nil, named(name, err)
	}
	return start(&database{path: name, inMemory: true, engine: e}, o, c), nil
}

// Fork returns a world in memory that starts as a copy of the newest commit of w, which is
// called its template. Forking is quick whatever the template's size, because the fork
// stores only what it changes. A fork must be closed, and the template must stay open
// until then: once the template closes, its forks return [ErrClosed].
//
// The fork has the template's dimensions and history, but none of its options or generators,
// so pass those again. ReadOnly gives a fork that cannot be changed, and MustExist is ignored.
//
// A fork is a separate world. Neither it nor the template sees the other's later commits,
// accepts the other's cursors or continues the other's backups.
//
// If the template goes on changing, it keeps the old data for the fork, as for a long View.
// Once that exceeds the template's [Options.SnapshotBytes], the fork fails permanently
// with [ErrSnapshotTooOld].
//
// If w is a handle from [World.Dimension], Fork returns the same dimension of the fork. The
// options Shape and Generator then apply to that dimension, and closing it closes the whole fork.
func (w *World) Fork(opts *Options) (*World, error) { return w.fork(arg.OrZero(opts), nil) }

func (w *World) fork(o Options, rewind engine.Rewind) (*World, error) {
	if err := errors.Join(w.err(), o.validate(), checkShape(o.Shape, w.Shape())); err != nil {
		return nil, named(w.path, err)
	}
	generator := o.Generator
	o.Shape, o.Generator = w.main.Shape(), nil
	db := &database{path: w.path, file: w.file, host: w.host, inMemory: true, isFork: true}
	if o.alias != "" {
		db.path = o.alias
	} else if !w.isFork {
		db.path = "fork of " + w.path
	}
	c := o.config()
	c.Logger = c.Logger.With("world", db.path)
	var err error
	if db.engine, err = w.engine.Fork(c, rewind); err != nil {
		return nil, named(w.path, err)
	}
	fork := start(db, o, c)
	// The fork already fails by then. Closing it ends its tokens and subscriptions.
	stop := context.AfterFunc(w.main.dimension.lifetime, func() { _ = db.main.Close() })
	db.unwatchTemplate.Store(&stop)
	if w != w.main {
		if fork, err = db.sameDimension(w.dimension); err != nil {
			return nil, errors.Join(err, db.main.Close())
		}
	}
	fork.setGenerator(generator)
	return fork, nil
}

// sameDimension returns a handle that closes a new fork, on a dimension of its template.
func (db *database) sameDimension(d *dimension) (*World, error) {
	table, err := db.main.dimensionTable()
	if err != nil {
		return nil, err
	}
	now, found := table.Numbered(d.Number)
	if !found || now.Dropped || now.Created != d.Created {
		return nil, named(db.path, errDropped)
	}
	handle := db.newHandle(db.openDimension(now))
	handle.closesWorld = true
	return handle, nil
}
