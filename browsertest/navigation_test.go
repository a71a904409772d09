package browsertest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
)

func TestTheMousePansAndZooms(t *testing.T) {
	b := open(t, desktop, serve(meadow(t)).url)
	b.wantView(view{1024, -512, 2}) // on what is built
	b.wantHue(0, 0, red)
	b.audit("start")

	b.drag(b.within("#map", 1, 1), b.within("#map", 101, 41))
	b.wantView(view{974, -532, 2})
	b.wantHue(100, 40, red)
	b.wantHue(0, 0, green)
	b.wantGone("#column-panel") // a drag is no click
	b.wantText("#readout", "x 1024 z -512 y 20 brick")

	b.check(b.page.Mouse.Scroll(0, -240, 1))
	b.wantView(view{999, -522, 4}) // the house stays under the pointer
	b.check(b.page.Mouse.MoveTo(b.within("#map", 1, 1)))
	b.wantText("#readout", "x 999 z -522 y 10 grass")

	b.click("#zoom-out")
	b.wantView(view{999, -522, 2})
	b.wantText("#scale", "20 blocks")
}

func TestFingersPanPinchAndTap(t *testing.T) {
	b := open(t, phone, serve(meadow(t)).url+overHouse.String())
	at := func(right, down float64) proto.Point { return b.within("#map", right, down) }

	b.swipe([]proto.Point{at(0, 0)}, []proto.Point{at(-80, 120)})
	b.wantView(view{1044, -542, 4})
	b.swipe([]proto.Point{at(-100, 120), at(-60, 120)}, []proto.Point{at(-120, 120), at(-40, 120)})
	b.wantView(view{1034, -527, 8}) // the house stays between the fingers
	b.wantGone("#column-panel")

	tap := at(-76, 124)
	b.check(b.page.Touch.Tap(tap.X, tap.Y))
	b.wantText("#column-panel", "Column 1024, -512", "brick")
	b.wantView(view{1034, -511.5, 8}) // it has moved from under the panel
}

func TestTheKeyboardDoesItAll(t *testing.T) {
	b := open(t, desktop, serve(meadow(t)).url+overHouse.String())
	for range 4 { // past the cut, the place and its button
		b.press(input.Tab)
	}
	b.await(`document.activeElement.id === 'map'`)
	b.wantText("#keys", "pan")

	b.press(input.ArrowRight, input.ArrowRight, input.ArrowLeft, input.ArrowUp, input.ArrowUp, input.ArrowDown, input.Equal, input.Equal, input.Minus)
	b.wantView(view{1048, -536, 8})
	b.check(b.page.KeyActions().Press(input.ShiftLeft).Type(input.ArrowRight).Do())
	b.press(input.Enter)
	b.wantText("#column-panel", "Column 1049, -536", "grass")
	b.audit("keyboard")
	b.press(input.Escape)
	b.wantGone("#column-panel")
	b.press(input.Home)
	b.wantView(view{1024, -512, 2})
}

func TestZoomReachesFromSingleBlocksToAWholeSparseWorld(t *testing.T) {
	g := meadow(t)
	const far = 2_000_000_000
	g.act("", 0, square(-far, 0, far, 1, gold))
	b := open(t, phone, serve(g).url)
	b.wantHue(0, 0, red) // not on the emptiness between the two

	b.click("#show-all")
	eventually(t, "a view of both", func() (string, bool) { return b.view().String(), b.view().z > far/4 })
	v := b.view()
	b.settle()
	nearby := func(x, z float64) (hues []hue) {
		for i := range 9 {
			hues = append(hues, b.hueAt((x-v.x)*v.scale+float64(i%3-1)/2, (z-v.z)*v.scale+float64(i/3-1)/2))
		}
		return hues
	}
	if outpost, home := nearby(-far, far), nearby(1024, -512); !slices.Contains(outpost, yellow) || !slices.ContainsFunc(home, func(h hue) bool { return h != void }) {
		t.Errorf("the outpost is drawn as %v, and the meadow as %v", outpost, home)
	}
	b.audit("sparse")

	// The edge of one block is sharp to a pixel of the screen, of which there are two to a CSS pixel.
	b.jump(view{1032, -512, 64}.String())
	b.wantHue(-0.5, 8, red)
	b.wantHue(0, 8, green)

	b.jump(view{50000, 0, 1}.String())
	b.wantText("#notices", "Nothing is stored here")
	b.audit("nothing-here")
	b.click("#notices button")
	b.wantHue(0, 0, red)
	b.wantGone("#notices")
}

func TestTheMapContinuesAcrossASeam(t *testing.T) {
	g := newGame(t, schema.Shape{SizeX: 768, SizeZ: 768, MaxY: 64})
	g.act("", 0, square(0, 1, 0, 60, grass), square(-20, 2, 0, 20, brick), square(20, 2, 0, 20, lapis))
	b := open(t, desktop, serve(g).url+view{10, 0, 4}.String())
	b.wantHue(-50, 8, red)
	b.wantHue(-30, -8, blue)
	b.audit("seam")

	b.press(input.ArrowLeft)
	b.wantView(view{754, 0, 4})
	b.wantText("#readout", "x 754 z 0 y 2 brick")

	g.act("", 0, square(0, 3, 0, 4, gold))
	for _, corner := range [][2]float64{{48, -8}, {48, 8}, {64, -8}, {64, 8}} {
		b.wantHue(corner[0], corner[1], yellow)
	}

	// A tile is now wider than the world, which repeats every 192 pixels.
	b.jump(view{0, 0, 0.25}.String())
	for lap := -2.0; lap <= 2; lap++ {
		b.wantHue(192*lap-5, 194, red)
		b.wantHue(192*lap+5, 194, blue)
		b.wantHue(192*lap+100, 194, void)
	}
	b.audit("laps")
}

func TestGoToFindsAPlaceOrSaysWhatIsWrong(t *testing.T) {
	b := open(t, desktop, serve(meadow(t)).url+view{0, 0, 1}.String())
	for text, want := range map[string][2]int{"1024, -512": {1024, -512}, "1000 64 -500": {1000, -500}, "(z=-480.5, x=990)": {990, -481}} {
		b.enter("#goto", text)
		b.wantText("#column-title", fmt.Sprintf("Column %d, %d", want[0], want[1]))
		b.wantView(view{float64(want[0]) + 0.5, float64(want[1]) + 0.5, 4})
	}
	for text, want := range map[string]string{"home": "Enter x and z, such as 120, -45.", "3000000000, 0": "That is outside the world."} {
		b.enter("#goto", text)
		storetest.Equal(t, "the message", b.eval(`() => document.getElementById('goto').validationMessage`).Str(), want)
	}
}

func TestDimensionsAndTheCutSurviveAReload(t *testing.T) {
	g := meadow(t)
	nether := storetest.Dimension(t, g.World, "the nether", schema.Shape{MaxY: 128})
	storetest.Check(t, nether.Update(square(-96, 127, 64, 32, lapis)))
	storetest.Check(t, nether.Update(square(-96, 30, 64, 32, brick)))
	b := open(t, desktop, serve(g).url+overHouse.String())

	b.enter("#below", "15")
	b.wantHue(0, 0, yellow)
	b.click("#below-clear")
	b.wantHue(0, 0, red)

	b.choose("#dimension", "the nether")
	b.wantHue(0, 0, blue)
	b.enter("#below", "100")
	b.wantHue(0, 0, red)
	b.enter("#goto", "-90, 60")
	b.wantField("column", "-90,60")
	before := b.fragment().Encode()

	b.reload()
	b.wantText("#column-panel", "Column -90, 60", "brick Height 30")
	b.wantText("#dimension", "the nether")
	b.wantText("#below", "100")
	b.wantHue(-40, 0, red)
	b.audit("nether")
	storetest.Equal(t, "the URL", b.fragment().Encode(), before)

	b.expectFailures = true
	storetest.Check(t, g.DropDimension("the nether"))
	b.wantText("#notices", "no such dimension", "the nether")
	b.wantView(view{1024, -512, 2})

	b.jump("#x=NaN&z=1e99&scale=-1&below=up&time=1e18&column=3")
	b.wantView(view{1024, -512, 2})
	b.wantHue(0, 0, red)
}
