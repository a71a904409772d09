package browsertest

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
	"github.com/ysmood/gson"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
)

// patience is how long a condition may take to come true. Only a failing test waits that long.
const patience = 30 * time.Second

type screen struct {
	name          string
	width, height int
	pixelRatio    float64
	touch         bool
}

var (
	desktop = screen{"desktop", 1280, 800, 1, false}
	phone   = screen{"phone", 390, 844, 2, true}
)

// A tab is a page of the browser. Its methods fail the test if they cannot do their work.
type tab struct {
	t      *testing.T
	page   *rod.Page
	screen screen

	mu             sync.Mutex
	complaints     []string
	failedRequests []string
	expectFailures bool // requests are meant to fail in this test
}

// open shows a page, and waits until it has drawn what it can.
func open(t *testing.T, s screen, address string) *tab {
	t.Helper()
	page, err := browser.Page(proto.TargetCreateTarget{NewWindow: true}) // a tab in the background would not draw
	storetest.Check(t, err)
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	b := &tab{t: t, page: page.Context(ctx)}
	b.watch(address)
	t.Cleanup(func() {
		defer cancel()
		b.reportComplaints()
		b.check(page.Close())
	})
	b.resize(s)
	b.check(b.page.Navigate(address))
	b.settle()
	return b
}

func (b *tab) check(err error) {
	b.t.Helper()
	storetest.Check(b.t, err)
}

// watch collects what the page logs, throws, or requests from outside the viewer's own path.
func (b *tab) watch(address string) {
	base, _, _ := strings.Cut(address, "#")
	note := func(list *[]string, line string) {
		b.mu.Lock()
		defer b.mu.Unlock()
		*list = append(*list, line)
	}
	go b.page.EachEvent(
		func(e *proto.RuntimeExceptionThrown) {
			thrown := cmp.Or(e.ExceptionDetails.Exception, new(proto.RuntimeRemoteObject))
			note(&b.complaints, e.ExceptionDetails.Text+" "+thrown.Description)
		},
		func(e *proto.RuntimeConsoleAPICalled) { note(&b.complaints, "a call of console."+string(e.Type)) },
		func(e *proto.LogEntryAdded) {
			switch entry := e.Entry; {
			case entry.Source == proto.LogLogEntrySourceNetwork:
				note(&b.failedRequests, entry.URL+": "+entry.Text)
			case entry.Level != proto.LogLogEntryLevelVerbose:
				note(&b.complaints, entry.Text) // violations of the policy are among these
			}
		},
		func(e *proto.NetworkRequestWillBeSent) {
			// Chromium draws the icon of a date input from a data URL of its own.
			if !strings.HasPrefix(e.Request.URL, base) && !strings.HasPrefix(e.Request.URL, "data:") {
				note(&b.complaints, "a request for "+e.Request.URL)
			}
		},
	)()
}

func (b *tab) reportComplaints() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.expectFailures {
		b.complaints = append(b.complaints, b.failedRequests...)
	}
	for _, complaint := range b.complaints {
		b.t.Error("the browser reports: " + complaint)
	}
}

func (b *tab) resize(s screen) {
	b.t.Helper()
	b.screen = s
	b.check(b.page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: s.width, Height: s.height, DeviceScaleFactor: s.pixelRatio, Mobile: s.touch}))
	b.check(proto.EmulationSetTouchEmulationEnabled{Enabled: s.touch}.Call(b.page))
}

// eval calls a JavaScript function in the page.
func (b *tab) eval(function string, args ...any) gson.JSON {
	b.t.Helper()
	result, err := b.page.Eval(function, args...)
	b.check(err)
	return result.Value
}

// eventually waits until look approves of what it sees. It returns that for the report of a failure.
func eventually(t *testing.T, want string, look func() (seen string, ok bool)) {
	t.Helper()
	ticker := time.NewTicker(40 * time.Millisecond)
	defer ticker.Stop()
	for deadline := time.Now().Add(patience); ; <-ticker.C {
		seen, ok := look()
		if ok {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("waited for %s, but last saw %q", want, seen)
		}
	}
}

// await waits until a JavaScript expression is true.
func (b *tab) await(expression string) {
	b.t.Helper()
	eventually(b.t, expression, func() (string, bool) {
		value := b.eval("() => " + expression)
		return value.String(), value.Bool()
	})
}

// settle waits until every tile in view has been drawn.
func (b *tab) settle() {
	b.t.Helper()
	b.await(`document.getElementById('map')?.ariaBusy === 'false'`)
}

func (b *tab) reload() {
	b.t.Helper()
	b.check(b.page.Reload())
	b.settle()
}

// jump edits the fragment of the URL, as a user may.
func (b *tab) jump(fragment string) {
	b.t.Helper()
	b.eval(`(fragment) => new Promise((done) => { addEventListener('hashchange', () => done(), { once: true }); location.hash = fragment; })`, fragment)
}

// text returns what the user can read in an element, or the value of an input.
func (b *tab) text(selector string) string {
	b.t.Helper()
	return b.eval(`(selector) => {
		const found = document.querySelector(selector);
		return found?.checkVisibility() ? (found.matches('input, select') ? found.value : found.innerText) : '';
	}`, selector).Str()
}

// wantText waits until an element has some phrases. Any run of white space counts as one space.
func (b *tab) wantText(selector string, phrases ...string) {
	b.t.Helper()
	for _, phrase := range phrases {
		eventually(b.t, fmt.Sprintf("%q in %s", phrase, selector), func() (string, bool) {
			text := strings.Join(strings.Fields(b.text(selector)), " ")
			return text, strings.Contains(text, phrase)
		})
	}
}

// wantGone waits until an element is hidden or empty.
func (b *tab) wantGone(selector string) {
	b.t.Helper()
	eventually(b.t, "nothing in "+selector, func() (string, bool) {
		text := b.text(selector)
		return text, text == ""
	})
}

func (b *tab) fragment() url.Values {
	b.t.Helper()
	fields, err := url.ParseQuery(b.eval(`() => location.hash.slice(1)`).Str())
	b.check(err)
	return fields
}

// wantField waits until the URL has a value, or lacks the field if want is empty.
func (b *tab) wantField(name, want string) {
	b.t.Helper()
	eventually(b.t, name+"="+want+" in the URL", func() (string, bool) {
		fields := b.fragment()
		return fields.Encode(), fields.Get(name) == want
	})
}

// A view is the centre of the map, and its pixels per block.
type view struct{ x, z, scale float64 }

func (v view) String() string { return fmt.Sprintf("#x=%v&z=%v&scale=%v", v.x, v.z, v.scale) }

// view returns what the URL says, or the zero view.
func (b *tab) view() view {
	b.t.Helper()
	fields := b.fragment()
	number := func(name string) float64 {
		value, _ := strconv.ParseFloat(fields.Get(name), 64)
		return value
	}
	return view{number("x"), number("z"), number("scale")}
}

// wantView waits until the URL has a view, to within a pixel and a half.
func (b *tab) wantView(want view) {
	b.t.Helper()
	eventually(b.t, want.String(), func() (string, bool) {
		got := b.view()
		return got.String(), math.Abs(got.scale/want.scale-1) < 0.01 && math.Hypot(got.x-want.x, got.z-want.z)*want.scale < 1.5
	})
}

// within returns the point that is a number of pixels from the middle of an element.
func (b *tab) within(selector string, right, down float64) proto.Point {
	b.t.Helper()
	b.await(fmt.Sprintf(`document.querySelector(%q)?.checkVisibility()`, selector))
	box := b.eval(`(selector) => {
		const found = document.querySelector(selector);
		found.scrollIntoView({ block: 'nearest' });
		return found.getBoundingClientRect().toJSON();
	}`, selector)
	middle := func(from, to string) float64 { return (box.Get(from).Num() + box.Get(to).Num()) / 2 }
	return proto.Point{X: middle("left", "right") + right, Y: middle("top", "bottom") + down}
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.clickAt(b.within(selector, 0, 0))
}

func (b *tab) clickAt(p proto.Point) {
	b.t.Helper()
	b.check(b.page.Mouse.MoveTo(p))
	b.check(b.page.Mouse.Click(proto.InputMouseButtonLeft, 1))
}

func (b *tab) drag(from, to proto.Point) {
	b.t.Helper()
	b.check(b.page.Mouse.MoveTo(from))
	b.check(b.page.Mouse.Down(proto.InputMouseButtonLeft, 1))
	b.check(b.page.Mouse.MoveLinear(to, 3))
	b.check(b.page.Mouse.Up(proto.InputMouseButtonLeft, 1))
}

// swipe puts fingers down at some points, moves them to others, and lifts them.
func (b *tab) swipe(from, to []proto.Point) {
	b.t.Helper()
	fingers := func(progress float64) (points []*proto.InputTouchPoint) {
		for i, p := range from {
			points = append(points, &proto.InputTouchPoint{X: p.X + (to[i].X-p.X)*progress, Y: p.Y + (to[i].Y-p.Y)*progress, ID: new(float64(i))})
		}
		return points
	}
	b.check(b.page.Touch.Start(fingers(0)...))
	b.check(b.page.Touch.Move(fingers(0.5)...))
	b.check(b.page.Touch.Move(fingers(1)...))
	b.check(b.page.Touch.End())
}

func (b *tab) press(keys ...input.Key) {
	b.t.Helper()
	b.check(b.page.Keyboard.Type(keys...))
}

// enter replaces the text of an input, and presses Enter.
func (b *tab) enter(selector, text string) {
	b.t.Helper()
	b.click(selector)
	b.eval(`() => document.activeElement.select()`)
	b.check(b.page.InsertText(text))
	b.press(input.Enter)
}

// choose picks an option by its text. The list itself is drawn outside the page, where the driver cannot click.
func (b *tab) choose(selector, option string) {
	b.t.Helper()
	eventually(b.t, "the option "+option, func() (string, bool) {
		return selector, b.eval(`(selector, text) => {
			const list = document.querySelector(selector);
			list.selectedIndex = [...list.options].findIndex((option) => option.text === text);
			return list.selectedIndex >= 0 && list.dispatchEvent(new Event('change'));
		}`, selector, option).Bool()
	})
}

// pickTime sets a date input, as its calendar does.
func (b *tab) pickTime(selector string, at time.Time) {
	b.t.Helper()
	b.eval(`(selector, value) => {
		const field = Object.assign(document.querySelector(selector), { value });
		for (const type of ['input', 'change']) field.dispatchEvent(new Event(type));
	}`, selector, at.Local().Format("2006-01-02T15:04:05"))
}
