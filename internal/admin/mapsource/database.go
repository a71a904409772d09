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
	"github.com/voxeldb/voxeldb/internal/backend"
	"github.com/voxeldb/voxeldb/internal/base/lru"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/store"
)

// A database is a world in PostgreSQL. An open reader shows one commit, and its transaction keeps vacuum
// from freeing rows. So it is closed when the last request ends, and replaced if overlapping ones keep it in use.
//
// Opening a reader replays the journal. So the answers to polls are kept for as long as the world stays
// the same, which one statement tells.
type database struct {
	url      string
	requests atomic.Int32

	lock    *semaphore.Weighted // guards the fields below; a request that waits for it can be cancelled
	world   *store.World
	opened  time.Time
	watcher backend.Watcher
	version string                     // of the world just before it was last opened; empty if that is unknown
	changes *lru.Cache[string, []byte] // the answers to mapdata.Changes since then, by request
}

func newDatabase(url string) *database {
	const answerBytes = 1 << 20
	return &database{url: url, lock: semaphore.NewWeighted(1), changes: lru.New[string, []byte](answerBytes)}
}

// maxReaderAge is how far the map may lag behind the writer.
const maxReaderAge = 500 * time.Millisecond

func (d *database) Keep() (release func()) {
	d.requests.Add(1)
	return func() {
		if d.requests.Add(-1) == 0 {
			defer d.lockAnyway()()
			_ = d.closeReader() // It has nothing to lose.
		}
	}
}

func (d *database) Ask(ctx context.Context, name string, request []byte) ([]byte, error) {
	defer d.Keep()()
	if err := d.lock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer d.lock.Release(1)
	if time.Since(d.opened) > maxReaderAge {
		_ = d.closeReader() // as above
	}
	if d.world == nil {
		d.dropStaleAnswers(ctx)
	}
	if name != mapdata.Changes.Name() {
		return d.read(ctx, name, request)
	}
	if answer, found := d.changes.Get(string(request)); found {
		return answer, nil
	}
	answer, err := d.read(ctx, name, request)
	if err == nil {
		const overhead = 128
		d.changes.Put(string(request), answer, int64(overhead+len(request)+cap(answer)))
	}
	return answer, err
}

// dropStaleAnswers keeps the answers only if the world is known to be unchanged. It
// reports no error, as opening the world then either works or has the same one.
func (d *database) dropStaleAnswers(ctx context.Context) {
	var status kv.Status
	var err error
	if d.watcher == nil {
		d.watcher, err = backend.Watch(ctx, d.url)
	}
	if err == nil {
		status, err = d.watcher.Status(ctx)
	}
	if err != nil || status.Version == "" || status.Version != d.version {
		d.changes.Clear()
	}
	d.version = status.Version
}

func (d *database) read(ctx context.Context, name string, request []byte) (_ []byte, err error) {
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
		err = errors.Join(err, d.closeReader())
	}
	return answer, err
}

func (d *database) Close() error {
	defer d.lockAnyway()()
	if d.watcher != nil {
		d.watcher.Close()
		d.watcher = nil
	}
	return d.closeReader()
}

// lockAnyway takes the lock for work that cannot be cancelled.
func (d *database) lockAnyway() (unlock func()) {
	_ = d.lock.Acquire(context.Background(), 1) // It fails only if the context is done.
	return func() { d.lock.Release(1) }
}

func (d *database) closeReader() (err error) {
	if d.world != nil {
		err, d.world = d.world.Close(), nil
	}
	return err
}
