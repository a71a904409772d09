// Package browser makes the requests of the map viewer's page, over HTTP on the loopback
// interface. It neither runs the page's scripts nor decodes tiles.
package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/voxeldb/voxeldb/internal/admin/webmap"
)

// These are the page's.
const (
	// TileRequests is how many tiles are requested at once.
	TileRequests = 3
	pollInterval = 500 * time.Millisecond
)

// A Tab shows one map.
type Tab struct {
	ctx    context.Context
	server *httptest.Server
	base   string
	cursor string
}

// Visit serves m while fn uses it.
func Visit(ctx context.Context, m *webmap.Handler, fn func(*Tab) error) error {
	server := httptest.NewServer(m)
	defer server.Close()
	server.Client().Transport.(*http.Transport).MaxIdleConnsPerHost = TileRequests + 1
	return fn(&Tab{ctx: ctx, server: server, base: server.URL + "/" + m.Token() + "/"})
}

// get fails for a damaged tile too.
func (t *Tab) get(path string) (body []byte, partial bool, err error) {
	req, err := http.NewRequestWithContext(t.ctx, http.MethodGet, t.base+path, nil)
	if err != nil {
		return nil, false, err
	}
	resp, err := t.server.Client().Do(req)
	if err != nil {
		return nil, false, err
	}
	body, err = io.ReadAll(resp.Body)
	if resp.StatusCode >= http.StatusMultipleChoices || resp.Header.Get(webmap.DamagedHeader) != "" {
		err = fmt.Errorf("%s failed or is damaged: %s: %.200q", path, resp.Status, body)
	}
	return body, resp.Header.Get(webmap.PartialHeader) != "", errors.Join(err, resp.Body.Close())
}

func getJSON[T any](t *Tab, path string) (answer T, err error) {
	body, _, err := t.get(path)
	if err == nil {
		err = json.Unmarshal(body, &answer)
	}
	return answer, err
}

var linkedFile = regexp.MustCompile(`(?:src="|href="|from '\./)([\w-]+\.\w+)["']`)

// LoadFiles fetches the page, and every file that it links to or imports.
func (t *Tab) LoadFiles() error {
	queued := map[string]bool{}
	for queue := []string{""}; len(queue) > 0; queue = queue[1:] {
		body, _, err := t.get(queue[0])
		if err != nil {
			return err
		}
		for _, link := range linkedFile.FindAllSubmatch(body, -1) {
			if name := string(link[1]); !queued[name] {
				queued[name], queue = true, append(queue, name)
			}
		}
	}
	if len(queued) == 0 {
		return errors.New("the page links to no files")
	}
	return nil
}

// Start asks what the page must know before it can ask for tiles.
func (t *Tab) Start() error {
	world, err := getJSON[webmap.World](t, "api/world")
	if err != nil {
		return err
	}
	t.cursor = world.Cursor
	extent, err := getJSON[webmap.Extent](t, "api/extent")
	if err == nil && extent.Start == nil {
		err = errors.New("the map finds no land")
	}
	return err
}

// poll asks for changes as often as the page does, until done is closed.
func (t *Tab) poll(done <-chan struct{}) error {
	for {
		changes, err := getJSON[webmap.Changes](t, "api/changes?since="+t.cursor)
		if err != nil {
			return err
		}
		t.cursor = changes.Cursor
		select {
		case <-done:
			return nil
		case <-time.After(pollInterval):
		}
	}
}

// A Tile is a position on the map.
type Tile struct{ Zoom, X, Z int }

// Cover lists the tiles that show some columns, whose z is the rectangle's Y.
func Cover(columns image.Rectangle, zoom int) (tiles []Tile) {
	at := func(block int) int { return block &^ (webmap.TileSize - 1) / webmap.TileSize >> zoom }
	for z := at(columns.Min.Y); z <= at(columns.Max.Y-1); z++ {
		for x := at(columns.Min.X); x <= at(columns.Max.X-1); x++ {
			tiles = append(tiles, Tile{zoom, x, z})
		}
	}
	return tiles
}

// Tile asks for a tile until it is whole. Its PNG is empty if it has no land.
func (t *Tab) Tile(at Tile) (png []byte, err error) {
	for partial := true; partial && err == nil; {
		png, partial, err = t.get(fmt.Sprintf("api/tile?zoom=%d&x=%d&z=%d", at.Zoom, at.X, at.Z))
	}
	return png, err
}

// Tiles fetches [TileRequests] tiles at a time. If it fails, it still returns those that it has.
func (t *Tab) Tiles(tiles []Tile) ([][]byte, error) {
	var (
		pngs     = make([][]byte, len(tiles))
		failures [TileRequests]error
		taken    atomic.Int64
		wg       sync.WaitGroup
	)
	for n := range failures {
		wg.Go(func() {
			for failures[n] == nil {
				i := int(taken.Add(1)) - 1
				if i >= len(tiles) {
					return
				}
				var png []byte
				if png, failures[n] = t.Tile(tiles[i]); failures[n] == nil {
					pngs[i] = png
				}
			}
		})
	}
	wg.Wait()
	return pngs, errors.Join(failures[:]...)
}

// Watch is [Tab.Start] and then [Tab.Tiles], with the polls of a live page.
func (t *Tab) Watch(tiles []Tile) ([][]byte, error) {
	if err := t.Start(); err != nil {
		return nil, err
	}
	done, polled := make(chan struct{}), make(chan error)
	go func() { polled <- t.poll(done) }()
	pngs, err := t.Tiles(tiles)
	close(done)
	return pngs, cmp.Or(err, <-polled)
}
