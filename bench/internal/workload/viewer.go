package workload

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/bench/internal/adapter"
	"github.com/voxeldb/voxeldb/bench/internal/browser"
	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/admin/mapsource"
	"github.com/voxeldb/voxeldb/internal/admin/webmap"
	"github.com/voxeldb/voxeldb/voxel"
)

const screenWidth, screenHeight = 1280, 800

// A mapWorld is a world of the viewer's rows, and its fixture.
type mapWorld struct {
	*terrain.World
	dir   string
	bytes float64
}

// mapWorlds are the suite's world without wrapping, and that world tiled. A screen in the middle
// of the untiled one shows the same land in both, because the copies that would be on it are left out.
type mapWorlds struct{ untiled, tiled mapWorld }

func (s *Suite) mapWorlds() (_ *mapWorlds, err error) {
	if s.mapped != nil {
		return s.mapped, nil
	}
	var m mapWorlds
	flat := s.World.Part(s.World.Positions)
	flat.Shape.SizeX, flat.Shape.SizeZ = 0, 0
	if m.untiled, err = s.newMapWorld(flat); err != nil {
		return nil, err
	}
	// The margin covers the rest of the screen's tiles, and what shades their edges.
	cleared := screenOn(flat).Inset(-webmap.TileSize - chunk.Size)
	wanted := len(flat.Positions) * max(2, int(math.Ceil(s.Effort.mapBytes/m.untiled.bytes)))
	tiled := flat
	for copies := wanted / len(flat.Positions); len(tiled.Positions) < wanted; copies++ {
		tiled = flat.Tile(copies)
		tiled = tiled.Part(slices.DeleteFunc(tiled.Positions, func(p chunk.Pos) bool {
			return flat.Chunk(p) == nil && columnsOf(p.Box()).Overlaps(cleared)
		}))
	}
	if m.tiled, err = s.newMapWorld(tiled); err != nil {
		return nil, err
	}
	s.mapped = &m
	return s.mapped, nil
}

func (s *Suite) newMapWorld(w *terrain.World) (m mapWorld, err error) {
	m.World = w
	if m.dir, err = s.fixture(adapter.WithNames("named", s.World.Names), w); err == nil {
		m.bytes, err = sizeOf(m.dir, "*.db")
	}
	return m, err
}

func columnsOf(b voxel.Box) image.Rectangle { return image.Rect(b.Min.X, b.Min.Z, b.Max.X, b.Max.Z) }

// screenOn returns the columns of a screen in the middle of w, at one pixel a block.
func screenOn(w *terrain.World) image.Rectangle {
	land := columnsOf(w.Extent())
	return image.Rect(-screenWidth/2, -screenHeight/2, screenWidth/2, screenHeight/2).Add(land.Min.Add(land.Max).Div(2))
}

// tilesOf lists the tiles of w at some zooms.
func tilesOf(w *terrain.World, zooms ...int) (tiles []browser.Tile) {
	land := columnsOf(w.Extent())
	for _, zoom := range zooms {
		tiles = append(tiles, browser.Cover(land, zoom)...)
	}
	return tiles
}

// withLand counts the tiles that are not empty.
func withLand(pngs [][]byte) (n int) {
	for _, png := range pngs {
		n += min(len(png), 1)
	}
	return n
}

// viewFile shows a file as "voxeldb view" does, and opens it at the first request.
func (s *Suite) viewFile(w mapWorld, fn func(*browser.Tab) error) error {
	path := adapter.WorldFile(w.dir)
	source := mapsource.New(path)
	handler, err := webmap.New(webmap.Config{Source: source, Path: path})
	if err == nil {
		err = profiled(defaultMode, func() error { return browser.Visit(s.ctx, handler, fn) })
	}
	return errors.Join(err, source.Close())
}

// A firstScreen is what loading the page gave, and how long its parts took.
type firstScreen struct {
	pngs                [][]byte
	files, start, tiles float64
}

func (s *Suite) loadScreen(w mapWorld, screen image.Rectangle) (l firstScreen, err error) {
	err = s.viewFile(w, func(tab *browser.Tab) error {
		var errs [3]error
		l.files, errs[0] = measure(tab.LoadFiles)
		l.start, errs[1] = timed(tab.Start)
		l.tiles, errs[2] = timed(func() (err error) {
			l.pngs, err = tab.Tiles(browser.Cover(screen, 0))
			return err
		})
		return errors.Join(errs[:]...)
	})
	return l, err
}

func (s *Suite) viewerScreen() ([]report.Row, error) {
	const (
		untiled, full           = "untiled", "amid the copies"
		fileTime, landed metric = "files", "tiles with land"
	)
	m, err := s.mapWorlds()
	if err != nil {
		return nil, err
	}
	screen := screenOn(m.untiled.World)
	want, err := s.loadScreen(m.untiled, screen)
	if err != nil {
		return nil, err
	}
	load := func(w mapWorld, at image.Rectangle) func(figures) error {
		return func(f figures) error {
			var totals, files []float64
			for range 2*s.Effort.repeats - 1 {
				got, err := s.loadScreen(w, at)
				if err != nil {
					return err
				}
				if at == screen && (withLand(got.pngs) == 0 || !slices.EqualFunc(got.pngs, want.pngs, bytes.Equal)) {
					return errors.New("the screen does not show the land of the untiled world")
				}
				totals, files = append(totals, got.files+got.start+got.tiles), append(files, got.files)
				f[landed] = float64(withLand(got.pngs))
			}
			f[cost], f[fileTime] = median(totals), median(files)
			return nil
		}
	}
	r, err := s.race(s.ifOurs(
		entrant{defaultMode, load(m.tiled, screen)}, entrant{untiled, load(m.untiled, screen)}, entrant{full, load(m.tiled, screenOn(m.tiled.World))},
	)...)
	return []report.Row{{
		Name: "viewer/screen", Title: "The map's first screen, on the tiled world",
		Series: r[cost], Rivals: []string{untiled}, Target: report.AtMost(1.5),
		Method: fmt.Sprintf("Median time to load %d×%d pixels at one a block, from a new viewer of a closed file in the page cache: the page's "+
			"files, opening the world, finding its land, and %d tiles. The files are %s and %s, and both screens show the same land. "+
			"The third is in the middle of the tiled world. Tiles with land: %s. Time for the page's files: %s.",
			screenWidth, screenHeight, len(want.pngs), report.Bytes.Format(m.tiled.bytes), report.Bytes.Format(m.untiled.bytes),
			r.list(landed, report.Count), r.list(fileTime, report.Seconds)),
	}}, err
}

// viewGame shows an open store through a new viewer.
func viewGame(ctx context.Context, st contestant.Store, cacheBytes int64, fn func(*browser.Tab) error) error {
	handler, err := adapter.Viewer(st, cacheBytes)
	if err != nil {
		return err
	}
	return browser.Visit(ctx, handler, fn)
}
