package workload

import (
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/bench/internal/adapter"
	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
)

// offAndOn returns voxeldb with history off, which runs first, and with it on. After a run
// with history, the start of that must show the world as it was.
func (s *Suite) offAndOn(run func(dir string, k contestant.Kind, f figures) error) []entrant {
	kinds := []contestant.Kind{adapter.Kind(historyOff), adapter.WithHistory(defaultMode)}
	return s.ifOurs(each(kinds, func(k contestant.Kind, f figures) error {
		return s.inCopy(k, s.World, func(dir string) error {
			if err := run(dir, k, f); err != nil || k.Name == historyOff {
				return err
			}
			return adapter.CheckStart(dir, s.World)
		})
	})...)
}

func (s *Suite) historyTick() ([]report.Row, error) {
	ticks := terrain.Play(s.World, s.Effort.ticks)
	r, err := s.race(s.offAndOn(func(dir string, k contestant.Kind, f figures) error { return s.tickIn(dir, k, ticks, f) })...)
	return []report.Row{{
		Name: "history/tick", Title: "A game tick, with history",
		Series: r[cost], Rivals: []string{historyOff}, Target: report.Faster(0.7),
		Method: "As `tick`, with each player the actor of its turn. History keeps no records. The time includes settling " +
			"the whole tail before the final `Sync`.",
	}}, err
}

func (s *Suite) historyScattered() ([]report.Row, error) {
	sc := newScript(s.World, s.Effort.sustainedBatches, scatteredBatch, (*terrain.Places).Scattered)
	var same script // what the first run played
	r, err := s.longRace(s.offAndOn(func(dir string, k contestant.Kind, f figures) error {
		return s.trialIn(dir, k, s.World, s.roomy(s.World), cached(s.World, func(st contestant.Store) ([]terrain.Edit, error) {
			if same.edits == nil {
				edits, err := s.sustain(sc, f)(st)
				same = script{edits, sc.batch}
				return edits, err
			}
			p, err := same.play(st.Apply, never)
			err = errors.Join(err, st.Close())
			f[cost] = p.perBatch()
			return p.edits, err
		}))
	})...)
	return []report.Row{{
		Name: "history/scattered", Title: "Durable batch of 1000 scattered edits, with history",
		Series: r[cost], Rivals: []string{historyOff}, Target: report.Faster(0.7),
		Method: fmt.Sprintf("As `scattered`, with another of %d actors every %d edits. Every run plays the %d batches that the first took "+
			"with history off. The time includes `Close`, which settles the tail.", terrain.Players, adapter.EditsPerActor, len(same.edits)/scatteredBatch),
	}}, err
}
