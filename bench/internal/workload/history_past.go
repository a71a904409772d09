package workload

import (
	"fmt"
	"runtime"
	"time"

	"github.com/voxeldb/voxeldb/bench/internal/adapter"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
)

func (s *Suite) historyPast() ([]report.Row, error) {
	const (
		today             = "today's"
		cursorTime metric = "`CursorAt` alone"
	)
	log := s.referenceLog()
	p, edits := log.MostEdited()
	now := new(*log.World.Chunk(p))
	for _, e := range log.Edits {
		if chunk.Of(e.Pos) == p {
			now[chunk.IndexOf(e.Pos)] = e.Cell
		}
	}
	r, err := s.race(s.ifOurs(entrant{today, func(f figures) (err error) {
		f[cost], err = s.coldChunk(today, p, now, (*store.World).View)
		return err
	}}, entrant{defaultMode, func(f figures) (err error) {
		var searches []float64
		f[cost], err = s.coldChunk(defaultMode, p, log.World.Chunk(p), func(w *store.World, read func(*store.Tx) error) error {
			var at store.Cursor
			seconds, err := timed(func() error {
				return w.View(func(tx *store.Tx) (err error) {
					at, err = history.CursorAt(tx, time.Unix(terrain.LogStart, 0))
					return err
				})
			})
			if searches = append(searches, seconds); err != nil {
				return err
			}
			return history.ViewAt(w, at, read)
		})
		if err == nil {
			f[cursorTime] = median(searches)
		}
		return err
	}})...)
	return []report.Row{{
		Name: "history/past", Title: "The most edited chunk, cold, as of 30 days ago",
		Series: append(r[cost], r.as(string(cursorTime), cursorTime, defaultMode)...), Rivals: []string{today}, Target: report.AtMost(10),
		Method: fmt.Sprintf("Median time of `CursorAt`, `ViewAt` and `Tx.Chunk` just after `Open`, against `View` and `Tx.Chunk`, "+
			"on the closed file of `history/size` in the page cache. The chunk has had %d edits since.", edits),
	}}, err
}

// coldChunk returns the median time to read a chunk in a view of the reference world, just after Open.
func (s *Suite) coldChunk(name string, p chunk.Pos, want *terrain.Cells, view func(*store.World, func(*store.Tx) error) error) (float64, error) {
	dir, err := s.playedReference(defaultMode, liveCadence)
	if err != nil {
		return 0, err
	}
	samples, got := make([]float64, 20*s.Effort.repeats), new(terrain.Cells)
	runtime.GC()
	for i := range samples {
		err := withServer(dir, s.referenceLog(), store.Options{ReadOnly: true}, func(server *adapter.Server) error {
			var c *chunk.Chunk
			err := profiled(name, func() (err error) {
				samples[i], err = timed(func() error {
					return view(server.World, func(tx *store.Tx) (err error) {
						c, _, err = tx.Chunk(p)
						return err
					})
				})
				return err
			})
			if err != nil {
				return err
			}
			if c.Read(0, got[:]); *got != *want {
				return fmt.Errorf("chunk %v differs from the model", p)
			}
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	return median(samples), nil
}
