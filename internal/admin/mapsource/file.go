package mapsource

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	"github.com/voxeldb/voxeldb/internal/admin/remote"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/store"
)

// A file is a world at a path. Each query reads the file if it is free, and otherwise asks the game that has it.
//
// The file is closed between queries, but the world that was opened on it is kept for as long as the file
// stays the same. So its cache stays warm, and the journal that a crash left is replayed once.
type file struct {
	path  string
	grace grace

	lock    *semaphore.Weighted // guards the fields below; a request that waits for it can be cancelled
	pacer   pacer
	store   *briefStore
	world   *store.World
	openErr error // instead of world
}

func (*file) Keep() (release func()) { return func() {} }

func (f *file) Ask(ctx context.Context, name string, request []byte) (answer []byte, err error) {
	const attempts = 3 // A game may start or stop during one.
	for failed := 0; failed < attempts; {
		if answer, err = f.read(ctx, name, request); errors.Is(err, store.ErrLocked) {
			answer, err = f.askServer(ctx, name, request)
		}
		switch {
		case errors.Is(err, remote.ErrUnreachable):
			if !f.grace.wait(ctx) {
				failed++
			}
		case errors.Is(err, errChanged) || errors.Is(err, store.ErrClosed):
			failed++
		default:
			if ctx.Err() == nil { // An abandoned query has learnt nothing about the game.
				f.grace.reset()
			}
			return answer, err
		}
	}
	return nil, fmt.Errorf("%w: %w", mapdata.ErrGone, err)
}

func (f *file) askServer(ctx context.Context, name string, request []byte) ([]byte, error) {
	const patience = mapdata.Timeout + 5*time.Second // A game that is running has answered by then.
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	server, err := remote.MapServer(limited, f.path)
	if err != nil {
		return nil, err
	}
	answer, err := server.Ask(limited, name, request)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = fmt.Errorf("%w: the server of %s has not answered for %v", mapdata.ErrGone, f.path, patience)
	}
	return answer, err
}

func (f *file) read(ctx context.Context, name string, request []byte) ([]byte, error) {
	if err := f.lock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer f.lock.Release(1)
	if f.store == nil {
		f.store = &briefStore{path: f.path, pacer: &f.pacer}
	}
	answer, err := f.answer(ctx, name, request)
	if lost := f.store.release(); lost != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", f.path, lost), f.forget())
	}
	return answer, err
}

func (f *file) answer(ctx context.Context, name string, request []byte) ([]byte, error) {
	if err := f.store.hold(); err != nil {
		return nil, err
	}
	if f.world == nil && f.openErr == nil {
		var w bridge.World
		w, f.openErr = bridge.OpenOn(f.store, f.path, new(access.ReadOptions()))
		if f.openErr == nil {
			f.world = w.(*store.World)
		}
	}
	if f.openErr != nil {
		return nil, f.openErr
	}
	return mapdata.Open{World: f.world}.Ask(ctx, name, request)
}

// forget drops what was read from the file.
func (f *file) forget() (err error) {
	if f.world != nil {
		err = f.world.Close()
	}
	f.store, f.world, f.openErr = nil, nil, nil
	return err
}

func (f *file) Close() error {
	_ = f.lock.Acquire(context.Background(), 1) // It fails only if the context is done.
	defer f.lock.Release(1)
	return f.forget()
}
