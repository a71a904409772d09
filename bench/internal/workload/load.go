package workload

import (
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/bench/internal/adapter"
	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
)

func (s *Suite) load() ([]report.Row, error) {
	r, err := s.race(each(s.kinds(contestant.Peers...), func(k contestant.Kind, f figures) error {
		return s.inCopy(k, s.World, func(dir string) (err error) {
			f[cost], err = s.timeLoad(k, dir, s.World, func(st contestant.Store) error { return s.World.Check(st, nil) })
			return err
		})
	})...)
	if err != nil {
		return nil, err
	}
	anvil, err := s.loadAnvil()
	return []report.Row{{
		Name: "load/sqlite", Title: "Open and load the world", Headline: true,
		Series: r[cost], Rivals: []string{contestant.SQLite.Name}, Target: report.Faster(2),
		Method: "Time to open the compacted files, which are in the page cache, and decode every chunk into the " +
			"contestant's own cache on all cores. Each is told which chunks there are.",
	}, {
		Name: "load/others", Title: "Open and load the world", Headline: true,
		Series: r[cost], Rivals: []string{contestant.LevelDB.Name, contestant.RegionFiles.Name}, Target: report.Faster(1),
		Method: "The same runs, against the faster of the other two peers.",
	}, anvil}, err
}

// timeLoad returns the median time to open and load w. It checks the last load.
func (s *Suite) timeLoad(k contestant.Kind, dir string, w *terrain.World, check func(contestant.Store) error) (float64, error) {
	samples := make([]float64, s.Effort.repeats)
	for i := range samples {
		var st contestant.Store
		err := profiled(k.Name, func() (err error) {
			samples[i], err = measure(func() (err error) {
				if st, err = k.Open(dir, s.roomy(w)); err != nil {
					return err
				}
				return st.Load(w.Positions)
			})
			return err
		})
		if err == nil && i == len(samples)-1 {
			err = check(st)
		}
		if st != nil {
			err = errors.Join(err, st.Close())
		}
		if err != nil {
			return 0, err
		}
	}
	return median(samples), nil
}

func (s *Suite) loadAnvil() (report.Row, error) {
	row := report.Row{
		Name: "load/go-mc", Title: "Open and load a Minecraft world", Headline: true,
		Rivals: []string{goMC}, Target: report.Faster(5),
		Method: "As `load/sqlite`, on an import of the Anvil files. go-mc reads those files and decodes each column's NBT on all " +
			"cores, as far as palettes and packed indexes. That includes biomes and block entities, which voxeldb leaves on disk.",
	}
	if s.Anvil == "" {
		row.Missing = needsAnvil
		return row, nil
	}
	files, err := filesIn(anvilFormat.regions(s.Anvil), anvilFormat.pattern)
	if err != nil {
		return row, err
	}
	var w *terrain.World
	err = s.inImport(voxelDB, anvilFormat, s.Anvil, func(dir string) (err error) {
		w, err = terrain.Load(adapter.WorldFile(dir))
		return err
	})
	if err != nil {
		return row, err
	}
	blocks := w.Blocks()
	entrants := each(s.kinds(), func(k contestant.Kind, f figures) error {
		return s.inImport(k, anvilFormat, s.Anvil, func(dir string) (err error) {
			// Only cells are checked: the model does not know which imported blocks are surface.
			f[cost], err = s.timeLoad(k, dir, w, func(st contestant.Store) error { return w.Check(struct{ terrain.Reader }{st}, nil) })
			return err
		})
	})
	r, err := s.race(append(entrants, entrant{goMC, func(f figures) (err error) {
		f[cost], err = s.timeAnvil(files, blocks)
		return err
	}})...)
	row.Series = r[cost]
	return row, err
}

func (s *Suite) timeAnvil(files []string, blocks int) (_ float64, err error) {
	var columns contestant.Anvil
	samples := make([]float64, s.Effort.repeats)
	for i := range samples {
		samples[i], err = measure(func() (err error) {
			columns, err = contestant.LoadAnvil(files)
			return err
		})
		if err != nil {
			return 0, err
		}
	}
	if got := columns.Blocks(); got != blocks {
		return 0, fmt.Errorf("found %d blocks, and the import has %d; go-mc reads only worlds of 1.18 and later", got, blocks)
	}
	return median(samples), nil
}
