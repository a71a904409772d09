package heightmap_test

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"math"
	"testing"

	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/voxel"
)

var gray = color.RGBA{120, 120, 120, 255}

func columns(x, z, width, depth int) voxel.Box {
	return voxel.Box{Min: voxel.At(x, 0, z), Max: voxel.At(x+width, 0, z+depth)}
}

// draw maps a terrain in gray. The terrain's coordinates count from b.Min.
func draw(t *testing.T, b voxel.Box, scale float64, terrain func(x, z int) heightmap.Surface) *image.NRGBA {
	t.Helper()
	canvas, err := heightmap.NewCanvas(b, scale)
	if err != nil {
		t.Fatal(err)
	}
	first, last := heightmap.Of(b.Min.X, b.Min.Z), heightmap.Of(b.Max.X-1, b.Max.Z-1)
	for p := range voxel.Span(voxel.At(first.X, 0, first.Z), voxel.At(last.X, 0, last.Z)).All() {
		var tile heightmap.Tile
		at := heightmap.Pos{X: p.X, Z: p.Z}
		left, top := at.Origin()
		for i := range 256 * 256 {
			tile.Set(i%256, i/256, terrain(left+i%256-b.Min.X, top+i/256-b.Min.Z))
		}
		canvas.Add(at, &tile)
	}
	return canvas.Image(func(voxel.BlockID) color.RGBA { return gray })
}

func TestLevelGroundHasItsColourAndNoSurfaceIsTransparent(t *testing.T) {
	img := draw(t, columns(-2, -2, 4, 3), 5, func(x, _ int) heightmap.Surface {
		if x == 1 {
			return heightmap.Surface{}
		}
		return heightmap.Surface{Y: -40, ID: 1}
	})
	if img.Rect != image.Rect(0, 0, 20, 15) {
		t.Fatalf("the image is %v", img.Rect)
	}
	for i := range 20 * 15 {
		want := color.NRGBA(gray)
		if i%20/5 == 1 {
			want = color.NRGBA{}
		}
		if got := img.NRGBAAt(i%20, i/20); got != want {
			t.Fatalf("pixel %d,%d is %v, want %v", i%20, i/20, got, want)
		}
	}
}

func TestTileBordersLeaveNoTrace(t *testing.T) {
	hills := func(x, z int) heightmap.Surface { return heightmap.Surface{Y: (x*x + 3*z*x) % 17, ID: 1} }
	for _, scale := range []float64{1.0 / 3, 1, 4} {
		inside, across := draw(t, columns(10, 10, 60, 60), scale, hills), draw(t, columns(-31, 227, 60, 60), scale, hills)
		if !bytes.Equal(inside.Pix, across.Pix) {
			t.Errorf("at scale %v, the same hills look different across four tiles", scale)
		}
	}
}

func TestLightComesFromTheUpperLeft(t *testing.T) {
	pyramid := draw(t, columns(0, 0, 21, 21), 1, func(x, z int) heightmap.Surface {
		return heightmap.Surface{Y: -max(x-10, 10-x, z-10, 10-z), ID: 1}
	})
	west, east := pyramid.NRGBAAt(5, 10).R, pyramid.NRGBAAt(15, 10).R
	north, south := pyramid.NRGBAAt(10, 5).R, pyramid.NRGBAAt(10, 15).R
	if west < east+15 || north < south+15 {
		t.Errorf("the slopes are: west %d, east %d, north %d, south %d", west, east, north, south)
	}
	tower := draw(t, columns(0, 0, 21, 21), 1, func(x, z int) heightmap.Surface {
		if x == 10 && z == 10 {
			return heightmap.Surface{Y: 12, ID: 1}
		}
		return heightmap.Surface{ID: 1}
	})
	if before, behind, beyond := tower.NRGBAAt(8, 8).R, tower.NRGBAAt(12, 12).R, tower.NRGBAAt(18, 18).R; behind > before-15 || beyond != before {
		t.Errorf("the ground is %d before a tower, %d behind it and %d far beyond", before, behind, beyond)
	}
}

func TestReducedPixelShowsTheHighestColumn(t *testing.T) {
	canvas, err := heightmap.NewCanvas(columns(0, 0, 1000, 1001), 0.001)
	if err != nil {
		t.Fatal(err)
	}
	var low, high heightmap.Tile
	low.Set(0, 0, heightmap.Surface{Y: -8, ID: 1})
	high.Set(7, 7, heightmap.Surface{Y: -3, ID: 2})
	canvas.Add(heightmap.Pos{X: 2, Z: 1}, &high)
	canvas.Add(heightmap.Pos{}, &low)
	canvas.Add(heightmap.Pos{X: -1, Z: 4}, &low)
	img := canvas.Image(nil)
	if img.Rect != image.Rect(0, 0, 1, 2) || img.NRGBAAt(0, 0) != color.NRGBA(heightmap.DefaultColor(2, "")) || img.NRGBAAt(0, 1).A != 0 {
		t.Errorf("got %v with pixels %v", img.Rect, img.Pix)
	}
}

func TestCanvasRefusesWhatItCannotDraw(t *testing.T) {
	widest := voxel.Box{Min: voxel.At(math.MinInt, 0, 0), Max: voxel.At(math.MaxInt, 0, 1)}
	for b, scale := range map[voxel.Box]float64{columns(0, 0, 8193, 8192): 1, columns(0, 0, 1, 1): 1e300, widest: 1} {
		if _, err := heightmap.NewCanvas(b, scale); !errors.Is(err, errs.ErrTooLarge) {
			t.Errorf("%v at scale %v: got %v, want ErrTooLarge", b, scale, err)
		}
	}
	for _, scale := range []float64{0, -1, math.NaN()} {
		if _, err := heightmap.NewCanvas(columns(0, 0, 1, 1), scale); err == nil {
			t.Errorf("scale %v was accepted", scale)
		}
	}
	if _, err := heightmap.NewCanvas(columns(0, 0, 5, 0), 1); err == nil {
		t.Error("a box without columns was accepted")
	}
}
