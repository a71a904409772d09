package workload

import (
	"context"
	"fmt"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
)

// A metric names one of the figures that a run gives.
type metric string

// cost is the metric of a run that gives only one.
const cost metric = "cost"

type figures map[metric]float64

// An entrant is one contestant in one workload.
type entrant struct {
	name string
	run  func(figures) error // records what it measures
}

// results has, for each metric, the entrants that recorded it, in their order.
type results map[metric][]report.Series

// as returns one entrant's series under another name, or none if it did not run.
func (r results) as(name string, m metric, entrant string) []report.Series {
	if s, found := report.Find(r[m], entrant); found {
		return []report.Series{{Name: name, Samples: s.Samples}}
	}
	return nil
}

// list returns each entrant's median, in a form like "voxeldb 12, release 34".
func (r results) list(m metric, u report.Unit) string {
	var parts []string
	for _, s := range r[m] {
		parts = append(parts, s.Name+" "+u.Format(s.Median()))
	}
	return strings.Join(parts, ", ")
}

// race runs every entrant that takes part once in each round, and lets another start each round.
func (s *Suite) race(entrants ...entrant) (results, error) { return s.raceFor(s.Rounds, entrants) }

// longRace is race, for runs that take seconds each.
func (s *Suite) longRace(entrants ...entrant) (results, error) {
	return s.raceFor(min(s.Rounds, s.LongRounds), entrants)
}

func (s *Suite) raceFor(rounds int, entrants []entrant) (results, error) {
	entrants = slices.DeleteFunc(entrants, func(e entrant) bool { return !s.runs(e.name) })
	samples := make([]map[metric][]float64, len(entrants))
	for i := range samples {
		samples[i] = map[metric][]float64{}
	}
	for round := range rounds {
		for turn := range entrants {
			if err := s.ctx.Err(); err != nil {
				return nil, err
			}
			i, f := (round+turn)%len(entrants), figures{}
			if err := entrants[i].run(f); err != nil {
				return nil, fmt.Errorf("%s: %w", entrants[i].name, err)
			}
			for m, v := range f {
				samples[i][m] = append(samples[i][m], v)
			}
		}
	}
	r := results{}
	for i, e := range entrants {
		for m, values := range samples[i] {
			r[m] = append(r[m], report.Series{Name: e.name, Samples: values})
		}
	}
	return r, nil
}

// each returns an entrant for each kind.
func each(kinds []contestant.Kind, run func(contestant.Kind, figures) error) (entrants []entrant) {
	for _, k := range kinds {
		entrants = append(entrants, entrant{k.Name, func(f figures) error { return run(k, f) }})
	}
	return entrants
}

// timed returns the seconds that fn takes.
func timed(fn func() error) (float64, error) {
	start := time.Now()
	err := fn()
	return time.Since(start).Seconds(), err
}

// measure is timed, for work that must not pay for earlier garbage.
func measure(fn func() error) (float64, error) {
	runtime.GC()
	return timed(fn)
}

// profiled labels fn, and the goroutines that it starts, in a CPU profile.
func profiled(name string, fn func() error) (err error) {
	pprof.Do(context.Background(), pprof.Labels("contestant", name), func(context.Context) { err = fn() })
	return err
}

func median(samples []float64) float64 { return report.Quantile(samples, 0.5) }

// once returns the series of a figure that does not vary.
func once(name string, v float64) report.Series {
	return report.Series{Name: name, Samples: []float64{v}}
}
