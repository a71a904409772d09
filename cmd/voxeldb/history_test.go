package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/internal/bridge"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

// A game writes to world.db at times of its choosing.
type game struct {
	t     *testing.T
	world *store.World
}

// playAt opens world.db with its clock set back, and closes it after fn.
func playAt(t *testing.T, ago time.Duration, fn func(game)) {
	t.Helper()
	opts := &store.Options{SyncInterval: time.Hour}
	then := time.Now().Add(-ago)
	bridge.SetClock(opts, func() time.Time { return then })
	w := st.Open(t, "world.db", opts)
	fn(game{t, w})
	st.Check(t, w.Close())
}

func (g game) act(actor string, fn func(*store.Tx) error) {
	g.t.Helper()
	st.Check(g.t, g.world.Update(func(tx *store.Tx) error { return errors.Join(tx.SetActor(actor), fn(tx)) }))
}

func (g game) poke(actor string, x, y, z int, id voxel.BlockID) {
	g.t.Helper()
	g.act(actor, func(tx *store.Tx) error { return tx.Poke(voxel.At(x, y, z), voxel.Block(id)) })
}

// griefed is [sampleWithNether] with three days of history. Ada built a wall and a chest
// then. Three hours ago mallory dug at the wall and robbed the chest, and then bob mended
// one hole. It returns the commit before mallory came.
func griefed(t *testing.T) (before uint64) {
	t.Helper()
	sampleWithNether(t)
	const stone, grass = 1, 2
	chest := voxel.At(50, 10, 0)
	playAt(t, 72*time.Hour, func(g game) {
		g.act("", func(tx *store.Tx) error { return history.Enable(tx, &history.Options{Records: []string{"player/"}}) })
		g.act("ada", func(tx *store.Tx) error {
			return errors.Join(tx.Fill(st.Box(0, 10, 0, 40, 15, 1), voxel.Block(stone)), tx.SetComponent(chest, "items", []string{"gold"}))
		})
		before = g.world.Stats().LastCommit
	})
	playAt(t, 3*time.Hour, func(g game) {
		for x := range 5 {
			g.poke("mallory", x, 10, 0, voxel.Air)
		}
		g.act("mallory", func(tx *store.Tx) error {
			return errors.Join(tx.SetComponent(chest, "items", []string{}), tx.SetRecord("player/mallory", []string{"gold"}))
		})
	})
	playAt(t, time.Hour, func(g game) { g.poke("bob", 2, 10, 0, grass) })
	return before
}

// logged returns the actor and the number of edits of each line of a log.
func logged(t *testing.T, flags string) string {
	t.Helper()
	var log struct {
		Entries []inspect.Entry
		More    bool
	}
	st.Check(t, json.Unmarshal([]byte(succeed(t, "log world.db --json "+flags)), &log))
	var lines []string
	for _, e := range log.Entries {
		lines = append(lines, fmt.Sprint(e.Actor, ":", e.Edits))
	}
	if log.More {
		lines = append(lines, "...")
	}
	return strings.Join(lines, " ")
}

func TestHistoryChangesOnlyTheOptionsGiven(t *testing.T) {
	sample(t)
	prints(t, "history world.db", "History is off")
	prints(t, "info world.db", "History off")
	for _, line := range []string{"log world.db", "undo world.db --actor ada", "peek world.db --at 0,0,0 --as-of 1", "history world.db --forget ada"} {
		refuse(t.Context(), t, line, nil, exitFailed, "--enable")
	}
	prints(t, "history world.db --enable --max-age 30d --max-size 2GB --records player/ --skip-component mob", "Max age 30d", `all but "mob"`)
	printsJSON(t, "history world.db --enable --max-age 1h", `{"maxAgeSeconds":3600,"maxBytes":2000000000,"records":["player/"],"skipComponents":["mob"]}`)
	printsJSON(t, "history world.db --enable --no-skip-components --records=", `{"maxAgeSeconds":3600,"records":[""],"skipComponents":[]}`)
	printsJSON(t, "history world.db --enable --no-records --max-age 0", `{"maxAgeSeconds":0,"maxBytes":2000000000,"records":[]}`)
	prints(t, "info world.db", "KiB, since 20")
	printsJSON(t, "history world.db --disable", `{"enabled":false}`)
}

func TestWrongUsageOfHistory(t *testing.T) {
	sample(t)
	for line, want := range map[string]string{
		"history world.db --max-age 3d":                      "goes with --enable",
		"history world.db --enable --disable":                "none of the others",
		"history world.db --enable --max-size 2":             "at least 64KiB",
		"history world.db --rename ada":                      "missing [to]",
		"undo world.db":                                      "say what to undo",
		"undo world.db --force --dimension= --records=":      "say what to undo",
		"undo world.db --actor=":                             "empty",
		"log world.db --since yesteryear":                    "2026-12-24",
		"log world.db --since 1h --until 2h":                 "later than",
		"log world.db --limit 0":                             "at least 1",
		"log world.db --at 0,0,0 --from 0,0,0 --to 1,1,1":    "none of the others",
		"digest world.db --not-kept none":                    "goes with --as-of",
		"backup world.db -o b.vxb --as-of 1h --since a.vxb":  "cannot be incremental",
		"restore a.vxb -o new.db --as ada":                   "goes with --into",
		"export world.db m.json --format hytopia --as-of -1": "commit's number",
	} {
		refuse(t.Context(), t, line, nil, exitUsage, want)
	}
}

func TestLogFoldsAndFilters(t *testing.T) {
	before := griefed(t)
	const all = "bob:1 mallory:1 mallory:5 ada:201"
	for flags, want := range map[string]string{
		"":                          all,
		"--since 30d":               all,
		"--since 0":                 all,
		"--limit 4":                 all,
		"--limit 3":                 "bob:1 mallory:1 mallory:5 ...",
		"--until 30d":               "",
		"--until 0":                 "",
		"--since 1m":                "",
		"--since 4h --until 2h":     "mallory:1 mallory:5",
		"--at 2,10,0":               "bob:1 mallory:1 ada:1",
		"--from 3,10,0 --to 9,10,0": "mallory:2 ada:7",
		"--block grass":             "bob:1",
		"--dimension nether":        "",

		"--actor mallory --records player/":                  "mallory:1 mallory:1 mallory:5",
		fmt.Sprintf("--since %d --until %[1]d", before):      "ada:201",
		fmt.Sprintf("--since %d --actor ada", before+1):      "",
		fmt.Sprintf("--until %d --records player/m", before): "ada:201",
	} {
		st.Equal(t, "log "+flags, logged(t, flags), want)
	}
	prints(t, "log world.db", "mallory 0,10,0 to 4,10,0 5 edits: stone -> air", `component items: ["gold"] -> []`, "ACTOR EDITS FIRST LAST ada 201", "mallory 6")
	refuse(t.Context(), t, "log world.db --records spawn", nil, exitFailed, `the prefixes ["player/"]`)
	for _, line := range []string{"log world.db --json --actor", "undo world.db --actor", "history world.db --forget"} {
		code, stdout, stderr := invoke(t.Context(), line+" Malory", nil)
		if code != exitFailed || stdout != "" || !strings.Contains(stderr, `did you mean "mallory"?`) {
			t.Errorf("%s: exit %d: %s%s", line, code, stdout, stderr)
		}
	}
	succeed(t, "history world.db --rename bob --to ada")
	succeed(t, "history world.db --forget mallory")
	st.Equal(t, "renamed", logged(t, ""), "ada:1 :1 :5 ada:201")
}

func TestLogKeepsOverlappingBurstsApart(t *testing.T) {
	sample(t)
	succeed(t, "history world.db --enable")
	playAt(t, 0, func(g game) {
		for x := range 50 {
			g.poke("ada", x, 5, 0, 1)
			g.poke("bob", x, 6, 0, 1)
		}
	})
	playAt(t, -time.Minute, func(g game) { g.poke("bob", 50, 6, 0, 1) })
	st.Equal(t, "log", logged(t, ""), "bob:1 bob:50 ada:50")
	st.Equal(t, "limited log", logged(t, "--limit 2"), "bob:1 bob:50 ...")
}

func TestLogOfAFillAllocatesForChunksAndNotForCells(t *testing.T) {
	sample(t)
	succeed(t, "history world.db --enable")
	succeed(t, "fill world.db --from 32,-32,0 --to 287,31,255 --block stone --as ada")
	const cells = 256 * 64 * 256
	allocations := testing.AllocsPerRun(1, func() { st.Equal(t, "log", logged(t, "--limit 1"), fmt.Sprint("ada:", cells)) })
	if allocations > cells/100 {
		t.Errorf("%v allocations for %d cells", allocations, cells)
	}
}

func TestUndoSparesLaterWorkAndWarnsOfDuplicates(t *testing.T) {
	before := griefed(t)
	digest := succeed(t, "digest world.db")
	prints(t, "undo world.db --actor mallory --dry-run", "Would undo 5 edits of 5 cells", "1 conflict", "bob air -> grass", "exist twice")
	st.Equal(t, "digest after a dry run", succeed(t, "digest world.db"), digest)
	printsJSON(t, "undo world.db --until 30d", `{"edits":0}`)
	printsJSON(t, "undo world.db --since 30d --dry-run", `{"edits":208}`)

	prints(t, "undo world.db --actor mallory --as admin", "Undid 5 edits", "without reverting any inventory")
	printsJSON(t, "peek world.db --at 2,10,0", `{"name":"grass"}`)
	prints(t, "log world.db --limit 1", "admin", "undo, 5 edits")
	prints(t, "undo world.db --actor mallory", "nothing to undo")
	succeed(t, "undo world.db --actor admin")
	st.Equal(t, "digest after undoing the undo", succeed(t, "digest world.db"), digest)

	if got := succeed(t, "undo world.db --actor mallory --records player/mallory --force"); !strings.Contains(got, "1 record") || strings.Contains(got, "twice") {
		t.Errorf("with the inventory: %s", got)
	}
	st.Equal(t, "digest", succeed(t, "digest world.db"), succeed(t, fmt.Sprint("digest world.db --not-kept today --as-of ", before)))
}

func TestUndoNamesTheDimensionsThatItLeaves(t *testing.T) {
	griefed(t)
	succeed(t, "poke world.db --at 1,2,3 --block 9 --dimension nether --as mallory")
	prints(t, "undo world.db --actor mallory", `also match edits in "nether"`)
	printsJSON(t, "undo world.db --actor mallory --dimension nether", `{"edits":1,"otherDimensions":[""]}`)
	if got := succeed(t, "undo world.db --actor bob"); strings.Contains(got, "dimension") {
		t.Errorf("for an actor who stayed in one: %s", got)
	}
}

func TestThePastIsRefusedAsAWholeUntilAFlagChooses(t *testing.T) {
	before := griefed(t)
	printsJSON(t, "peek world.db --at 2,10,0 --as-of 2h", `{"name":"air"}`)
	printsJSON(t, "peek world.db --at 50,10,0 --as-of 1d", `{"components":{"items":["gold"]}}`)
	printsJSON(t, fmt.Sprint("blocks world.db --dimension= --as-of ", before-1), `{"blocks":34}`)
	for _, asOf := range []string{"4d", "0"} {
		refuse(t.Context(), t, "render world.db -o map.png --as-of "+asOf, nil, exitFailed, "which starts at")
	}
	refuse(t.Context(), t, "blocks world.db --as-of 9999", nil, exitFailed, "9999")
	for _, line := range []string{
		"digest world.db", "backup world.db -o then.db", "backup world.db -o then.vxb",
		"export world.db then.json --format hytopia", "copy world.db --from 0,10,0 --to 4,10,0 -o then.vxs",
	} {
		refuse(t.Context(), t, line+" --as-of 1d", nil, exitFailed, "--not-kept today")
		succeed(t, line+" --as-of 1d --not-kept none")
	}
	printsJSON(t, "blocks then.vxs", `{"blocks":5}`)
	printsJSON(t, "info then.db", `{"records":0,"history":{"enabled":false}}`)
	st.Equal(t, "digest", succeed(t, "digest then.db"), succeed(t, "digest world.db --as-of 1d --not-kept none"))
	succeed(t, "backup world.db -f -o then.db --as-of 1d --not-kept today")
	printsJSON(t, "info then.db", `{"records":1}`)
	printsJSON(t, fmt.Sprint("digest world.db --not-kept none --as-of ", before), fmt.Sprintf(`{"commit":%d}`, before))

	succeed(t, "history world.db --enable --skip-component sign")
	prints(t, "peek world.db --at -5,3,2 --as-of 1d", `Not kept any component named "sign"`)
}

func TestCopiesCarryHistoryUnlessToldNotTo(t *testing.T) {
	griefed(t)
	want, digest := succeed(t, "log world.db"), succeed(t, "digest world.db")
	succeed(t, "backup world.db -o full.vxb")
	for _, line := range []string{"backup world.db", "restore full.vxb", "compact world.db", "migrate world.db"} {
		succeed(t, line+" -f -o new.db")
		st.Equal(t, "log after "+line, succeed(t, "log new.db"), want)
		succeed(t, line+" -f -o new.db --no-history")
		printsJSON(t, "history new.db", `{"enabled":false}`)
		st.Equal(t, "digest after "+line, succeed(t, "digest new.db"), digest)
	}
	refuse(t.Context(), t, "backup world.db -o more.vxb --since full.vxb --no-history", nil, exitFailed, "cannot mix")
}

func TestARewriteSaysBeforehandThatItDropsHistory(t *testing.T) {
	griefed(t)
	prints(t, "migrate world.db --rename stone=rock --dry-run", "Would drop the history")
	code, stdout, stderr := invoke(t.Context(), "trim world.db --from 0,0,0 --to 9,9,9", nil)
	if code != exitOK || !strings.Contains(stderr, "drops the history") || !strings.Contains(stdout, "a new one starts") {
		t.Errorf("exit %d: %s%s", code, stdout, stderr)
	}
	printsJSON(t, "history world.db", `{"enabled":true,"records":["player/"]}`)
}

const hostileActor = "eve\x1b[2J\u009b\u202e\xff\a"

func TestAnActorNeverReachesATerminalAsControlCodes(t *testing.T) {
	griefed(t)
	succeed(t, "poke world.db --at 0,10,0 --block 9 --as "+hostileActor)
	for _, line := range []string{
		"log world.db", "log world.db --json", "undo world.db --actor mallory -n", "undo world.db --actor mallory -n --json",
		"undo world.db --actor eve", "undo world.db --actor zzzzzz", "history world.db --rename " + hostileActor + " --to eve\a",
	} {
		_, stdout, stderr := invoke(t.Context(), line, nil)
		isControl := func(r rune) bool { return r != '\n' && (unicode.IsControl(r) || r == '\u202e') }
		if got := stdout + stderr; !strings.Contains(got, `"eve\`) || strings.ContainsFunc(got, isControl) {
			t.Errorf("%q printed %q", line, got)
		}
	}
}
