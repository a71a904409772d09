package workload

import (
	"fmt"
	"time"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
)

func (s *Suite) columns() ([]report.Row, error) {
	const reopenedSize metric = "reopened size"
	columns, rival := s.World.Split(), contestant.LevelDB
	o := s.roomy(s.World)
	o.SyncInterval, o.Sparse = time.Second, true
	r, err := s.race(each(s.kinds(rival), func(k contestant.Kind, f figures) error {
		return s.inScratch(func(dir string) error {
			err := profiled(k.Name, func() (err error) {
				f[cost], err = measure(func() error {
					return opened(k, dir, o, func(st contestant.Store) error { return putColumns(st, columns) })
				})
				return err
			})
			if err != nil {
				return err
			}
			if f[fileSize], err = sizeOf(dir, "*"); err != nil {
				return err
			}
			if err := checkWith(o, k, dir, s.World, nil); err != nil {
				return err
			}
			f[reopenedSize], err = sizeOf(dir, "*")
			return err
		})
	})...)
	return []report.Row{{
		Name: "columns", Title: "Save a world in 16×16 columns", Headline: true,
		Series: r[cost], Rivals: []string{rival.Name}, Target: report.Faster(1),
		Method: fmt.Sprintf("Time to create a store, write %d columns %d high in row order from plain arrays of cells, and close. "+
			"voxeldb makes one `WriteBox` and Update for each, with a `SyncInterval` of %v. goleveldb writes one unsynced batch of "+
			"the sections that are not empty, and syncs when it closes.", len(columns), columns[0].Box.Size().Y, o.SyncInterval),
	}, {
		Name: "columns/size", Title: "File size after saving in columns", Headline: true,
		Series: append(r[fileSize], r.as(rival.Name+", reopened", reopenedSize, rival.Name)...),
		Unit:   report.Bytes, Rivals: []string{rival.Name}, Target: report.AtMost(1),
		Method: "The closed files of the same runs, not compacted. goleveldb's include its log, which it compresses when it is next opened.",
	}}, err
}

func putColumns(st contestant.Store, columns []terrain.Column) error {
	for _, c := range columns {
		if err := st.PutColumn(c); err != nil {
			return err
		}
	}
	return nil
}
