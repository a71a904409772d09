package store_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// sightBlocks are named by the letters of a column. Each letter is its block's id too.
var sightBlocks = map[rune]schema.BlockType{
	'#': {Name: "stone"}, 'g': {Name: "grass"}, 's': {Name: "sand"}, 'l': {Name: "lava"},
	'~': {Name: "minecraft:water[level=0]"}, 'k': {Name: "minecraft:kelp_plant"},
	'f': {Name: "fog", NotSurface: true},
	'b': {Name: "minecraft:barrier"}, 'i': {Name: "minecraft:light[level=9,waterlogged=false]"}, 'v': {Name: "minecraft:structure_void"},
	'w': {Name: "minecraft:barrier[waterlogged=true]"}, 'm': {Name: "mod:barrier"},
	'c': {Name: "minecraft:light", Color: color.RGBA{250, 0, 0, 255}},
}

func defineSightBlocks(t *testing.T, tx *store.Tx) {
	for letter, block := range sightBlocks {
		block.ID = voxel.BlockID(letter)
		check(t, tx.SetBlockType(block))
	}
}

// stack writes a column from top downwards. A space is air.
func stack(t *testing.T, tx *store.Tx, top voxel.Pos, letters string) {
	for i, letter := range letters {
		if letter != ' ' {
			check(t, tx.Poke(top.Sub(voxel.At(0, i, 0)), voxel.Block(voxel.BlockID(letter))))
		}
	}
}

// seenIn returns the colour of a lone column, which no terrain shades.
func seenIn(t *testing.T, top int, letters string, opts store.RenderOptions) color.NRGBA {
	t.Helper()
	w, err := store.OpenMemory(nil)
	check(t, err)
	defer func() { check(t, w.Close()) }()
	update(t, w, func(tx *store.Tx) {
		defineSightBlocks(t, tx)
		stack(t, tx, voxel.At(0, top, 0), letters)
	})
	opts.Box = new(renderSlab(0, 0, 1, 1))
	return renderMap(t, w, &opts).Image.NRGBAAt(0, 0)
}

func colorOfLetter(letter rune) color.NRGBA {
	block, found := sightBlocks[letter]
	if !found || block.Color.A != 0 {
		return color.NRGBA(block.Color)
	}
	return color.NRGBA(heightmap.DefaultColor(0, block.Name))
}

func brightness(c color.NRGBA) int { return int(c.R) + int(c.G) + int(c.B) }

func TestRenderLooksThroughInvisibleBlocks(t *testing.T) {
	for letters, want := range map[string]rune{
		"b g": 'g', "ivbfg#": 'g', "b" + strings.Repeat(" ", 99) + "s": 's', "bb": ' ', "w": '~', "b ~": '~', "m g": 'm', "c g": 'c',
	} {
		for _, scale := range []float64{1, 1.0 / 8} {
			equal(t, fmt.Sprintf("%q at scale %v", letters, scale), seenIn(t, 1, letters, store.RenderOptions{Scale: scale}), colorOfLetter(want))
		}
	}
}

func TestRenderBelowShowsTheFloorThatAPlayerWouldStandOn(t *testing.T) {
	for _, c := range []struct {
		why, letters string
		start        int // the index of the letter at the height given
		want         rune
	}{
		{"above everything", "g  s", -9, 'g'},
		{"standing on the ground", "g  s", -1, 'g'},
		{"in the top of a roof", "##  l", 0, 'l'},
		{"inside rock", "g" + strings.Repeat("#", 70) + "  s#  l", 2, 's'},
		{"just under a roof", "#  s", 1, 's'},
		{"standing in a tunnel", "#  s  l", 2, 's'},
		{"over absent chunks", "#" + strings.Repeat(" ", 200) + "l", 0, 'l'},
		{"over a crack", "## g#  s", 1, 's'},
		{"over only cracks", "## g# s", 1, 'g'},
		{"over a cave of fog", "##ffs", 1, 's'},
		{"over a flooded cave", "##~", 1, '~'},
		{"in the top of the only floor", "#  l##", 3, 'l'},
		{"under everything", "g#", 2, ' '},
	} {
		for _, top := range []int{0, 31, 32, 33, math.MaxInt32 - 10, math.MinInt32 + 300} {
			got := seenIn(t, top, c.letters, store.RenderOptions{Scale: 1, Below: new(top - c.start)})
			equal(t, fmt.Sprint(c.why, ", from y ", top), got, colorOfLetter(c.want))
		}
	}
	if rock := seenIn(t, 9, "g####", store.RenderOptions{Below: new(7)}); rock.A != 255 || brightness(rock) > brightness(colorOfLetter('#'))/3 {
		t.Errorf("solid rock is %v", rock)
	}
	equal(t, "the highest height", seenIn(t, 0, "g", store.RenderOptions{Below: new(math.MaxInt)}), colorOfLetter('g'))
	equal(t, "the lowest height", seenIn(t, 0, "g", store.RenderOptions{Below: new(math.MinInt)}), color.NRGBA{})
}

func TestDeeperWaterIsDarker(t *testing.T) {
	sea := func(depth int, opts store.RenderOptions) color.NRGBA {
		return seenIn(t, 3, "~"+strings.Repeat("k", depth-1)+"s", opts)
	}
	last := math.MaxInt
	for _, depth := range []int{1, 2, 4, 6, 7, 12, 31} {
		c := sea(depth, store.RenderOptions{Scale: 0.5})
		if brightness(c) >= last || c.B < c.R+40 {
			t.Errorf("water of depth %d is %v", depth, c)
		}
		last = brightness(c)
	}
	equal(t, "the deepest water", sea(300, store.RenderOptions{}), sea(32, store.RenderOptions{}))
	equal(t, "water from within", sea(20, store.RenderOptions{Below: new(-7)}), sea(10, store.RenderOptions{}))
	equal(t, "water on a far map", sea(20, store.RenderOptions{Scale: 1.0 / 3}), colorOfLetter('~'))
}

func TestMapsOfAdjacentBoxesJoinWithoutASeam(t *testing.T) {
	const side = 96
	for _, shape := range []schema.Shape{{}, {SizeX: 256, SizeZ: 256}} {
		w, random := newWorld(t, &store.Options{Shape: shape}), rand.New(rand.NewPCG(1, 2))
		update(t, w, func(tx *store.Tx) {
			defineSightBlocks(t, tx)
			for range 400 {
				corner := voxel.At(random.IntN(side)-side/2, random.IntN(70), random.IntN(side)-side/2)
				size := voxel.At(random.IntN(9), random.IntN(20), random.IntN(9))
				check(t, tx.Fill(voxel.Span(corner, corner.Add(size)), voxel.Block(voxel.BlockID("#gs~b"[random.IntN(5)]))))
			}
		})
		for _, opts := range []store.RenderOptions{{Scale: 4}, {Scale: 1}, {Scale: 0.5}, {Scale: 1.0 / 8}, {Scale: 2, Below: new(40)}, {Scale: 0.25, Below: new(40)}} {
			opts.Box = new(renderSlab(-side/2, -side/2, side, side))
			whole := renderMap(t, w, &opts).Image
			for i := range 16 {
				x, z := i%4*side/4, i/4*side/4
				opts.Box = new(renderSlab(x-side/2, z-side/2, side/4, side/4))
				if p, differ := firstDifference(renderMap(t, w, &opts).Image, whole, image.Pt(int(float64(x)*opts.Scale), int(float64(z)*opts.Scale))); differ {
					t.Fatalf("%v at scale %v: pixel %v of %v is not that of the whole map", shape, opts.Scale, p, opts.Box)
				}
			}
		}
	}
}

func firstDifference(part, whole *image.NRGBA, at image.Point) (p image.Point, found bool) {
	for p.Y = 0; p.Y < part.Rect.Dy(); p.Y++ {
		for p.X = 0; p.X < part.Rect.Dx(); p.X++ {
			if part.NRGBAAt(p.X, p.Y) != whole.NRGBAAt(at.X+p.X, at.Y+p.Y) {
				return p, true
			}
		}
	}
	return p, false
}

func TestRenderLoadsOnlyTheChunksThatItMustLookInto(t *testing.T) {
	path := closedWorld(t, func(tx *store.Tx) {
		defineSightBlocks(t, tx)
		stack(t, tx, voxel.At(0, 1e9, 0), "#")
		stack(t, tx, voxel.At(0, 0, 0), "#")
		stack(t, tx, voxel.At(0, -1e9, 0), "s"+strings.Repeat("#", 999))
		stack(t, tx, voxel.At(100, 1e9, 0), strings.Repeat("#", 999))
	})
	misses := func(below *int) uint64 {
		w := openAt(t, path, &store.Options{ReadOnly: true})
		m := renderMap(t, w, &store.RenderOptions{Box: new(renderSlab(0, 0, 1, 1)), Scale: 1, Below: below})
		equal(t, "it shows the sand", m.Image.NRGBAAt(0, 0) == colorOfLetter('s'), below != nil)
		return w.Stats().CacheMisses
	}
	if more := misses(new(0)) - misses(nil); more == 0 || more > 2 {
		t.Errorf("looking down through two chunks took %d more loads", more)
	}
}

func TestOnlyAMapThatNeedsADamagedChunkFails(t *testing.T) {
	path := closedWorld(t, func(tx *store.Tx) {
		defineSightBlocks(t, tx)
		stack(t, tx, voxel.At(0, 9, 0), "~~s")
		stack(t, tx, voxel.At(1000, 9, 0), "b g")
	})
	flipValues(t, path, "regions")
	w := openAt(t, path, &store.Options{ReadOnly: true})
	sea := store.RenderOptions{Box: new(renderSlab(0, 0, 1, 1))}
	equal(t, "the sea", renderMap(t, w, &sea).Image.NRGBAAt(0, 0), colorOfLetter('~'))
	sea.Below = new(8)
	wantErr(t, errOf(renderTry(t.Context(), w, &sea)), store.ErrCorrupt)
	wantErr(t, errOf(renderTry(t.Context(), w, nil)), store.ErrCorrupt)
}

func TestRenderCanBeCancelledAfterItsLastRead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	b := renderSlab(100, 100, 1, 1)
	_, err := renderTry(ctx, renderWorld(t, schema.Shape{}, b), &store.RenderOptions{Box: &b, Progress: func(int64, int64) { cancel() }})
	equal(t, "cancelled", errors.Is(err, context.Canceled), true)
}
