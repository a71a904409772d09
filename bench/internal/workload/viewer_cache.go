package workload

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/bench/internal/browser"
	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
)

// zoomedOut are the zooms at which a pixel is 2 to 256 blocks.
var zoomedOut = []int{1, 2, 3, 4, 5, 6, 7, 8}

func (s *Suite) viewerCache() ([]report.Row, error) {
	m, err := s.mapWorlds()
	if err != nil {
		return nil, err
	}
	tiles := tilesOf(m.tiled.World, zoomedOut...)
	timeRow, err := s.cachedTile(m.tiled, tiles)
	if err != nil {
		return nil, err
	}
	heapRow, err := s.tileHeap(m.tiled, tiles)
	return []report.Row{timeRow, heapRow}, err
}

func (s *Suite) cachedTile(w mapWorld, tiles []browser.Tile) (report.Row, error) {
	const cold = "cold"
	r, err := s.race(entrant{defaultMode, func(f figures) error {
		return s.viewFile(w, func(tab *browser.Tab) error {
			var pngs [2][][]byte
			for pass, m := range []metric{cold, cost} {
				seconds, err := measure(func() (err error) {
					pngs[pass], err = tab.Tiles(tiles)
					return err
				})
				if err != nil {
					return err
				}
				f[m] = seconds / float64(len(tiles))
			}
			if withLand(pngs[0]) == 0 || !slices.EqualFunc(pngs[0], pngs[1], bytes.Equal) {
				return errors.New("the cached tiles are empty, or differ from the cold ones")
			}
			return nil
		})
	}})
	return report.Row{
		Name: "viewer/cache", Title: "A zoomed-out tile, cached",
		Series: append(r[cost], r.as(cold, cold, defaultMode)...), Rivals: []string{cold}, Target: report.NoTarget,
		Method: fmt.Sprintf("Mean time of the %d tiles of the tiled world at 2 to 256 blocks a pixel, from a new viewer of its "+
			"file, and then again.", len(tiles)),
	}, err
}

func (s *Suite) tileHeap(w mapWorld, tiles []browser.Tile) (report.Row, error) {
	const (
		allowance, unlimited = "the allowance", "with no limit"
		cacheBytes           = 512 << 10
	)
	// growth takes one tile at a time, so that one that is partly drawn stays in a small cache.
	growth := func(st contestant.Store, cacheBytes int64) (most float64, err error) {
		before := restingHeap()
		err = viewGame(s.ctx, st, cacheBytes, func(tab *browser.Tab) error {
			for i, at := range tiles {
				if _, err := tab.Tile(at); err != nil {
					return err
				}
				if i+1 == len(tiles) || tiles[i+1].Zoom != at.Zoom {
					most = max(most, restingHeap()-before)
				}
			}
			return nil
		})
		return most, err
	}
	r, err := s.race(entrant{defaultMode, func(f figures) error {
		return s.inCopyOf(w.dir, func(dir string) error {
			return opened(voxelDB, dir, s.roomy(w.World), func(st contestant.Store) error {
				var errs [3]error
				_, errs[0] = growth(st, cacheBytes) // fills the world's own cache
				f[cost], errs[1] = growth(st, cacheBytes)
				f[unlimited], errs[2] = growth(st, math.MaxInt64)
				return errors.Join(errs[:]...)
			})
		})
	}})
	return report.Row{
		Name: "viewer/cache-heap", Title: "Live heap, more tiles than the cache holds",
		Series: slices.Concat(r[cost], []report.Series{once(allowance, 1.25*cacheBytes)}, r.as(unlimited, unlimited, defaultMode)),
		Unit:   report.Bytes, Rivals: []string{allowance}, Target: report.AtMost(1),
		Method: fmt.Sprintf("The most that the live heap grows while a game's viewer serves those tiles, sampled after each zoom. Its "+
			"cache is cut to %s, and the allowance is 1.25× that. The world's own cache was filled beforehand.", report.Bytes.Format(cacheBytes)),
	}, err
}
