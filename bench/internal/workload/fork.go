package workload

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/voxeldb/voxeldb/bench/internal/adapter"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// forkEdits is how many cells each fork changes.
const forkEdits = 500

func (s *Suite) fork() (rows []report.Row, err error) {
	add := func(row report.Row, rowErr error) { rows, err = append(rows, row), errors.Join(err, rowErr) }
	add(s.forkTime("fork/time", "the world", s.World))
	add(s.forkTime("fork/time-small", "one column", s.World.Part(s.World.Columns()[0])))
	add(s.forkTime("fork/time-large", "10× the world", s.tiled(largeCopies)))
	add(s.idleFork())
	add(s.busyForks("fork/heap", "in groups of 50 at the surface", inGroups))
	add(s.busyForks("fork/heap-scattered", "anywhere in the world", (*terrain.Places).Scattered))
	return rows, err
}

func inGroups(places *terrain.Places, n int) (positions []voxel.Pos) {
	for len(positions) < n {
		positions = append(positions, places.Cube(min(50, n-len(positions)))...)
	}
	return positions
}

// withTemplate runs measure in each round, on w freshly opened read-only.
func (s *Suite) withTemplate(w *terrain.World, measure func(*store.World, figures) error) (results, error) {
	return s.race(entrant{defaultMode, func(f figures) error {
		dir, err := s.fixture(voxelDB, w)
		if err != nil {
			return err
		}
		template, err := store.Open(adapter.WorldFile(dir), &store.Options{ReadOnly: true})
		if err != nil {
			return err
		}
		return errors.Join(measure(template, f), template.Close())
	}})
}

// forks are open forks of one template.
type forks []*store.World

func (all *forks) add(template *store.World) error {
	fork, err := template.Fork(nil)
	if err == nil {
		*all = append(*all, fork)
	}
	return err
}

func (all *forks) grow(template *store.World, to int) (err error) {
	for len(*all) < to && err == nil {
		err = all.add(template)
	}
	return err
}

func (all *forks) close() (err error) {
	for _, fork := range *all {
		err = errors.Join(err, fork.Close())
	}
	return err
}

func (s *Suite) forkTime(name, of string, w *terrain.World) (report.Row, error) {
	const copying = "CopyTo and Open"
	r, err := s.withTemplate(w, func(template *store.World, f figures) error {
		var all forks
		seconds, err := measure(func() error { return all.grow(template, s.Effort.forks) })
		if err := errors.Join(err, all.close()); err != nil {
			return err
		}
		f[cost] = seconds / float64(len(all))
		return s.inScratch(func(dir string) (err error) {
			var copied *store.World
			f[copying], err = measure(func() (err error) {
				path := filepath.Join(dir, "copy.db")
				if _, err = template.CopyTo(s.ctx, path, nil); err == nil {
					copied, err = store.Open(path, nil)
				}
				return err
			})
			if err != nil {
				return err
			}
			return copied.Close()
		})
	})
	return report.Row{
		Name: name, Title: "Fork of " + of, Series: append(r[cost], r.as(copying, copying, defaultMode)...),
		Rivals: []string{copying}, Target: report.Faster(20),
		Method: fmt.Sprintf("Mean time of %d calls of `Fork`, on a read-only file of %d chunks.", s.Effort.forks, len(w.Positions)),
	}, err
}

func (s *Suite) idleFork() (report.Row, error) {
	const allowance = "the allowance"
	r, err := s.withTemplate(s.World, func(template *store.World, f figures) error {
		var all forks
		before := restingHeap()
		err := all.grow(template, s.Effort.forks)
		f[cost] = max(0, restingHeap()-before) / float64(s.Effort.forks)
		return errors.Join(err, all.close())
	})
	return report.Row{
		Name: "fork/idle", Title: "Live heap of an idle fork", Series: append(r[cost], once(allowance, 100e3)),
		Unit: report.Bytes, Rivals: []string{allowance}, Target: report.AtMost(1),
		Method: fmt.Sprintf("Growth of the live heap from making %d forks, for each. They have no goroutines.", s.Effort.forks),
	}, err
}

func (s *Suite) busyForks(name, where string, draw func(*terrain.Places, int) []voxel.Pos) (report.Row, error) {
	const one = "one fork"
	edits := newScript(s.World, s.Effort.forks, forkEdits, draw).edits
	editsOf := func(n int) []terrain.Edit { return edits[n*forkEdits:][:forkEdits] }
	r, err := s.withTemplate(s.World, func(template *store.World, f figures) (err error) {
		var all forks
		defer func() { err = errors.Join(err, all.close()) }()
		before := restingHeap()
		for n := range s.Effort.forks {
			if err := all.add(template); err != nil {
				return err
			}
			if err := errors.Join(pokeAll(all[n], editsOf(n)), s.readsAs(all[n], editsOf(n))); err != nil {
				return err
			}
			if n == 0 {
				f[one] = restingHeap() - before
			}
		}
		f[cost] = restingHeap() - before
		return errors.Join(s.readsAs(all[0], editsOf(0)), s.readsAs(template, nil))
	})
	return report.Row{
		Name: name, Title: fmt.Sprintf("Live heap of %d forks, edited %s", s.Effort.forks, where),
		Series: append(r[cost], r.as(one, one, defaultMode)...), Unit: report.Bytes, Rivals: []string{one}, Target: report.AtMost(4),
		Method: fmt.Sprintf("Each fork changes %d cells in one Update, and then reads every chunk. It picks them at random, %s. "+
			"Both figures include the template's cache.", forkEdits, where),
	}, err
}

func pokeAll(w *store.World, edits []terrain.Edit) error {
	return w.Update(func(tx *store.Tx) error { return adapter.Poke(tx, edits) })
}

// readsAs reads every chunk of w, and compares it with the suite's world after the edits.
func (s *Suite) readsAs(w *store.World, edits []terrain.Edit) error {
	editsIn := map[chunk.Pos][]terrain.Edit{}
	for _, e := range edits {
		editsIn[chunk.Of(e.Pos)] = append(editsIn[chunk.Of(e.Pos)], e)
	}
	return w.View(func(tx *store.Tx) error {
		got := new(terrain.Cells)
		for _, p := range s.World.Positions {
			c, _, err := tx.Chunk(p)
			if err != nil {
				return err
			}
			want := s.World.Chunk(p)
			if len(editsIn[p]) > 0 {
				want = new(*want)
			}
			for _, e := range editsIn[p] {
				want[chunk.IndexOf(e.Pos)] = e.Cell
			}
			if c.Read(0, got[:]); *got != *want {
				return fmt.Errorf("chunk %v differs from the model", p)
			}
		}
		return nil
	})
}
