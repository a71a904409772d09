package workload

import (
	"fmt"
	"time"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
)

const tickSyncInterval = time.Second

func (s *Suite) tick() ([]report.Row, error) {
	ticks, fetched := terrain.Play(s.World, s.Effort.ticks), 0
	for _, t := range ticks {
		fetched += len(t.Changed)
	}
	r, err := s.race(each(s.kinds(), func(k contestant.Kind, f figures) error {
		return s.inCopy(k, s.World, func(dir string) error { return s.tickIn(dir, k, ticks, f) })
	})...)
	return []report.Row{{
		Name: "tick", Title: fmt.Sprintf("A game tick of %d players", terrain.Players), Headline: true,
		Series: r[cost], Rivals: []string{Release}, Target: report.Faster(1.5),
		Method: fmt.Sprintf("Mean time of %d ticks back to back, world cached, with a `SyncInterval` of %v and a final `Sync`. Players "+
			"wander over the surface. In one Update, each peeks at the %d cells around it, digs or places %d blocks at most %d columns away, "+
			"and saves a record of six integers. A View then fetches every changed chunk with `Tx.Chunk`, %d on average.",
			len(ticks), tickSyncInterval, len(terrain.Surroundings), terrain.TurnEdits, terrain.ArmsReach, fetched/len(ticks)),
	}}, err
}

func (s *Suite) tickIn(dir string, k contestant.Kind, ticks []terrain.Tick, f figures) error {
	o := s.roomy(s.World)
	o.SyncInterval = tickSyncInterval
	err := s.trialIn(dir, k, s.World, o, cached(s.World, func(st contestant.Store) ([]terrain.Edit, error) {
		seconds, err := measure(func() error { return playTicks(st.(contestant.World), ticks) })
		f[cost] = seconds / float64(len(ticks))
		return editsOf(ticks), err
	}))
	if err != nil {
		return err
	}
	return opened(k, dir, o, func(st contestant.Store) error { return checkPlayers(st.(contestant.World), ticks[len(ticks)-1]) })
}

func editsOf(ticks []terrain.Tick) (edits []terrain.Edit) {
	for _, t := range ticks {
		for _, turn := range t.Turns {
			edits = append(edits, turn.Edits[:]...)
		}
	}
	return edits
}

func playTicks(w contestant.World, ticks []terrain.Tick) error {
	for _, t := range ticks {
		if err := w.Tick(t); err != nil {
			return err
		}
	}
	return w.Sync()
}

func checkPlayers(w contestant.World, last terrain.Tick) error {
	for _, turn := range last.Turns {
		got, err := w.Player(turn.Key)
		if err != nil {
			return err
		}
		if got != turn.Player {
			return fmt.Errorf("after reopening, %s is %+v, and should be %+v", turn.Key, got, turn.Player)
		}
	}
	return nil
}
