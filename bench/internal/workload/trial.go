package workload

import (
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/chunk"
)

// roomy returns options with voxeldb's default cache, or with one that holds
// the untiled world twice over as raw cells, if that is more.
func (s *Suite) roomy(w *terrain.World) contestant.Options {
	return contestant.Options{Shape: w.Shape, CacheBytes: max(256<<20, 2*4*chunk.Volume*int64(len(s.World.Positions)))}
}

// opened calls fn with an open store, which it may close.
func opened(k contestant.Kind, dir string, o contestant.Options, fn func(contestant.Store) error) error {
	st, err := k.Open(dir, o)
	if err != nil {
		return err
	}
	return errors.Join(fn(st), st.Close())
}

// check reopens a store, and compares it with w after the edits.
func (s *Suite) check(k contestant.Kind, dir string, w *terrain.World, edits []terrain.Edit) error {
	return checkWith(s.roomy(w), k, dir, w, edits)
}

func checkWith(o contestant.Options, k contestant.Kind, dir string, w *terrain.World, edits []terrain.Edit) error {
	err := opened(k, dir, o, func(st contestant.Store) error { return w.Check(st, edits) })
	if err != nil {
		return fmt.Errorf("after reopening: %w", err)
	}
	return nil
}

// A use is what a run does with its store. It returns the edits that it committed.
type use func(contestant.Store) ([]terrain.Edit, error)

// trial gives fn a fresh copy of w with an empty cache, and checks what it leaves.
func (s *Suite) trial(k contestant.Kind, w *terrain.World, o contestant.Options, fn use) error {
	return s.inCopy(k, w, func(dir string) error { return s.trialIn(dir, k, w, o, fn) })
}

func (s *Suite) trialIn(dir string, k contestant.Kind, w *terrain.World, o contestant.Options, fn use) error {
	var edits []terrain.Edit
	err := profiled(k.Name, func() error {
		return opened(k, dir, o, func(st contestant.Store) (err error) {
			if err = st.Settle(); err == nil {
				edits, err = fn(st)
			}
			return err
		})
	})
	if err != nil {
		return err
	}
	return s.check(k, dir, w, edits)
}

// cached makes fn start with all of w in the cache.
func cached(w *terrain.World, fn use) use {
	return func(st contestant.Store) ([]terrain.Edit, error) {
		if err := st.Load(w.Positions); err != nil {
			return nil, err
		}
		return fn(st)
	}
}

// cachedTrial is a trial on the untiled world, all of it cached.
func (s *Suite) cachedTrial(k contestant.Kind, fn use) error {
	return s.trial(k, s.World, s.roomy(s.World), cached(s.World, fn))
}
