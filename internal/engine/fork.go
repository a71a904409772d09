package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/format/disk"
)

// Fork returns a world in memory that starts as the newest visible commit of e, which it
// pins as a View does. It fails from when that pin does, but must still be closed.
//
// If rewind is not nil, the fork starts as what that makes of the commit.
func (e *Engine) Fork(c Config, rewind Rewind) (fork *Engine, err error) {
	from := &template{engine: e, snap: e.Snapshot(cache.Viewer)}
	header := disk.NewHeader(e.Header.Shape)
	header.Version = e.version()
	if from.base = &from.snap; rewind != nil {
		from.base, err = rewind(&from.snap)
	}
	if err == nil {
		fork, err = openMemory(header, c, from)
	}
	if err != nil {
		e.Release(&from.snap)
		return nil, err
	}
	e.forks.add(fork)
	// If e closes after this, it finds the fork in its set.
	if err := e.Err(); err != nil {
		return nil, join(err, fork.Close())
	}
	return fork, nil
}

// A Rewind returns a snapshot of an earlier commit, which lasts as long as the given one.
type Rewind func(*snapshot.Snapshot) (*snapshot.Snapshot, error)

// A template is the commit that a fork started from.
type template struct {
	engine *Engine
	snap   snapshot.Snapshot
	base   *snapshot.Snapshot // what the fork reads: snap, or an earlier commit that is derived from it
}

// err returns why t can no longer be read. T is nil in a world that is not a fork.
func (t *template) err() error {
	if t == nil {
		return nil
	}
	if err := cmp.Or(t.engine.Err(), t.snap.Pin.Err()); err != nil {
		return fmt.Errorf("its template: %w", err)
	}
	return nil
}

func (t *template) release(fork *Engine) {
	if t != nil {
		t.engine.forks.remove(fork)
		t.engine.Release(&t.snap)
	}
}

// revokeViews gives ErrClosed to the open Views of e, of its forks, and of theirs.
func (e *Engine) revokeViews() {
	e.Cache.RevokeViewers(errs.ErrClosed)
	for _, fork := range e.forks.list() {
		fork.revokeViews()
	}
}

// A forkSet is the open forks of a world.
type forkSet struct {
	mu   sync.Mutex
	open map[*Engine]struct{}
}

func (s *forkSet) add(fork *Engine) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		s.open = map[*Engine]struct{}{}
	}
	s.open[fork] = struct{}{}
}

func (s *forkSet) remove(fork *Engine) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, fork)
}

func (s *forkSet) list() []*Engine {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.open))
}
