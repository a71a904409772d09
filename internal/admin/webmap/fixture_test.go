package webmap

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	"github.com/voxeldb/voxeldb/internal/admin/mapsource"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

var stone, dirt = voxel.Block(1), voxel.Block(2)

// A browser calls a handler, and counts what that asks of its source.
type browser struct {
	*testing.T
	handler *Handler
	source  mapdata.Source

	queries, sampled int    // the latter are chunks or pixels that had land
	onQuery          func() // may be nil
}

func browse(t *testing.T, source mapdata.Source, c Config) *browser {
	b := &browser{T: t, source: source}
	c.Source = b
	var err error
	b.handler, err = New(c)
	st.Check(t, err)
	return b
}

func mount(t *testing.T, w *store.World) *browser {
	return browse(t, mapdata.Open{World: w}, Config{Path: w.Path()})
}

func browsePath(t *testing.T, path string) *browser {
	source := mapsource.New(path)
	t.Cleanup(func() { st.Check(t, source.Close()) })
	return browse(t, source, Config{Path: path})
}

func (b *browser) Ask(ctx context.Context, name string, request []byte) ([]byte, error) {
	if b.queries++; b.onQuery != nil {
		b.onQuery()
	}
	answer, err := b.source.Ask(ctx, name, request)
	if name == "sample" && err == nil {
		var s mapdata.Sampled
		st.Check(b, msgpack.Unmarshal(answer, &s))
		for _, p := range s.Pieces {
			b.sampled += min(len(p.Pixels), 1)
		}
	}
	return answer, err
}

func (b *browser) request(ctx context.Context, call string) *httptest.ResponseRecorder {
	r := httptest.NewRecorder()
	b.handler.ServeHTTP(r, httptest.NewRequestWithContext(ctx, "GET", "http://localhost/"+b.handler.token+"/api/"+call, nil))
	return r
}

func get[T any](b *browser, call string) (answer T) {
	b.Helper()
	r := b.request(b.Context(), call)
	if _, isError := any(answer).(Error); isError != (r.Code != http.StatusOK) {
		b.Fatalf("%s: status %d: %s", call, r.Code, r.Body)
	}
	st.Check(b, json.Unmarshal(r.Body.Bytes(), &answer))
	return answer
}

func (b *browser) wantError(call string, want Kind) {
	b.Helper()
	if got := get[Error](b, call); got.Kind != want {
		b.Errorf("%s: got %v, want %s", call, got, want)
	}
}

// A shown is a tile as the page ends up with it.
type shown struct {
	*image.NRGBA
	damaged  bool
	requests int
}

func (b *browser) tile(call string) shown {
	b.Helper()
	s := shown{NRGBA: image.NewNRGBA(image.Rect(0, 0, TileSize, TileSize))}
	for s.requests = 1; ; s.requests++ {
		r := b.request(b.Context(), call)
		if r.Header().Get(PartialHeader) != "" {
			continue
		}
		if s.damaged = r.Header().Get(DamagedHeader) != ""; r.Code == http.StatusNoContent {
			return s
		}
		img, err := png.Decode(bytes.NewReader(r.Body.Bytes()))
		if err != nil || img.Bounds() != s.Rect {
			b.Fatalf("%s: %v: %.200s", call, err, r.Body)
		}
		draw.Draw(s.NRGBA, s.Rect, img, image.Point{}, draw.Src)
		return s
	}
}

// opaque returns the box around the opaque pixels, and their number.
func (s shown) opaque() (around image.Rectangle, n int) {
	for i := range TileSize * TileSize {
		if x, z := i%TileSize, i/TileSize; s.NRGBAAt(x, z).A == 255 {
			around, n = around.Union(image.Rect(x, z, x+1, z+1)), n+1
		}
	}
	return around, n
}

func (b *browser) wantOpaque(call string, want int) {
	b.Helper()
	_, n := b.tile(call).opaque()
	st.Equal(b, "opaque pixels of "+call, n, want)
}

// wantRendered compares a tile with what Render draws of a world.
func (b *browser) wantRendered(w *store.World, at position, below *int, more string) {
	b.Helper()
	side := TileSize << at.zoom
	box := st.Box(0, 0, 0, side, 1, side).Add(voxel.At(int(at.x)*side, 0, int(at.z)*side))
	call := fmt.Sprintf("tile?zoom=%d&x=%d&z=%d%s", at.zoom, at.x, at.z, more)
	if below != nil {
		call += fmt.Sprint("&below=", *below)
	}
	st.Check(b, w.View(func(tx *store.Tx) error {
		m, err := tx.Render(b.Context(), &store.RenderOptions{Box: &box, Scale: 1 / float64(int(1)<<at.zoom), Below: below})
		if err == nil && !bytes.Equal(m.Image.Pix, b.tile(call).Pix) {
			b.Errorf("%s differs from what Render draws", call)
		}
		return err
	}))
}

func memoryWorld(t *testing.T, shape schema.Shape, fill func(*store.Tx) error) *store.World {
	w, err := store.OpenMemory(&store.Options{Shape: shape})
	st.Check(t, err)
	t.Cleanup(func() { st.Check(t, w.Close()) })
	st.Check(t, w.Update(fill))
	return w
}

// hills writes uneven land with a lake and a cave, around the origin.
func hills(tx *store.Tx) error {
	err := tx.SetBlockType(schema.BlockType{ID: 9, Name: "water"})
	for x := -48; x < 80; x += 8 {
		for z := -40; z < 40; z += 8 {
			err = cmp.Or(err, tx.Fill(st.Box(x, 0, z, x+8, 8+(x*x+3*z+200)/8%23, z+8), voxel.Block(voxel.BlockID(1+(x+z+96)/8%5))))
		}
	}
	return cmp.Or(err, tx.Fill(st.Box(20, 25, 5, 40, 31, 30), voxel.Block(9)), tx.Fill(st.Box(-9, 2, -9, 9, 5, 9), voxel.Empty))
}

// pokes returns an Update that puts stone at some positions.
func pokes(at ...voxel.Pos) func(*store.Tx) error {
	return func(tx *store.Tx) (err error) {
		for _, p := range at {
			err = cmp.Or(err, tx.Poke(p, stone))
		}
		return err
	}
}
