package main

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"

	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/admin"
)

// serve holds world.db open, and checks in the end that no temporary file is left.
func serve(t *testing.T, opts *admin.Options) *store.World {
	t.Helper()
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Setenv("TMP", temporary) // for Windows
	w := st.Open(t, "world.db", nil)
	server, err := admin.ServeWith(w, opts)
	st.CheckServing(t, err)
	t.Cleanup(func() {
		st.Check(t, server.Close())
		left, err := os.ReadDir(temporary)
		st.Check(t, err)
		st.Equal(t, "temporary files", len(left), 0)
	})
	return w
}

func TestTheHistoryOfAWorldInUseReadsAsItDoesWhenClosed(t *testing.T) {
	griefed(t)
	succeed(t, "backup world.db -o copy.db")
	succeed(t, "poke world.db --at 1,2,3 --block 9 --dimension nether --as "+hostileActor)
	const then = " --as-of 1d --not-kept today"
	lines := []string{
		"history world.db", "history world.db --json", "log world.db --records=", "log world.db --records= --json", "log world.db --limit 2",
		"log world.db --dimension nether --actor " + hostileActor, "undo world.db --actor mallory -n --json",
		"peek world.db --at 2,10,0 --as-of 2h", "peek world.db --at 1,2,3 --as-of 2h --dimension nether", "blocks world.db --as-of 1d",
		"render world.db -f -o then.png --as-of 1d", "digest world.db" + then, "backup world.db -f -o then.db" + then, "digest then.db",
		"backup world.db -f -o bare.db --no-history", "history bare.db", "backup world.db -f -o whole.db", "log whole.db",
		"render world.db -f -o below.png --below 5 --as-of 2h", "render world.db -f -o nether.png --below 1 --dimension nether",
		"diff copy.db world.db", "diff world.db world.db",
		"export world.db all.json -f --format hytopia", "export world.db then.json -f --format hytopia" + then,
		"export world.db box.json -f --format hytopia --from -9,0,0 --to 3,10,1", "export world.db nether -f --format chunkstories --dimension nether",
		"copy world.db -f -o box.vxs --from -5,3,0 --to 3,10,2", "digest box.vxs", "copy world.db -f -o box.vxs --from -5,3,0 --to 3,10,2" + then, "digest box.vxs",
	}
	var printed []string
	pastName := regexp.MustCompile(` as of commit \d+`) // The part that crosses the socket goes by the plain path.
	for _, line := range lines {
		printed = append(printed, pastName.ReplaceAllString(succeed(t, line), ""))
	}
	files := map[string][]byte{}
	for _, name := range []string{"then.png", "below.png", "nether.png", "all.json", "then.json", "box.json"} {
		files[name] = st.ReadFile(t, name)
	}
	serve(t, nil)
	for i, line := range lines {
		st.Equal(t, line, succeed(t, line), printed[i])
	}
	for name, want := range files {
		st.Equal(t, name+" is the same", bytes.Equal(st.ReadFile(t, name), want), true)
	}
	for line, want := range map[string]string{
		"digest world.db --as-of 1d":                              "--not-kept today",
		"export world.db new.json --format hytopia --as-of 9d":    "which starts at",
		"export world.db new.json --format hytopia --dimension x": `world.db: unknown dimension "x"`,
		"log world.db --actor malory":                             `did you mean "mallory"?`,
		"undo world.db --actor mallory":                           "AllowWrites: true",
		"apply world.db edits.jsonl":                              "AllowWrites: true",
	} {
		refuse(t.Context(), t, line, nil, exitFailed, want)
	}
}

func TestAServerThatAllowsWritesIsEditedAsAFileIs(t *testing.T) {
	griefed(t)
	succeed(t, "backup world.db -o full.vxb")
	succeed(t, "poke world.db --at 0,11,0 --block grass")
	succeed(t, "backup world.db -o later.vxb --since full.vxb")
	succeed(t, "backup world.db -o closed.db")
	succeed(t, "copy world.db --from -5,0,-2 --to 3,3,2 -o box.vxs")
	write(t, "bad.jsonl", `{"at":[9,9,9],"block":1}`+"\n{")
	write(t, "empty.jsonl", "")
	w := serve(t, &admin.Options{AllowWrites: true})
	var now store.Cursor
	st.Check(t, w.View(func(tx *store.Tx) error { now = tx.Cursor(); return nil }))
	feed, err := w.Subscribe(now)
	st.Check(t, err)

	onFile := func(line string) string { return strings.Replace(line, "world.db", "closed.db", 1) }
	commits := regexp.MustCompile(`at commit \d+|\w+\.db`)
	for _, line := range []string{
		"undo world.db --actor mallory --records player/",
		"poke world.db --at -5,3,2 --block grass",
		"fill world.db --from -40,0,0 --to 40,12,1 --block 7",
		"fill world.db --from 0,0,0 --to 3,3,3 --block 7 --dimension nether",
		"apply world.db edits.jsonl",
		"paste world.db box.vxs --at 20,20,20 --turn 90 --mirror x --skip-air",
		"restore later.vxb full.vxb --into world.db --from -32,0,0 --to 9,31,31",
		"restore full.vxb --into world.db --from 0,10,0 --to 9,12,0 --dimension nether --source-dimension=",
	} {
		line += " --as admin"
		st.Equal(t, line, commits.ReplaceAllString(succeed(t, line), ""), commits.ReplaceAllString(succeed(t, onFile(line)), ""))
		st.Equal(t, "digest after "+line, st.Digest(t, w), st.FileDigest(t, "closed.db"))
		heard := 0
		for change, found, err := feed.Poll(); found || err != nil; change, found, err = feed.Poll() {
			st.Check(t, err)
			heard += len(change.Chunks)
		}
		st.Equal(t, "the feed has "+line, heard > 0 || strings.Contains(line, "nether"), true)
	}
	for _, dimension := range []string{"", "nether"} {
		prints(t, "log world.db --limit 1 --dimension="+dimension, "admin")
	}
	prints(t, "apply world.db empty.jsonl", "Applied 0 edits")
	for line, want := range map[string]string{
		"apply world.db bad.jsonl":                                                      "bad.jsonl: line 2",
		"poke world.db --at 0,0,0 --block ston":                                         `did you mean "stone"?`,
		"paste world.db map.json --at 0,0,0":                                            "voxeldb: map.json: not a",
		"paste world.db empty.jsonl --at 0,0,0":                                         "voxeldb: empty.jsonl: not a",
		"paste world.db missing.vxs --at 0,0,0":                                         "missing.vxs",
		"restore later.vxb --into world.db --from 0,0,0 --to 1,1,1":                     "gap in the chain",
		"restore full.vxb --into world.db --from 0,0,0 --to 1,1,1 --source-dimension x": `full.vxb: unknown dimension "x"`,
		"history world.db --disable":                                                    "stop the server",
	} {
		refuse(t.Context(), t, line, nil, exitFailed, want)
	}
}
