package workload

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/parallel"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/voxel"
)

// A tour is positions to peek at, and what their cells add up to.
type tour struct {
	positions []voxel.Pos
	sum       uint64
}

func newTour(at func(voxel.Pos) voxel.Cell, positions []voxel.Pos) tour {
	t := tour{positions: positions}
	for _, p := range positions {
		t.sum += uint64(at(p))
	}
	return t
}

var errWrongCells = errors.New("peeks gave the wrong cells")

func (t tour) take(sum contestant.Summer) error {
	got, err := sum(t.positions)
	if err == nil && got != t.sum {
		err = errWrongCells
	}
	return err
}

// A peeker takes a whole tour, and is safe for concurrent use.
type peeker func(tour) error

// A pattern has a tour for each of two cores.
type pattern struct {
	name   metric
	tours  [2]tour
	target report.Target
	about  string
}

func (p pattern) twoCores() metric { return p.name + "-2-cores" }

func (s *Suite) peek() ([]report.Row, error) {
	const allocations metric = "allocations"
	places, n := terrain.NewPlaces(s.World), s.Effort.peeks
	tours := func(draw func(int) []voxel.Pos) [2]tour {
		return [2]tour{newTour(s.World.At, draw(n)), newTour(s.World.At, draw(n))}
	}
	patterns := []pattern{
		{"nearby", tours(places.Walk), report.AtMost(1), fmt.Sprintf("along random walks of %d steps", terrain.WalkSteps)},
		{"random", tours(places.Scattered), report.AtMost(2), "uniform over the world"},
	}
	entrants := each(s.kinds(), func(k contestant.Kind, f figures) error {
		return s.cachedTrial(k, func(st contestant.Store) (_ []terrain.Edit, err error) {
			w := st.(contestant.World)
			if err := s.timePeeks(patterns, f, func(t tour) error { return w.InView(t.take) }); err != nil {
				return nil, err
			}
			f[allocations], err = peekAllocations(w, patterns)
			return nil, err
		})
	})
	r, err := s.race(append(entrants, entrant{bareMap, func(f figures) error {
		m := contestant.NewBareMap(s.World)
		return s.timePeeks(patterns, f, func(t tour) error {
			if m.Sum(t.positions) != t.sum {
				return errWrongCells
			}
			return nil
		})
	}})...)
	if err != nil {
		return nil, err
	}

	var rows []report.Row
	for _, p := range patterns {
		rows = append(rows, report.Row{
			Name: "peek/" + string(p.name), Title: fmt.Sprintf("Cached peek, %s", p.name), Headline: true,
			Series: r[p.name], Rivals: []string{bareMap}, Target: p.target,
			Method: fmt.Sprintf("Time of a peek, over %d in one View, %s. The map looks up an integer key for each.", n, p.about),
		})
	}
	rows = append(rows, report.Row{
		Name: "peek/allocations", Title: "Allocations by cached peeks",
		Series: r[allocations], Unit: report.Count, Target: report.AtMost(0),
		Method: "Heap allocations during all the peeks of both those rows, inside their Views.",
	})
	for _, p := range patterns {
		const oneCore = "one core"
		rows = append(rows, report.Row{
			Name: "peek/" + string(p.twoCores()), Title: fmt.Sprintf("Cached peek, %s, on 2 cores", p.name),
			Series: append(r.as(oneCore, p.name, defaultMode), r[p.twoCores()]...),
			Rivals: []string{oneCore}, Target: report.Faster(1.8),
			Method: "Elapsed time for each peek by two goroutines, each with its own View and positions. " +
				"The map, also on two, shows what the machine allows.",
		})
	}
	return rows, nil
}

func (s *Suite) timePeeks(patterns []pattern, f figures, peek peeker) error {
	runtime.GC()
	for _, p := range patterns {
		var samples [2][]float64 // on one core, and on two
		for range s.Effort.repeats {
			for i := range samples {
				cores := i + 1
				seconds, err := timed(func() error {
					return parallel.On(cores, cores, func(core int) error { return peek(p.tours[core]) })
				})
				if err != nil {
					return err
				}
				samples[i] = append(samples[i], seconds/float64(cores*len(p.tours[0].positions)))
			}
		}
		f[p.name], f[p.twoCores()] = median(samples[0]), median(samples[1])
	}
	return nil
}

// peekAllocations takes the lesser of two counts, as they cover the whole process.
func peekAllocations(w contestant.World, patterns []pattern) (float64, error) {
	var counts [2]float64
	var before, after runtime.MemStats
	for i := range counts {
		for _, p := range patterns {
			err := w.InView(func(sum contestant.Summer) error {
				runtime.ReadMemStats(&before)
				defer runtime.ReadMemStats(&after)
				return p.tours[0].take(sum)
			})
			if err != nil {
				return 0, err
			}
			counts[i] += float64(after.Mallocs - before.Mallocs)
		}
	}
	return slices.Min(counts[:]), nil
}
