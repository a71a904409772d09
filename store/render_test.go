package store_test

import (
	"context"
	"errors"
	"image"
	"image/color"
	"math"
	"path/filepath"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// renderWorld returns a world in which the nth box is filled with id n+1.
func renderWorld(t *testing.T, shape schema.Shape, boxes ...voxel.Box) *store.World {
	t.Helper()
	w, err := store.Open(filepath.Join(t.TempDir(), "world.db"), &store.Options{Shape: shape, SyncInterval: time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := w.Close(); err != nil {
			t.Error(err)
		}
	})
	for i, b := range boxes {
		if err := w.Update(func(tx *store.Tx) error { return tx.Fill(b, voxel.Block(voxel.BlockID(i+1))) }); err != nil {
			t.Fatal(err)
		}
	}
	return w
}

func renderSlab(x, z, width, depth int) voxel.Box {
	return voxel.Box{Min: voxel.At(x, 0, z), Max: voxel.At(x+width, 1, z+depth)}
}

func renderTry(ctx context.Context, w *store.World, opts *store.RenderOptions) (m *store.Map, err error) {
	err = w.View(func(tx *store.Tx) error {
		m, err = tx.Render(ctx, opts)
		return err
	})
	return m, err
}

func renderMap(t *testing.T, w *store.World, opts *store.RenderOptions) *store.Map {
	t.Helper()
	m, err := renderTry(t.Context(), w, opts)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func renderColor(id voxel.BlockID) color.NRGBA { return color.NRGBA(heightmap.DefaultColor(id, "")) }

// renderCount returns how many pixels show an unnamed id.
func renderCount(m *store.Map, id voxel.BlockID) (n int) {
	want := renderColor(id)
	for p := m.Image.Pix; len(p) > 0; p = p[4:] {
		if (color.NRGBA{p[0], p[1], p[2], p[3]}) == want {
			n++
		}
	}
	return n
}

func renderColumns(m *store.Map) image.Rectangle {
	return image.Rect(m.Box.Min.X, m.Box.Min.Z, m.Box.Max.X, m.Box.Max.Z)
}

func TestRenderCropsToTheSurfaceAndMagnifies(t *testing.T) {
	removed := renderSlab(900, 900, 1, 1)
	w := renderWorld(t, schema.Shape{}, renderSlab(-5, -3, 10, 4), renderSlab(14, 6, 1, 1), removed)
	if err := w.Poke(removed.Min, voxel.Empty); err != nil {
		t.Fatal(err)
	}
	m := renderMap(t, w, nil)
	if renderColumns(m) != image.Rect(-5, -3, 15, 7) || m.Scale != 16 || m.Image.Rect != image.Rect(0, 0, 320, 160) {
		t.Fatalf("drew %v at scale %v into %v", m.Box, m.Scale, m.Image.Rect)
	}
	if n := renderCount(m, 1); n != 40*16*16 {
		t.Errorf("the slab has %d pixels", n)
	}
	if corner, gap := m.Image.NRGBAAt(319, 159), m.Image.NRGBAAt(319, 0); corner != renderColor(2) || gap.A != 0 {
		t.Errorf("the corner is %v and the gap is %v", corner, gap)
	}
}

func TestRenderJoinsBothSidesOfTheSeam(t *testing.T) {
	for _, shape := range []schema.Shape{{SizeX: 256, SizeZ: 256}, {SizeX: 512}, schema.Huge} {
		w := renderWorld(t, shape, renderSlab(-10, -4, 30, 8), renderSlab(-10, -4, 1, 1))
		m := renderMap(t, w, &store.RenderOptions{Scale: 1})
		if renderColumns(m) != image.Rect(-10, -4, 20, 4) || renderCount(m, 1) != 239 || m.Image.NRGBAAt(0, 0) != renderColor(2) {
			t.Errorf("%v: drew %v with %d pixels of the slab", shape, m.Box, renderCount(m, 1))
		}
	}
}

func TestRenderKeepsTheOriginOfACoveredWorld(t *testing.T) {
	w := renderWorld(t, schema.Shape{SizeX: 512, SizeZ: 512}, renderSlab(0, 0, 512, 300), renderSlab(0, 303, 512, 209))
	m := renderMap(t, w, &store.RenderOptions{Scale: 1})
	if renderColumns(m) != image.Rect(0, 0, 512, 512) || renderCount(m, 1) != 512*300 || renderCount(m, 2) != 512*209 {
		t.Errorf("drew %v with %d and %d pixels", m.Box, renderCount(m, 1), renderCount(m, 2))
	}
}

func TestRenderDrawsTheBoxAsGiven(t *testing.T) {
	w := renderWorld(t, schema.Shape{SizeX: 512, SizeZ: 256, MinY: 0, MaxY: 8}, renderSlab(90, 0, 20, 2))
	// A whole lap from x 100 shows half of the slab at each end.
	box := voxel.Box{Min: voxel.At(100-3*512, 50, 0), Max: voxel.At(100-2*512, 50, 1)}
	m := renderMap(t, w, &store.RenderOptions{Box: &box, Scale: 2})
	if m.Image.Rect != image.Rect(0, 0, 1024, 2) || renderCount(m, 1) != 80 ||
		m.Image.NRGBAAt(19, 0) != renderColor(1) || m.Image.NRGBAAt(1004, 0) != renderColor(1) {
		t.Errorf("drew %v with %d pixels of the slab", m.Image.Rect, renderCount(m, 1))
	}
	box.Max.X++
	if _, err := renderTry(t.Context(), w, &store.RenderOptions{Box: &box}); !errors.Is(err, store.ErrOutOfBounds) {
		t.Errorf("a box wider than the world: got %v", err)
	}
}

func TestRenderKeepsDistantBuildsVisible(t *testing.T) {
	for name, c := range map[string]struct {
		shape  schema.Shape
		builds []voxel.Box
	}{
		"sparse":    {schema.Huge, []voxel.Box{renderSlab(5, 5, 3, 3), renderSlab(20000, 44000, 1, 1), renderSlab(44000, 20000, 9, 9)}},
		"in a line": {schema.Shape{}, []voxel.Box{renderSlab(0, 0, 8, 8), renderSlab(1e6, 0, 8, 8)}},
		"extremes":  {schema.Shape{}, []voxel.Box{renderSlab(math.MinInt32, math.MinInt32, 1, 1), renderSlab(math.MaxInt32-1, math.MaxInt32-1, 1, 1)}},
	} {
		m := renderMap(t, renderWorld(t, c.shape, c.builds...), nil)
		if size := m.Image.Rect.Size(); max(size.X, size.Y) > 2048 || min(size.X, size.Y) < 32 {
			t.Errorf("%s: the image is %v", name, size)
		}
		for i := range c.builds {
			if n := renderCount(m, voxel.BlockID(i+1)); n < 16 {
				t.Errorf("%s: build %d has %d pixels", name, i, n)
			}
		}
	}
}

func TestRenderRefusesAnOversizeImage(t *testing.T) {
	w := renderWorld(t, schema.Shape{}, renderSlab(0, 0, 1, 1), renderSlab(1e6, 1e6, 1, 1))
	for _, opts := range []store.RenderOptions{{Scale: 1}, {Box: new(w.Shape().Bounds()), Scale: 0.5}, {Box: new(renderSlab(0, 0, 1000, 1000)), Scale: 16}} {
		if _, err := renderTry(t.Context(), w, &opts); !errors.Is(err, store.ErrTooLarge) {
			t.Errorf("%v at scale %v: got %v", opts.Box, opts.Scale, err)
		}
	}
}

func TestRenderPrefersATypesOwnColour(t *testing.T) {
	w := renderWorld(t, schema.Shape{}, renderSlab(0, 0, 1, 1), renderSlab(1, 0, 1, 1))
	own := color.RGBA{200, 10, 90, 255}
	err := w.Update(func(tx *store.Tx) error {
		return errors.Join(
			tx.SetBlockType(schema.BlockType{ID: 1, Name: "grass", Color: own}),
			tx.SetBlockType(schema.BlockType{ID: 2, Name: "water"}))
	})
	if err != nil {
		t.Fatal(err)
	}
	img := renderMap(t, w, &store.RenderOptions{Scale: 1}).Image
	if img.NRGBAAt(0, 0) != color.NRGBA(own) || img.NRGBAAt(1, 0) != color.NRGBA(heightmap.DefaultColor(2, "water")) {
		t.Errorf("the pixels are %v", img.Pix)
	}
}

func TestRenderOfAnEmptyWorldIsBlank(t *testing.T) {
	m := renderMap(t, renderWorld(t, schema.Tiny), nil)
	if m.Box != (voxel.Box{}) || m.Image.Rect.Empty() || m.Image.NRGBAAt(0, 0).A != 0 {
		t.Errorf("drew %v into %v", m.Box, m.Image.Rect)
	}
}

func TestRenderReportsProgressAndStopsWhenCancelled(t *testing.T) {
	w := renderWorld(t, schema.Shape{}, renderSlab(-1, -1, 2, 2))
	var done, total int64
	renderMap(t, w, &store.RenderOptions{Progress: func(d, n int64) { done, total = d, n }})
	if done != total || total == 0 {
		t.Errorf("progress ended at %d of %d", done, total)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := renderTry(ctx, w, &store.RenderOptions{Progress: func(int64, int64) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
