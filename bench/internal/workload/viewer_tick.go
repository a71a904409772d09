package workload

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/voxeldb/voxeldb/bench/internal/browser"
	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
)

const tickInterval = time.Second / 20

// A panRun is a game that is watched in every other spell of its ticks.
type panRun struct {
	alone, watched []float64 // the time of each tick
	tiles          int       // that had land
}

func (s *Suite) viewerTick() ([]report.Row, error) {
	const (
		nobody                        = "nobody panning"
		slow, slowAlone, drawn metric = "slow", "slow alone", "drawn"
	)
	m, err := s.mapWorlds()
	if err != nil {
		return nil, err
	}
	played := m.untiled.World
	ticks := terrain.Play(played, 2*s.Effort.panSpells*s.Effort.spellTicks)
	tiles := tilesOf(m.tiled.World, 0, 1, 2, 3, 4, 5)
	r, err := s.race(entrant{defaultMode, func(f figures) error {
		return s.inCopyOf(m.tiled.dir, func(dir string) error {
			o := s.roomy(m.tiled.World)
			o.SyncInterval = tickSyncInterval
			return s.trialIn(dir, voxelDB, played, o, cached(played, func(st contestant.Store) ([]terrain.Edit, error) {
				run, err := s.playWatched(st.(contestant.World), ticks, tiles)
				if err != nil {
					return nil, err
				}
				f[cost], f[nobody] = median(run.watched), median(run.alone)
				f[slow], f[slowAlone] = report.Quantile(run.watched, 0.95), report.Quantile(run.alone, 0.95)
				f[drawn] = float64(run.tiles) / (tickInterval.Seconds() * float64(len(run.watched)))
				return editsOf(ticks), nil
			}))
		})
	}})
	return []report.Row{{
		Name: "viewer/tick", Title: "Median tick at 20 Hz, while someone pans",
		Series: append(r[cost], r.as(nobody, nobody, defaultMode)...), Rivals: []string{nobody}, Target: report.AtMost(1.2),
		Method: fmt.Sprintf("%d ticks as in `tick`, one every %v, on the tiled world with a viewer in the same process. In every other %d, "+
			"a client polls for changes and asks without a pause for tiles at 1 to 32 blocks a pixel, %d at a time and in a random order. "+
			"None is cached, as each spell and each pass has a new viewer. Tiles with land in each second: %s.",
			len(ticks), tickInterval, s.Effort.spellTicks, browser.TileRequests, r.list(drawn, report.Count)),
	}, {
		Name: "viewer/tick-slow", Title: "95th percentile of those ticks",
		Series: append(r[slow], r.as(nobody, slowAlone, defaultMode)...), Rivals: []string{nobody}, Target: report.NoTarget,
		Method: "From the same runs as `viewer/tick`.",
	}}, err
}

func (s *Suite) playWatched(w contestant.World, ticks []terrain.Tick, tiles []browser.Tile) (run panRun, err error) {
	clock := time.NewTicker(tickInterval)
	defer clock.Stop()
	play := func(ticks []terrain.Tick, times *[]float64) error {
		for _, t := range ticks {
			<-clock.C
			seconds, err := timed(func() error { return w.Tick(t) })
			if err != nil {
				return err
			}
			*times = append(*times, seconds)
		}
		return nil
	}
	rng := rand.New(rand.NewPCG(8, 9))
	for spells := range slices.Chunk(ticks, 2*s.Effort.spellTicks) {
		if err := play(spells[:s.Effort.spellTicks], &run.alone); err != nil {
			return run, err
		}
		ctx, stop := context.WithCancel(s.ctx)
		panned := make(chan error)
		go func() { panned <- profiled("viewer", func() error { return run.pan(ctx, w, tiles, rng) }) }()
		err := play(spells[s.Effort.spellTicks:], &run.watched)
		stop()
		if err := errors.Join(err, <-panned); err != nil {
			return run, err
		}
	}
	return run, nil
}

// pan fetches tiles until ctx is done.
func (run *panRun) pan(ctx context.Context, w contestant.World, tiles []browser.Tile, rng *rand.Rand) error {
	for {
		rng.Shuffle(len(tiles), func(i, j int) { tiles[i], tiles[j] = tiles[j], tiles[i] })
		err := viewGame(ctx, w, 0, func(tab *browser.Tab) error {
			pngs, err := tab.Watch(tiles)
			run.tiles += withLand(pngs)
			return err
		})
		if errors.Is(err, context.Canceled) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
