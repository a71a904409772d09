package workload

import (
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
)

// largeCopies is how many times the world is tiled where a larger one is needed.
const largeCopies = 10

// oversized returns the tiled world, and options with a cache that in voxeldb
// holds just one of its copies.
func (s *Suite) oversized() (*terrain.World, contestant.Options, error) {
	w := s.tiled(largeCopies)
	o := contestant.Options{Shape: w.Shape}
	err := s.cachedTrial(contestant.VoxelDB, func(st contestant.Store) ([]terrain.Edit, error) {
		o.CacheBytes = st.(contestant.World).Stats().CacheBytes
		return nil, nil
	})
	return w, o, err
}

func (s *Suite) thrash() ([]report.Row, error) {
	w, o, err := s.oversized()
	if err != nil {
		return nil, err
	}
	sc := newScript(w, s.Effort.sustainedBatches/10+1, scatteredBatch, (*terrain.Places).Scattered)
	r, err := s.race(s.everyKind(func(k contestant.Kind, f figures) error {
		return s.trial(k, w, o, func(st contestant.Store) ([]terrain.Edit, error) {
			p, err := sc.play(st.Apply, after(s.Effort.long))
			err = errors.Join(err, st.Close())
			f[cost] = p.perBatch()
			return p.edits, err
		})
	})...)
	return []report.Row{{
		Name: "thrash", Title: "1000 random edits, world 10× the cache", Headline: true,
		Series: r[cost], Rivals: PeerNames(), Target: report.Faster(0.5),
		Method: fmt.Sprintf("Mean time of a durable batch over %v, `Close` included, on the world tiled ten times. Every cache "+
			"starts empty and has %s, which is what one tile takes in voxeldb's.", s.Effort.long, report.Bytes.Format(float64(o.CacheBytes))),
	}}, err
}
