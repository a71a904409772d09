package workload

import (
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
)

func (s *Suite) peekEdited() ([]report.Row, error) {
	const batchesPerSpell = 25
	spells := s.Effort.editedSpells
	sc := newScript(s.World, spells*batchesPerSpell, scatteredBatch, (*terrain.Places).Scattered)
	edits := slices.Collect(slices.Chunk(sc.edits, batchesPerSpell*scatteredBatch))

	// The script drew from the start of the sequence, and peeks must not retrace it.
	places, model, tours := terrain.NewPlaces(s.World), terrain.NewModel(s.World), make([]tour, spells)
	places.Scattered(len(sc.edits))
	for i := range tours {
		model.Apply(edits[i]...)
		tours[i] = newTour(model.At, places.Scattered(s.Effort.peeks/spells))
	}

	r, err := s.race(each(s.kinds(), func(k contestant.Kind, f figures) error {
		return s.cachedTrial(k, func(st contestant.Store) ([]terrain.Edit, error) {
			for i, t := range tours {
				if _, err := (script{edits[i], scatteredBatch}).play(st.Apply, never); err != nil {
					return nil, err
				}
				seconds, err := timed(func() error { return st.(contestant.World).InView(t.take) })
				if err != nil {
					return nil, err
				}
				f[cost] += seconds / float64(spells*len(t.positions))
			}
			return sc.edits, nil
		})
	})...)
	return []report.Row{{
		Name: "peek-edited", Title: "Random peek just after scattered batches", Headline: true,
		Series: r[cost], Rivals: []string{Release}, Target: report.Faster(1),
		Method: fmt.Sprintf("Mean time of a cached peek. %d times over, %d batches as in `scattered` are followed at once by "+
			"%d peeks in one View, uniform over the world. Only the Views are timed.", spells, batchesPerSpell, len(tours[0].positions)),
	}}, err
}
