package workload

import (
	"context"
	"fmt"
	"runtime"
	"runtime/pprof"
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

// race runs every entrant once in each round, and lets another start each round.
func (s *Suite) race(entrants ...entrant) (results, error) {
	samples := make([]map[metric][]float64, len(entrants))
	for i := range samples {
		samples[i] = map[metric][]float64{}
	}
	for round := range s.Rounds {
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

// everyKind returns an entrant for voxeldb and for each peer.
func (s *Suite) everyKind(run func(contestant.Kind, figures) error) (entrants []entrant) {
	for _, k := range s.kinds() {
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
