package workload

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/chunk"
)

const (
	openTime   metric = "open"
	peekTime   metric = "peek"
	commitTime metric = "commit"
	fileSize   metric = "size"

	coldPeeks = 32 // after each opening
)

func (s *Suite) scale() ([]report.Row, error) {
	const smaller = "a tenth of the world"
	copies, err := s.smallerCopies()
	if err != nil {
		return nil, err
	}
	entrants := each(s.kinds(), s.atScale(s.tiled(largeCopies*copies)))
	if s.runs(defaultMode) {
		run := s.atScale(s.tiled(copies))
		entrants = append(entrants, entrant{smaller, func(f figures) error { return run(voxelDB, f) }})
	}
	r, err := s.race(entrants...)
	if err != nil {
		return nil, err
	}
	row := func(m metric, title, method string) report.Row {
		return report.Row{
			Name: "scale/" + string(m), Title: title + " at 10× the world", Method: method,
			Series: r[m], Rivals: []string{smaller}, Target: report.AtMost(1.5),
		}
	}
	return []report.Row{
		row(openTime, "Clean open", fmt.Sprintf("Median time of `Open` for writing, on tiled worlds in the page cache. Their sizes: %s.",
			r.list(fileSize, report.Bytes))),
		row(peekTime, "Cold peek", fmt.Sprintf("Median time of the first %d peeks after `Open`, each in another random chunk.", coldPeeks)),
		row(commitTime, "Commit", "Median time of a commit as in `nearby`, its chunks already cached."),
	}, nil
}

// smallerCopies returns how many tiles the smaller of the two worlds has.
func (s *Suite) smallerCopies() (int, error) {
	dir, err := s.fixture(voxelDB, s.World)
	if err != nil {
		return 0, err
	}
	size, err := sizeOf(dir, "*.db")
	return max(1, int(math.Round(float64(s.ScaleBytes)/largeCopies/size))), err
}

func (s *Suite) atScale(w *terrain.World) func(contestant.Kind, figures) error {
	sc := newScript(w, 60*s.Effort.repeats, nearbyBatch, (*terrain.Places).Cube)
	return func(k contestant.Kind, f figures) error {
		return s.inCopy(k, w, func(dir string) (err error) {
			if f[fileSize], err = sizeOf(dir, "*.db"); err != nil {
				return err
			}
			if err := profiled(k.Name, func() error { return s.coldStarts(k, dir, w, f) }); err != nil {
				return err
			}
			edited := editedColumns(w, sc.edits)
			return s.trialIn(dir, k, edited, s.roomy(w), cached(edited, func(st contestant.Store) ([]terrain.Edit, error) {
				p, err := sc.play(st.Apply, never)
				if err == nil {
					f[commitTime] = median(p.seconds)
				}
				return p.edits, err
			}))
		})
	}
}

func (s *Suite) coldStarts(k contestant.Kind, dir string, w *terrain.World, f figures) error {
	var opens, peeks []float64
	places := terrain.NewPlaces(w)
	runtime.GC()
	for range 4 * s.Effort.repeats {
		var st contestant.Store
		seconds, err := timed(func() (err error) {
			st, err = k.Open(dir, s.roomy(w))
			return err
		})
		if err != nil {
			return err
		}
		opens = append(opens, seconds)
		more, err := timeColdPeeks(st.(contestant.World), w, places)
		if err := errors.Join(err, st.Close()); err != nil {
			return err
		}
		peeks = append(peeks, more...)
	}
	f[openTime], f[peekTime] = median(opens), median(peeks)
	return nil
}

func timeColdPeeks(st contestant.World, w *terrain.World, places *terrain.Places) (samples []float64, err error) {
	for _, p := range places.Apart(coldPeeks) {
		want := w.At(p)
		seconds, err := timed(func() error {
			got, err := st.Peek(p)
			if err == nil && got != want {
				err = errWrongCells
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		samples = append(samples, seconds)
	}
	return samples, nil
}

// editedColumns returns the columns of chunks that edits touch. Loading and
// checking only those costs the same however large the world is.
func editedColumns(w *terrain.World, edits []terrain.Edit) *terrain.World {
	column := func(p chunk.Pos) chunk.Pos { return chunk.Pos{X: p.X, Z: p.Z} }
	edited := map[chunk.Pos]bool{}
	for _, e := range edits {
		edited[column(chunk.Of(e.Pos))] = true
	}
	return w.Part(slices.DeleteFunc(slices.Clone(w.Positions), func(p chunk.Pos) bool { return !edited[column(p)] }))
}
