package browsertest

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store/history"
)

// The places of the village, in pixels east of the middle of overHouse.
const (
	pond     = 30 * 4
	pondEdge = 35 * 4
	west     = -30 * 4
)

func TestTheSliderRedrawsTheMapAsItWas(t *testing.T) {
	g := village(t, "mallory")
	b := open(t, desktop, serve(g).url+overHouse.String())
	b.wantHue(pond, 0, red)

	b.click("#slider") // in the middle, which is 36 hours ago
	b.wantHue(pond, 0, blue)
	b.wantHue(west, 0, green)
	b.wantText("#status", "Past")
	b.check(b.page.Mouse.MoveTo(b.within("#map", pond, 0)))
	b.wantText("#readout", "lapis")
	b.audit("past")

	b.press(input.Home)
	b.wantHue(pond, 0, green)

	anHourAgo := time.Now().Add(-time.Hour)
	b.pickTime("#time", anHourAgo)
	b.wantField("time", strconv.FormatInt(anHourAgo.Unix(), 10))
	b.reload()
	b.wantHue(pond, 0, red)
	b.wantHue(west, 0, green)

	g.act("bob", 0, square(1024, 21, -512, 4, gold))
	b.click("#now")
	b.wantHue(west, 0, red)
	b.wantHue(0, 0, yellow)
	b.wantField("time", "")
}

func TestAnActorsEditsAreHighlighted(t *testing.T) {
	g := village(t, "mallory")
	b := open(t, desktop, serve(g).url+overHouse.String())
	b.click("#edits-open")
	b.wantText("#edits-count", "Choose an actor")
	b.audit("no-actor")

	b.choose("#actor", "mallory")
	b.wantText("#edits-count", "52 edits")
	b.wantText("#undo-command", "voxeldb undo", "meadow.db", "mallory", "--dry-run")
	b.wantHue(pond, 0, magenta)
	b.wantHue(west, 0, magenta)
	b.wantHue(pondEdge+2, 0, blue)
	b.audit("highlight")

	b.click(`[data-seconds="3600"]`)
	b.wantText("#edits-count", "36 edits")
	b.wantText("#undo-command", "--since")
	b.wantHue(west, 0, magenta)
	b.wantHue(pond, 0, red)

	g.act("mallory", 0, square(1024, 21, -512, 2, gold))
	b.wantHue(0, 0, magenta)
	b.wantText("#edits-count", "52 edits")

	b.click("#custom")
	until := time.Now().Add(-2 * time.Hour)
	b.pickTime("#until", until)
	b.wantText("#edits-count", "ends before it starts")
	b.pickTime("#since", time.Now().Add(-1000*time.Hour))
	b.wantField("until", strconv.FormatInt(until.Unix(), 10))
	b.wantText("#edits-count", "16 edits")
	b.click("#edits-show")
	b.wantField("scale", "16")

	b.reload()
	b.wantText("#edits-count", "16 edits")
	b.wantHue(-192, 0, magenta) // in the middle of what the panel leaves
	b.choose("#actor", "Nobody")
	b.wantHue(-192, 0, red)
	b.wantGone("#undo")
}

func TestWithoutHistoryOneLineSaysHowToTurnItOn(t *testing.T) {
	g := meadow(t)
	b := open(t, desktop, serve(g).url+overHouse.String())
	b.wantText("footer", "voxeldb history", "--enable")
	b.wantGone("#timeline")

	g.act("", time.Hour, storetest.KeepHistory)
	b.wantGone("#no-history")
	b.click("#slider")
	b.wantText("#status", "Past")

	b.expectFailures = true
	g.update(history.Disable)
	b.wantText("#notices", "keeps no history")
	b.wantText("footer", "--enable")
	b.wantText("#status", "Live")
}

func TestExpiredHistoryGivesWayToThePresent(t *testing.T) {
	g := village(t, "mallory")
	b := open(t, desktop, fmt.Sprintf("%s%v&time=%d", serve(g).url, overHouse, time.Now().Add(-60*time.Hour).Unix()))
	b.expectFailures = true
	b.wantHue(pond, 0, green)

	g.act("", 0, keepFor(24*time.Hour))
	storetest.Check(t, storetest.Maintain(g.World))
	b.reload()
	b.wantText("#notices", "no longer in the history", "the world as it is now")
	b.wantHue(pond, 0, red)
	b.audit("expired")

	b.pickTime("#time", time.Now().Add(-time.Hour))
	b.wantHue(west, 0, green)
	b.wantGone("#notices")
}
