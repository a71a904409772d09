package workload

import (
	"errors"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/bench/internal/adapter"
	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/store"
)

const (
	closedSize    metric = "closed"
	usedSize      metric = "without free pages"
	compactedSize metric = "compacted"
)

func (s *Suite) historySize() ([]report.Row, error) {
	log := s.referenceLog()
	perEdit := func(f, with, without figures) {
		for m, size := range with {
			f[m] = (size - without[m]) / float64(len(log.Edits))
		}
	}
	var on, off figures
	r, err := s.raceFor(1, []entrant{{defaultMode, func(f figures) (err error) {
		if on, err = s.playedSizes(defaultMode); err == nil {
			off, err = s.playedSizes(historyOff)
		}
		perEdit(f, on, off)
		return err
	}}, {contestant.SQLite.Name, func(f figures) error {
		sizes, err := s.playedSizes(contestant.SQLite.Name)
		perEdit(f, sizes, nil)
		return err
	}}})
	both := func(m metric) string {
		return fmt.Sprintf("%s against %s", report.Bytes.Format(on[m]), report.Bytes.Format(off[m]))
	}
	return []report.Row{{
		Name: "history/size", Title: "File growth for each edit, closed",
		Series: append(r[closedSize], r.as(string(usedSize), usedSize, defaultMode)...), Unit: report.Bytes, Target: report.AtMost(8),
		Method: fmt.Sprintf("The reference workload, once: %d edits in %d commits, to %d chunks. With history, %s. The file is compared "+
			"with that of the same edits with history off: %s. SQLite's figure is its whole file.",
			len(log.Edits), len(log.Bursts), len(log.World.Positions), describeCadence(liveCadence), both(closedSize)),
	}, {
		Name: "history/size-compacted", Title: "File growth for each edit, compacted",
		Series: r[compactedSize], Unit: report.Bytes, Target: report.AtMost(5),
		Method: fmt.Sprintf("The same files after `compact` or `VACUUM`: %s.", both(compactedSize)),
	}}, err
}

// playedSizes measures the files that the reference workload leaves.
func (s *Suite) playedSizes(name string) (figures, error) {
	source, err := s.playedReference(name, liveCadence)
	if err != nil {
		return nil, err
	}
	f := figures{}
	if f[closedSize], err = sizeOf(source, "*"); err != nil {
		return nil, err
	}
	if name != contestant.SQLite.Name {
		err = s.inCopyOf(source, func(dir string) (err error) {
			f[usedSize], err = usedBytes(dir)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	compacted, err := s.compactedReference(name)
	if err != nil {
		return nil, err
	}
	if f[compactedSize], err = sizeOf(compacted, "*"); err != nil || name != defaultMode {
		return f, err
	}
	return f, checkWholeHistory(compacted, s.referenceLog())
}

// usedBytes returns the size of a closed world without its free pages.
func usedBytes(dir string) (float64, error) {
	w, err := store.Open(adapter.WorldFile(dir), nil)
	if err != nil {
		return 0, err
	}
	stats := w.Stats()
	return float64(stats.FileBytes - stats.FreeBytes), w.Close()
}

// checkWholeHistory compares every edit, and the world before the first, with a log.
func checkWholeHistory(dir string, log *terrain.Log) error {
	err := withServer(dir, log, store.Options{ReadOnly: true}, func(server *adapter.Server) error {
		got, err := server.Find(nil, terrain.Lookup{Box: server.Shape().Bounds()})
		if err != nil {
			return err
		}
		return terrain.CheckChanges(got, slices.Collect(log.Changes()))
	})
	return errors.Join(err, adapter.CheckStart(dir, log.World))
}
