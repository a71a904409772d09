package workload

import (
	"errors"
	"fmt"
	"time"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
)

func (s *Suite) pokes() ([]report.Row, error) {
	const batches = 32
	sc := newScript(s.World, batches, s.Effort.pokes/batches, (*terrain.Places).Walk)
	o := s.roomy(s.World)
	o.SyncInterval = time.Second
	entrants := each(s.kinds(), func(k contestant.Kind, f figures) error {
		return s.trial(k, s.World, o, cached(s.World, func(st contestant.Store) ([]terrain.Edit, error) {
			p, err := sc.play(st.Apply, never)
			err = errors.Join(err, st.(contestant.World).Sync())
			f[cost] = p.perBatch() / float64(sc.batch)
			return p.edits, err
		}))
	})
	r, err := s.race(append(entrants, entrant{bareMap, func(f figures) error {
		m := contestant.NewBareMap(s.World)
		p, err := sc.play(func(edits []terrain.Edit) error { m.Apply(edits); return nil }, never)
		f[cost] = p.perBatch() / float64(sc.batch)
		return errors.Join(err, s.World.Check(m, p.edits))
	}})...)
	return []report.Row{{
		Name: "pokes", Title: "Nearby poke in a large batch", Headline: true,
		Series: r[cost], Rivals: []string{bareMap}, Target: report.AtMost(3),
		Method: fmt.Sprintf("Time of a poke, over %d Updates of %d with a `SyncInterval` of %v, and a final `Sync`. Pokes follow "+
			"random walks of %d steps from the surface, so heights change; the map keeps none.",
			batches, sc.batch, o.SyncInterval, terrain.WalkSteps),
	}}, err
}
