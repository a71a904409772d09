package compat_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"image"
	"image/png"
	"os"
	"reflect"
	"strings"
	"testing"

	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store/admin"
)

func (f folder) image(name string) image.Image {
	f.t.Helper()
	img, err := png.Decode(bytes.NewReader(st.ReadFile(f.t, f.path(name))))
	st.Check(f.t, err)
	return img
}

// answer returns what a command prints with --json, less the size of the file, which an open world pads.
func (f folder) answer(b build, line string) (fields map[string]any) {
	f.t.Helper()
	st.Check(f.t, json.Unmarshal([]byte(f.run(b, "voxeldb "+line+" --json")), &fields))
	delete(fields, "fileBytes")
	return fields
}

func TestReleaseAndTodayAnswerEachOthersCommandLine(t *testing.T) {
	bothWays(t, func(t *testing.T, server, client build) {
		f := newFolder(t)
		f.play(server, "stranger.db", 1)
		f.play(server, "world.db", 12)
		f.run(server, "voxeldb backup stranger.db -o stranger.backup")
		f.run(server, "voxeldb backup world.db -o earlier.backup")
		game := f.start(server, "game -until 24 -serve world.db", "serving")

		live := map[string]map[string]any{}
		for _, line := range []string{
			"info", "digest", "blocks", "blocks --all", "peek --at 1,90,0", "peek --at -255,90,0", "peek --at 0,500,0",
			"render -f -o all.png", "render -f -o part.png --from -20,-30 --to 40,10 --scale 2",
		} {
			live[line] = f.answer(client, line+" world.db")
		}
		maps := []image.Image{f.image("all.png"), f.image("part.png")}
		f.run(client, "voxeldb backup world.db -o full.backup")
		f.run(client, "voxeldb backup world.db -o next.backup --since earlier.backup")
		f.run(client, "voxeldb backup world.db -o copy.db")
		f.wantRefusal(client, "voxeldb backup world.db -o wrong.backup --since stranger.backup", "another world")
		game.stop(t)

		// Each answer must have all that the release says of the closed file.
		for line, got := range live {
			for key, want := range f.answer(release, line+" world.db") {
				if !reflect.DeepEqual(got[key], want) {
					t.Errorf("%s: %s is %v over the socket, want %v", line, key, got[key], want)
				}
			}
		}
		// The builds shade maps differently, and it is the server that draws.
		f.run(server, "voxeldb render world.db -f -o all.png")
		f.run(server, "voxeldb render world.db -f -o part.png --from -20,-30 --to 40,10 --scale 2")
		st.Equal(t, "the maps are the server's", reflect.DeepEqual(maps, []image.Image{f.image("all.png"), f.image("part.png")}), true)

		f.run(client, "voxeldb restore full.backup -o full.db")
		f.run(client, "voxeldb restore earlier.backup next.backup -o chain.db")
		digest := digestAfter(t, 24)
		for _, world := range []string{"world.db", "copy.db", "full.db", "chain.db"} {
			f.wantWhole(world, digest)
		}
	})
}

func TestReleaseServerIsToldToUpgradeForWhatIsNew(t *testing.T) {
	needRelease(t)
	const upgrade = "upgrade the server"
	f := newFolder(t)
	f.play(release, "world.db", 6)
	f.run(today, "voxeldb backup world.db -o earlier.backup")
	f.run(today, "voxeldb copy world.db --from 0,0,0 --to 9,9,9 -o house.vxs")
	st.Check(t, os.WriteFile(f.path("edits.jsonl"), []byte(`{"at":[0,0,0],"block":1}`), 0o600))
	game := f.start(release, "game -until 12 -serve world.db", "serving")
	files := strings.Join(st.Beside(t, f.path("world.db")), " ")

	for _, line := range []string{
		"peek world.db --at 0,0,0 --dimension nether",
		"blocks world.db --dimension nether",
		"render world.db -o new.png --dimension nether",
		"render world.db -o new.png --below 20",

		"history world.db",
		"log world.db",
		"undo world.db --actor ada --dry-run",
		"backup world.db -o new.backup --no-history",

		"peek world.db --at 0,0,0 --as-of 3",
		"blocks world.db --as-of 3",
		"render world.db -o new.png --as-of 3",
		"digest world.db --as-of 3",
		"backup world.db -o new.backup --as-of 3",
		"copy world.db --from 0,0,0 --to 9,9,9 -o new.vxs --as-of 3",
		"export world.db new.json --format hytopia --as-of 3",

		"copy world.db --from 0,0,0 --to 9,9,9 -o new.vxs",
		"poke world.db --at 0,0,0 --block 1",
		"fill world.db --from 0,0,0 --to 9,9,9 --block 1",
		"apply world.db edits.jsonl",
		"paste world.db house.vxs --at 0,0,0",
		"restore earlier.backup --into world.db --from 0,0,0 --to 9,9,9",
		"undo world.db --actor ada",
	} {
		f.wantRefusal(today, "voxeldb "+line, upgrade)
	}
	// The viewer says so too, but keeps running, since it will work once the game stops.
	if first := f.start(today, "voxeldb view world.db", "").lines.Text(); !strings.Contains(first, upgrade) {
		t.Errorf("view began with %q, want %q", first, upgrade)
	}
	// The list of dimensions needs no new route: a released server has only the main one.
	dimensions := f.answer(today, "dimensions world.db")

	st.Equal(t, "files", strings.Join(st.Beside(t, f.path("world.db")), " "), files)
	game.stop(t)
	f.wantWhole("world.db", digestAfter(t, 12))
	if want := f.answer(today, "dimensions world.db"); !reflect.DeepEqual(dimensions, want) {
		t.Errorf("the dimensions are %v over the socket, want %v", dimensions, want)
	}
}

func TestReleaseCommandLineReadsAServerWhoseWorldIsFormat2(t *testing.T) {
	needRelease(t)
	f := folder{t, unpack(t, "testdata/v2")}
	w := st.Open(t, f.path("closed.db"), nil)
	server, err := admin.Serve(w)
	st.Check(t, err)

	st.Equal(t, "digest", f.digest(release, "closed.db"), v2Digest)
	st.Equal(t, "format", f.answer(release, "info closed.db")["formatVersion"], any(2.0))
	st.Equal(t, "block", f.answer(release, "peek closed.db --at 2,1,2")["name"], any("chest"))
	// It passes a stream on without reading it, but cannot make a world of one.
	f.run(release, "voxeldb backup closed.db -o live.backup")
	f.wantRefusal(release, "voxeldb backup closed.db -o copy.db", newerFormat)
	st.Check(t, errors.Join(server.Close(), w.Close()))

	f.run(today, "voxeldb restore live.backup -o restored.db")
	st.Equal(t, "restored digest", f.digest(today, "restored.db"), v2Digest)
}
