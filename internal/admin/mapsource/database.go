package mapsource

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	"github.com/voxeldb/voxeldb/store"
)

// A database is a world in PostgreSQL. An open reader shows one commit, and its transaction keeps vacuum
// from freeing rows. So it is closed when the last request ends, and replaced if overlapping ones keep it in use.
type database struct {
	url      string
	requests atomic.Int32

	lock   *semaphore.Weighted // guards the fields below; a request that waits for it can be cancelled
	world  *store.World
	opened time.Time
}

// maxReaderAge is how far the map may lag behind the writer.
const maxReaderAge = 500 * time.Millisecond

func (d *database) Keep() (release func()) {
	d.requests.Add(1)
	return func() {
		if d.requests.Add(-1) == 0 {
			_ = d.Close() // A reader has nothing to lose.
		}
	}
}

func (d *database) Ask(ctx context.Context, name string, request []byte) (_ []byte, err error) {
	defer d.Keep()()
	if err := d.lock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer d.lock.Release(1)
	if time.Since(d.opened) > maxReaderAge {
		_ = d.close() // as above
	}
	if d.world == nil {
		if d.world, err = store.OpenContext(ctx, d.url, new(access.ReadOptions())); err != nil {
			if !errors.Is(err, store.ErrCorrupt) {
				err = fmt.Errorf("%w: %w", mapdata.ErrGone, err)
			}
			return nil, err
		}
		d.opened = time.Now()
	}
	answer, err := mapdata.Open{World: d.world}.Ask(ctx, name, request)
	if errors.Is(err, store.ErrSnapshotTooOld) { // Its connection was lost.
		err = errors.Join(err, d.close())
	}
	return answer, err
}

func (d *database) Close() error {
	_ = d.lock.Acquire(context.Background(), 1) // It fails only if the context is done.
	defer d.lock.Release(1)
	return d.close()
}

func (d *database) close() (err error) {
	if d.world != nil {
		err, d.world = d.world.Close(), nil
	}
	return err
}
