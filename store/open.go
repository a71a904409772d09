package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/voxeldb/voxeldb/internal/backend"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/parallel"
	"github.com/voxeldb/voxeldb/internal/engine"
	"github.com/voxeldb/voxeldb/internal/engine/history"
	"github.com/voxeldb/voxeldb/internal/engine/residency"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/internal/format/bulk"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv"
	"github.com/voxeldb/voxeldb/schema"
)

// Open opens the world at path, and creates it if it is missing. After a crash
// it recovers every durable commit. A file that it refuses is left untouched.
//
// In a program that imports package store/postgres, the path of a world may be a URL like
// postgres://USER@HOST/DATABASE?world=NAME, here and in every other package.
func Open(path string, opts *Options) (*World, error) {
	return OpenContext(context.Background(), path, opts)
}

// OpenContext is [Open], but stops waiting for a database once ctx is done. For a file, ctx has no effect.
func OpenContext(ctx context.Context, path string, opts *Options) (*World, error) {
	o := arg.OrZero(opts)
	if dburl.Is(path) {
		w, err := backend.OpenWorld(ctx, path, &o)
		if err != nil {
			return nil, err
		}
		return w.(*World), nil
	}
	if path == "" {
		return nil, fmt.Errorf("the world's path is empty: %w", fs.ErrInvalid)
	}
	if err := o.validate(); err != nil {
		return nil, named(path, err)
	}
	access := boltkv.Options{ReadOnly: o.ReadOnly, LockTimeout: o.LockTimeout, Overwrite: o.WAL}
	file, err := boltkv.Open(path, access)
	if errors.Is(err, fs.ErrNotExist) && !o.ReadOnly && !o.MustExist {
		// Someone else may create it first, which is as good.
		if err := create(path, o.Shape); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		file, err = boltkv.Open(path, access)
	}
	if err != nil {
		return nil, named(path, err)
	}
	w, err := open(cmp.Or(o.alias, path), file, o, o.config())
	if err == nil && w.engine.Stats().JournalBytes > 0 {
		// No View should see a commit that a power cut could still take back. But
		// a failing disk must stay readable, and the first write will try again.
		_ = file.SyncOpenedState()
	}
	return w, err
}

func create(path string, shape schema.Shape) error {
	s, err := stage.Begin(path, false)
	if err != nil {
		return err
	}
	defer s.Discard()
	return bulk.Publish(context.Background(), s, bulk.Empty(disk.NewHeader(shape)), nil)
}

// open takes over a store that holds a world, and closes it on failure.
func open(path string, file kv.Store, o Options, c engine.Config) (*World, error) {
	c.Logger = c.Logger.With("world", path)
	e, err := engine.Open(file, c)
	if err != nil {
		return nil, named(path, errors.Join(err, file.Close()))
	}
	db := &database{path: path, engine: e}
	if db.host, _ = file.(kv.Hosted); !e.Disk.Remote() {
		db.file = path
	}
	w := start(db, o, c)
	if !o.ReadOnly && e.Header.Version >= disk.DimensionsVersion {
		w.purging.Go(w.purgeDropped)
	}
	return w, nil
}

// start completes a database whose engine is open, and returns its main dimension.
func start(db *database, o Options, c engine.Config) *World {
	db.readOnly, db.txBytes, db.logger = o.ReadOnly, c.TxBytes, c.Logger
	w := &World{database: db, dimension: newDimension(context.Background(), item.DimensionEntry{Shape: db.engine.Header.Shape}), closesWorld: true}
	db.main = w
	if o.now == nil {
		o.now = time.Now
	}
	db.history = history.NewKeeper(history.Config{Engine: db.engine, CacheBytes: c.CacheBytes, Now: o.now, Logger: c.Logger},
		!o.ReadOnly && db.engine.Header.Version >= disk.HistoryVersion)
	db.opened[item.Main].Store(w.dimension)
	w.setGenerator(o.Generator)
	var source residency.Source = loader{db, c.HeldBytes}
	if db.engine.Disk.Remote() {
		source = remoteLoader{loader{db, c.HeldBytes}}
	}
	// One core is left to the game, but a lone loader would idle through each sync.
	w.residency = residency.New(source, c.HeldBytes, max(2, parallel.Workers()-1))
	return w
}

// named says which world an error is about and, for damage, what to do.
func named(path string, err error) error {
	if err == nil {
		return nil
	}
	return errs.Advise(fmt.Errorf("%s: %w", dburl.Redact(path), err))
}
