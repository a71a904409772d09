package browsertest

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
)

// A hue is a colour of the map, whatever its shading.
type hue string

const (
	void    hue = "void"
	red     hue = "red"
	green   hue = "green"
	blue    hue = "blue"
	yellow  hue = "yellow"
	magenta hue = "magenta"
)

// hueAt returns the colour that is a number of CSS pixels from the middle of the map.
func (b *tab) hueAt(right, down float64) hue {
	b.t.Helper()
	pixel := b.eval(`(right, down) => {
		const map = document.getElementById('map');
		const copy = new OffscreenCanvas(1, 1).getContext('2d');
		copy.drawImage(map, -Math.floor(map.width / 2 + right * devicePixelRatio), -Math.floor(map.height / 2 + down * devicePixelRatio));
		return [...copy.getImageData(0, 0, 1, 1).data];
	}`, right, down).Arr()
	r, g, bl := pixel[0].Int(), pixel[1].Int(), pixel[2].Int()
	brightest := max(r, g, bl)
	if brightest < 50 {
		return void
	}
	strong := func(channel int) bool { return channel*10 > brightest*6 }
	hues := map[[3]bool]hue{
		{true, false, false}: red, {false, true, false}: green, {false, false, true}: blue,
		{true, true, false}: yellow, {true, false, true}: magenta,
	}
	if h, ok := hues[[3]bool{strong(r), strong(g), strong(bl)}]; ok {
		return h
	}
	return hue(fmt.Sprint(r, g, bl))
}

func (b *tab) wantHue(right, down float64, want hue) {
	b.t.Helper()
	eventually(b.t, fmt.Sprintf("%s at (%v, %v) from the middle", want, right, down), func() (string, bool) {
		got := b.hueAt(right, down)
		return string(got), got == want
	})
}

//go:embed audit.js
var audit string

// audit checks the layout, the labels and the contrast of the page as it is, on both screens.
func (b *tab) audit(state string) {
	b.t.Helper()
	other := map[screen]screen{desktop: phone, phone: desktop}[b.screen]
	for _, s := range []screen{other, b.screen} {
		b.resize(s)
		b.await(fmt.Sprintf(`document.getElementById('map').width === %v`, float64(s.width)*s.pixelRatio))
		b.settle()
		for _, fault := range b.eval("() => {" + audit + "\nreturn findFaults(); }").Arr() {
			b.t.Errorf("%s, on a %s: %s", state, s.name, fault.Str())
		}
		if *shots != "" {
			png, err := b.page.Screenshot(false, nil)
			b.check(err)
			b.check(os.WriteFile(filepath.Join(*shots, state+"-"+s.name+".png"), png, 0o666))
		}
	}
}
