package workload

import (
	"errors"
	"fmt"
	"time"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
)

func (s *Suite) postgresCached() ([]report.Row, error) {
	const (
		batch, peek, update, slowUpdate, ping metric = "batch", "peek", "update", "p99", "a round trip"

		busyInterval = time.Millisecond
	)
	e := s.Effort
	w := s.World.Solid(e.heldWidth, e.heldWidth)
	batches := 7 * e.repeats
	scattered := newScript(w, batches, scatteredBatch, (*terrain.Places).Scattered)
	nearby := newScript(w, e.commits, nearbyBatch, (*terrain.Places).Cube)
	peeks := newTour(w.At, terrain.NewPlaces(w).Scattered(e.peeks))

	// play holds the world, calls first, and plays a script. It returns the round trips for each batch.
	play := func(k contestant.Kind, interval time.Duration, sc script, first func(link, contestant.Store) error) (p *playback, trips float64, err error) {
		o := s.roomy(w)
		o.SyncInterval = interval
		err = s.postgresTrial(k, w, o, delayed, func(l link, st contestant.Holder) (_ []terrain.Edit, err error) {
			if err := errors.Join(st.Hold(s.heldBox(0)), first(l, st)); err != nil {
				return nil, err
			}
			trips, err = l.count(func() (err error) {
				p, err = sc.play(st.Apply, never)
				return err
			})
			return p.edits, err
		})
		return p, trips / float64(len(sc.edits)/sc.batch), err
	}
	r, err := s.race(each(s.postgresKinds(), func(k contestant.Kind, f figures) (err error) {
		_, f[batch], err = play(k, 0, scattered, func(l link, st contestant.Store) (err error) {
			f[peek], err = l.count(func() error {
				if ours, ok := st.(contestant.World); ok {
					return errors.Join(ours.InView(peeks.take), w.Check(st, nil))
				}
				return w.Check(st, nil)
			})
			return err
		})
		if err != nil || k.Name != defaultMode {
			return err
		}
		if _, f[update], err = play(k, time.Hour, scattered, func(link, contestant.Store) error { return nil }); err != nil {
			return err
		}
		p, _, err := play(k, busyInterval, nearby, func(l link, _ contestant.Store) (err error) {
			f[ping], err = s.ping(l)
			return err
		})
		if err == nil {
			f[slowUpdate] = report.Quantile(p.seconds, 0.99)
		}
		return err
	})...)
	return []report.Row{{
		Name: "postgres/cached/batch", Title: "Durable batch of 1000 scattered edits, in round trips",
		Series: r[batch], Unit: report.Count, Target: report.AtMost(1),
		Method: fmt.Sprintf("The mean of %d batches, too few for a checkpoint, in a held box of %d chunks.", batches, len(w.Positions)),
	}, {
		Name: "postgres/cached/peek", Title: "Cached peeks, in round trips",
		Series: r[peek], Unit: report.Count, Target: report.AtMost(0),
		Method: fmt.Sprintf("Reading every chunk of that box. voxeldb also reads every height, and makes %d random peeks.", e.peeks),
	}, {
		Name: "postgres/cached/update", Title: "`Update` with `SyncInterval`, in round trips",
		Series: r[update], Unit: report.Count, Target: report.AtMost(0),
		Method: "The same batches with an interval of an hour, so that any round trip would be the caller's. The peer has no such mode.",
	}, {
		Name: "postgres/cached/update" + delayed.suffix, Title: "The p99 of `Update` with `SyncInterval`" + delayed.title,
		Series: append(r[slowUpdate], r.as(string(ping), ping, defaultMode)...), Rivals: []string{string(ping)}, Target: report.AtMost(1),
		Method: fmt.Sprintf("%d Updates of %d nearby edits, back to back. The interval is %v, so a sync is nearly always under way, and "+
			"waiting for it would show. The round trip is an empty statement through the proxy.", e.commits, nearbyBatch, busyInterval),
	}}, err
}
