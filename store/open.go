package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/voxeldb/voxeldb/internal/bulk"
	"github.com/voxeldb/voxeldb/internal/disk"
	"github.com/voxeldb/voxeldb/internal/engine"
	"github.com/voxeldb/voxeldb/internal/journal"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv"
	"github.com/voxeldb/voxeldb/internal/stage"
	"github.com/voxeldb/voxeldb/schema"
)

// Open opens the world at path, and creates it if it is missing. After a crash
// it recovers every durable commit. A file that it refuses is left untouched.
func Open(path string, opts *Options) (*World, error) {
	var o Options
	if opts != nil {
		o = *opts
	}
	if path == "" {
		return nil, fmt.Errorf("the world's path is empty: %w", fs.ErrInvalid)
	}
	if err := o.validate(); err != nil {
		return nil, named(path, err)
	}
	access := boltkv.Options{ReadOnly: o.ReadOnly, LockTimeout: o.LockTimeout}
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
	return open(path, file, o.config())
}

func create(path string, shape schema.Shape) error {
	s, err := stage.Begin(path, false)
	if err != nil {
		return err
	}
	defer discard(s)
	return publish(context.Background(), s, path, bulk.Empty(disk.NewHeader(shape)), nil)
}

// open takes over a store that holds a world, and closes it on failure.
func open(path string, file kv.Store, c engine.Config) (*World, error) {
	w := &World{path: path}
	c.Logger = c.Logger.With("world", path)
	c.Publish = func(uint64, journal.Record) {}
	var err error
	if w.engine, err = engine.Open(file, c); err != nil {
		return nil, named(path, errors.Join(err, file.Close()))
	}
	w.shape = w.engine.Header.Shape
	return w, nil
}

// named says which world an error is about.
func named(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", path, err)
}
