package workload

import (
	"fmt"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/parallel"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
)

func (s *Suite) nearby() ([]report.Row, error) {
	r, err := s.raceCommits(newScript(s.World, s.Effort.commits, nearbyBatch, (*terrain.Places).Cube))
	return inBothModes(report.Row{
		Name: "nearby", Title: "Durable batch of 64 nearby edits", Headline: true,
		Series: r[cost], Rivals: peerNames(), Target: report.NoTarget,
		Method: fmt.Sprintf("Mean time of a batch over %v, world cached, `Close` not included. Each batch is 64 different cells "+
			"of an unaligned %d³ cube around a new random point of the surface.", s.Effort.brief, terrain.CubeSize),
	}, report.Faster(1.5)), err
}

func (s *Suite) single() ([]report.Row, error) {
	r, err := s.raceCommits(newScript(s.World, s.Effort.commits, 1, (*terrain.Places).Scattered))
	return inBothModes(report.Row{
		Name: "single", Title: "Durable single edit, one writer", Headline: true,
		Series: r[cost], Rivals: peerNames(), Target: report.NoTarget,
		Method: fmt.Sprintf("Mean time of a commit of one random cell over %v, world cached, `Close` not included.", s.Effort.brief),
	}, report.Faster(1)), err
}

func (s *Suite) raceCommits(sc script) (results, error) {
	entrants := each(s.durableKinds(), func(k contestant.Kind, f figures) error { return s.commitBriefly(k, sc, f) })
	return s.race(append(entrants, s.appendFloor(sc))...)
}

func (s *Suite) commitBriefly(k contestant.Kind, sc script, f figures) error {
	return s.cachedTrial(k, func(st contestant.Store) ([]terrain.Edit, error) {
		p, err := sc.play(st.Apply, after(s.Effort.brief))
		f[cost] = p.perBatch()
		return p.edits, err
	})
}

func (s *Suite) concurrent() ([]report.Row, error) {
	const (
		writers        = 32
		alone   metric = "one writer"
	)
	// No cell is written twice, so the order of the commits does not matter.
	edits := terrain.NewEditor(s.World).Edit(terrain.NewPlaces(s.World).Distinct(2 * s.Effort.commits))
	r, err := s.race(each(s.kinds(voxelDBWithWAL), func(k contestant.Kind, f figures) error {
		if k.Name != Release {
			if err := s.commitBriefly(k, script{edits, 1}, f); err != nil {
				return err
			}
			f[alone] = f[cost]
		}
		return s.cachedTrial(k, func(st contestant.Store) ([]terrain.Edit, error) {
			seconds, err := measure(func() error {
				return parallel.On(writers, len(edits), func(i int) error { return st.Apply(edits[i : i+1]) })
			})
			f[cost] = seconds / float64(len(edits))
			return edits, err
		})
	})...)
	rows := inBothModes(report.Row{
		Name: "concurrent", Title: "Durable single edit, 32 writers",
		Series: r[cost], Rivals: []string{string(alone)}, Target: report.Faster(8),
		Method: fmt.Sprintf("Elapsed time for each of %d commits of one random cell, shared among 32 goroutines, "+
			"against voxeldb in the same mode as in `single`.", len(edits)),
	}, report.Faster(8))
	return r.addToModes(rows, alone), err
}
