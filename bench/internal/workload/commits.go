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
	return []report.Row{{
		Name: "nearby", Title: "Durable batch of 64 nearby edits", Headline: true,
		Series: r[cost], Rivals: PeerNames(), Target: report.Faster(1.5),
		Method: fmt.Sprintf("Mean time of a batch over %v, world cached, `Close` not included. Each batch is 64 different cells "+
			"of an unaligned %d³ cube around a new random point of the surface.", s.Effort.brief, terrain.CubeSize),
	}}, err
}

func (s *Suite) single() ([]report.Row, error) {
	r, err := s.raceCommits(newScript(s.World, s.Effort.commits, 1, (*terrain.Places).Scattered))
	return []report.Row{{
		Name: "single", Title: "Durable single edit, one writer", Headline: true,
		Series: r[cost], Rivals: PeerNames(), Target: report.Faster(0.6),
		Method: fmt.Sprintf("Mean time of a commit of one random cell over %v, world cached, `Close` not included.", s.Effort.brief),
	}}, err
}

func (s *Suite) raceCommits(sc script) (results, error) {
	entrants := s.everyKind(func(k contestant.Kind, f figures) error { return s.commitBriefly(k, sc, f) })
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
	const writers, alone = 32, "one writer"
	// No cell is written twice, so the order of the commits does not matter.
	edits := terrain.NewEditor(s.World).Edit(terrain.NewPlaces(s.World).Distinct(2 * s.Effort.commits))
	r, err := s.race(entrant{contestant.VoxelDB.Name, func(f figures) error {
		return s.cachedTrial(contestant.VoxelDB, func(st contestant.Store) ([]terrain.Edit, error) {
			seconds, err := measure(func() error {
				return parallel.On(writers, len(edits), func(i int) error { return st.Apply(edits[i : i+1]) })
			})
			f[cost] = seconds / float64(len(edits))
			return edits, err
		})
	}}, entrant{alone, func(f figures) error { return s.commitBriefly(contestant.VoxelDB, script{edits, 1}, f) }})
	return []report.Row{{
		Name: "concurrent", Title: "Durable single edit, 32 writers",
		Series: r[cost], Rivals: []string{alone}, Target: report.Faster(8),
		Method: fmt.Sprintf("Elapsed time for each of %d commits of one random cell, shared among 32 goroutines, "+
			"against voxeldb as in `single`.", len(edits)),
	}}, err
}
