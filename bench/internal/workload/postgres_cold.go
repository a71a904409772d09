package workload

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

const (
	openStep metric = "open"
	holdStep metric = "hold"
)

// heldBox returns a cube of chunks that starts some chunks from the origin along x and z.
func (s *Suite) heldBox(offset int) voxel.Box {
	n := s.Effort.heldWidth
	return chunk.Pos{X: offset, Z: offset}.Box().Union(chunk.Pos{X: offset + n - 1, Y: n - 1, Z: offset + n - 1}.Box())
}

func (s *Suite) postgresCold() ([]report.Row, error) {
	n := s.Effort.heldWidth
	width := max(n, int(math.Sqrt(float64(largeCopies*len(s.World.Positions)/n))))
	large, small := s.World.Solid(width, n), s.World.Solid(n, n)
	inLarge, err := s.arrivals(s.postgresKinds(), large, s.heldBox((width-n)/2), nil)
	if err != nil {
		return nil, err
	}
	ours := slices.DeleteFunc(s.postgresKinds(), func(k contestant.Kind) bool { return k.Name != defaultMode })
	inSmall, err := s.arrivals(ours, small, s.heldBox(0), nil)
	rowsOf := func(step metric, title string, most float64, method string) []report.Row {
		name := "postgres/cold/" + string(step)
		rows := []report.Row{{
			Name: name, Title: title + ", in round trips", Unit: report.Count, Target: report.AtMost(most), Method: method,
			Series: append(inLarge[step], inSmall.as(fmt.Sprintf("in a world of %d chunks", len(small.Positions)), step, defaultMode)...),
		}}
		for _, via := range []route{direct, delayed} {
			rows = append(rows, report.Row{
				Name: name + via.suffix, Title: title + via.title, Series: inLarge[step+metric(via.suffix)], Target: report.NoTarget,
				Method: "The time of that.",
			})
		}
		return rows
	}
	return slices.Concat(
		rowsOf(openStep, "Opening a closed world", 8, fmt.Sprintf("Opening it for writing, from a URL, so a new connection is included. "+
			"It has %d chunks: the world's, repeated to fill a box %d high. The peer takes no lease, and reads nothing.", len(large.Positions), n)),
		rowsOf(holdStep, fmt.Sprintf("`HoldBox` of %d cold chunks", len(small.Positions)), 12, "In the middle of that world, just after opening it, until "+
			"all are decoded. They are all stored, and in the server's memory. voxeldb also loads heights and looks for components. The peer makes one query."),
	), err
}

// arrivals stores w once for each kind, and has them take turns to open it and hold a box.
// Stored has the entrants whose copies exist already.
func (s *Suite) arrivals(kinds []contestant.Kind, w *terrain.World, box voxel.Box, stored []entrant) (r results, err error) {
	if len(kinds) == 0 {
		return s.race(stored...)
	}
	k := kinds[0]
	err = s.inDatabase(k, w, func(url string) (err error) {
		r, err = s.arrivals(kinds[1:], w, box, append(stored, entrant{k.Name, func(f figures) error {
			return errors.Join(s.arrive(k, url, direct, w, box, f), s.arrive(k, url, delayed, w, box, f))
		}}))
		return err
	})
	return r, err
}

// arrive records the time of each step by a route, and its round trips if they are counted.
func (s *Suite) arrive(k contestant.Kind, url string, via route, w *terrain.World, box voxel.Box, f figures) error {
	return via.reach(url, func(l link) error {
		step := func(name metric, fn func() error) error {
			trips, err := l.count(func() (err error) {
				f[name+metric(via.suffix)], err = measure(fn)
				return err
			})
			if via.proxied {
				f[name] = trips
			}
			return err
		}
		var st contestant.Store
		err := step(openStep, func() (err error) {
			st, err = k.Open(l.url, s.roomy(w))
			return err
		})
		if err != nil {
			return err
		}
		if err = step(holdStep, func() error { return st.(contestant.Holder).Hold(box) }); err == nil {
			err = w.Part(terrain.ChunksIn(box)).Check(st, nil)
		}
		return errors.Join(err, st.Close())
	})
}
