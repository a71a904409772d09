package workload

import (
	"fmt"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/chunk"
)

// largeCopies is how many times the world is tiled where a larger one is needed.
const largeCopies = 10

// oversized returns the tiled world, and options with a cache of 7/8 of a byte for
// each cell of one tile. That is what real terrain took in the first release's cache.
// It is fixed so that a change to voxeldb does not change the peers' budget.
func (s *Suite) oversized() (*terrain.World, contestant.Options) {
	w := s.tiled(largeCopies)
	return w, contestant.Options{Shape: w.Shape, CacheBytes: int64(len(s.World.Positions)) * chunk.Volume * 7 / 8}
}

func (s *Suite) thrash() ([]report.Row, error) {
	w, o := s.oversized()
	sc := newScript(w, s.Effort.sustainedBatches, scatteredBatch, (*terrain.Places).Scattered)
	r, err := s.longRace(each(s.durableKinds(), func(k contestant.Kind, f figures) error { return s.trial(k, w, o, s.sustain(sc, f)) })...)
	return inBothModes(report.Row{
		Name: "thrash", Title: "1000 random edits, world larger than the cache", Headline: true,
		Series: r[cost], Rivals: peerNames(), Target: report.Faster(3),
		Method: fmt.Sprintf("Mean time of a durable batch, `Close` included, on ten copies of the world side by side. Every cache starts empty and "+
			"has %s, about what one copy takes in the release's cache. %s", report.Bytes.Format(float64(o.CacheBytes)), s.describeSustained(r)),
	}, report.Faster(3)), err
}
