package workload

import (
	"fmt"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
)

func (s *Suite) write() ([]report.Row, error) {
	r, err := s.race(each(s.kinds(contestant.Peers...), func(k contestant.Kind, f figures) error {
		return s.inScratch(func(dir string) error {
			err := profiled(k.Name, func() (err error) {
				f[cost], err = measure(func() error { return s.create(k, dir, s.World) })
				return err
			})
			if err != nil {
				return err
			}
			return s.check(k, dir, s.World, nil)
		})
	})...)
	return []report.Row{{
		Name: "write", Title: "Write a whole world durably", Headline: true,
		Series: r[cost], Rivals: []string{contestant.SQLite.Name, contestant.LevelDB.Name}, Target: report.Faster(1),
		Method: fmt.Sprintf("Time to create a store, convert plain arrays of cells on all cores, commit them %d chunks at a time "+
			"and close. voxeldb uses `SetChunk`, and also computes heights. It is compared with SQLite and goleveldb, since Chunk Stories' saves are not atomic.", putChunks),
	}}, err
}
