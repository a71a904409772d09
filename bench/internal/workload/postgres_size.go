package workload

import (
	"fmt"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
)

func (s *Suite) postgresSize() ([]report.Row, error) {
	const loadedHeap metric = "loaded heap"
	r, err := s.raceFor(1, each(s.postgresKinds(), func(k contestant.Kind, f figures) error {
		return s.postgresTrial(k, s.World, s.roomy(s.World), direct, func(l link, st contestant.Holder) (_ []terrain.Edit, err error) {
			if f[tableBytes], err = s.schemaBytes(l.url); err != nil {
				return nil, err
			}
			before := restingHeap()
			err = st.Load(s.World.Positions)
			f[loadedHeap] = max(0, restingHeap()-before)
			return nil, err
		})
	}))
	return []report.Row{{
		Name: "postgres/size", Title: fmt.Sprintf("Tables, for the world of %d chunks", len(s.World.Positions)),
		Series: r[tableBytes], Unit: report.Bytes, Target: report.NoTarget,
		Method: "With indexes and TOAST, after `VACUUM FULL`. Both have the cells, and voxeldb also has heights.",
	}, {
		Name: "postgres/size/heap", Title: "Live heap, with all of that world cached",
		Series: r[loadedHeap], Unit: report.Bytes, Target: report.NoTarget,
		Method: "Growth of the live heap from loading every chunk.",
	}}, err
}
