package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/voxeldb/voxeldb/internal/engine"
	"github.com/voxeldb/voxeldb/internal/format/disk"
)

// OpenMemory returns a new, empty world that touches no disk, for tests and for rounds
// of a game. It has every behaviour of a world in a file but durability: Close discards
// it, and [World.CopyTo] or a backup saves it. What does not fit in [Options.CacheBytes]
// is kept compressed, with no limit.
//
// Its Path is "", and Sync has nothing to do. WAL, SyncInterval and LockTimeout are
// ignored. ReadOnly and MustExist ask for a world that exists, and so are an [fs.ErrNotExist].
func OpenMemory(opts *Options) (*World, error) {
	const name = "memory world"
	o := opts.orZero()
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

// Fork returns a memory world, as from [OpenMemory], that starts as the newest commit of w,
// its template. It takes the same short time whatever the template's size, shares the
// template's decoded chunks, and stores only what it changes. It must be closed.
//
// A fork is a world of its own: neither sees the other's later commits, and neither accepts
// the other's cursors or continues its backups. It takes none of the template's options or
// generators. ReadOnly gives a fork that cannot be changed, and MustExist is ignored.
//
// To a template that goes on changing, a fork is a long View. Once it needs more old data
// than the template's [Options.SnapshotBytes], it gives [ErrSnapshotTooOld] for good. Once
// the template closes, its forks give [ErrClosed]; it does not wait for them.
//
// A fork has all of the template's dimensions. Called on a handle from [World.Dimension],
// Fork returns the same dimension of the fork: Shape and Generator are about that one, and
// closing the result closes the whole fork.
func (w *World) Fork(opts *Options) (*World, error) { return w.fork(opts.orZero(), nil) }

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
