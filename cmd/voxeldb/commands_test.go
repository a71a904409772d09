package main

import (
	"bytes"
	"image/color"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestCreateTakesPresetsSizesAndHeights(t *testing.T) {
	t.Chdir(t.TempDir())
	for flags, want := range map[string]string{
		"":                             `{"sizeX":0,"sizeZ":0,"minY":0,"maxY":0}`,
		"--size small":                 `{"sizeX":2048,"sizeZ":2048,"minY":0,"maxY":1024}`,
		"--height -64:320 --size Tiny": `{"sizeX":1024,"sizeZ":1024,"minY":-64,"maxY":320}`,
		"--size 512":                   `{"sizeX":512,"sizeZ":512,"minY":0,"maxY":0}`,
		"--size 2048x4096":             `{"sizeX":2048,"sizeZ":4096,"minY":0,"maxY":0}`,
	} {
		succeed(t, "create world.db --force "+flags)
		printsJSON(t, "info world.db", `{"shape":`+want+`,"chunks":0,"extent":null}`)
	}
	printsJSON(t, "blocks world.db", `{"blocks":0,"types":[],"components":0}`)
	prints(t, "render world.db -o map.png", "no surface")
}

func TestReportsDescribeTheWorldAndLeaveItAlone(t *testing.T) {
	sample(t)
	before := folder(t)
	printsJSON(t, "info world.db",
		`{"commit":1,"chunks":4,"regions":4,"blockTypes":3,"records":1,"extent":{"from":[-32,0,-32],"to":[31,31,31]}}`)
	printsJSON(t, "blocks world.db", `{"blocks":34,"components":1,
		"types":[{"id":1,"name":"stone","count":1},{"id":2,"name":"grass","count":32},{"id":300,"name":"","count":1}]}`)
	printsJSON(t, "peek world.db --at -5,3,2", `{"id":1,"name":"stone","sunlight":15,"blocklight":7,"meta":2,
		"components":{"sign":{"text":"hi"}},"stored":true,"surface":{"y":3,"id":1,"name":"stone"}}`)
	printsJSON(t, "peek world.db --at 500,64,0", `{"id":0,"name":"air","components":{},"inWorld":false,"stored":false,"surface":null}`)

	prints(t, "info world.db", "y -64:64", "Chunks 4 in 4 regions", "Extent -32,0,-32 to 31,31,31")
	prints(t, "blocks world.db", "32 2 grass 1 1 stone 1 300 - 34 blocks, 3 types, 1 component")
	prints(t, "blocks world.db --all", "0 3 unused")
	prints(t, "peek world.db --at=-5,3,2", "stone (id 1)", "Sunlight 15", `sign: {"text":"hi"}`)
	if diff := cmp.Diff(before, folder(t)); diff != "" {
		t.Errorf("files changed:\n%s", diff)
	}
}

func TestPokeAndFillTakeNamesIdsAndAnyCorners(t *testing.T) {
	sample(t)
	succeed(t, "fill world.db --from 3,0,-2 --to -5,3,2 --block air")
	succeed(t, "fill world.db --from 2,-1,0 --to 0,-2,1 --block stone")
	prints(t, "poke world.db --at 0,-1,0 --block 9", "commit 4")
	printsJSON(t, "blocks world.db", `{"components":0,"types":[{"id":1,"name":"stone","count":11},{"id":9,"name":"","count":1}]}`)
}

func TestApplyReadsStandardInputAndPositionsWrap(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "create world.db --size tiny")
	code, stdout, stderr := invoke(t.Context(), "apply world.db -", strings.NewReader(sampleEdits))
	if code != exitOK || stdout != "Applied 7 edits; the world is at commit 1.\n" {
		t.Fatalf("exit %d, printing %q and %q", code, stdout, stderr)
	}
	printsJSON(t, "peek world.db --at -1029,3,1026", `{"at":[1019,3,2],"name":"stone","components":{"sign":{"text":"hi"}}}`)
}

func TestImportDetectsTheFormatFromTheContent(t *testing.T) {
	sample(t)
	write(t, "download.txt", sampleMap)
	printsJSON(t, "import download.txt world.db --force", `{"format":"hytopia","blocks":2}`)
	printsJSON(t, "blocks world.db", `{"types":[{"id":7,"name":"dirt","count":2}]}`)

	write(t, "map.json", strings.Replace(sampleMap, "0,0,0", "0,0", 1))
	refuse(t.Context(), t, "import map.json new.db", nil, exitFailed, "--skip-damaged")
	prints(t, "import map.json new.db --skip-damaged", "1 block in", "Skipped:")
}

func TestRenderDrawsTheWorldOrABox(t *testing.T) {
	sample(t)
	printsJSON(t, "render world.db -o map.png", `{"width":144,"height":80,"scale":16,"from":[-5,-2],"to":[3,2]}`)
	prints(t, "render world.db -o map.png --force --scale 1/2", "5×3 pixels", "2 blocks per pixel")
	succeed(t, "render world.db -o map.png --force --from 5,1 --to 0,60,0 --scale 2")
	content, err := os.ReadFile("map.png")
	if err != nil {
		t.Fatal(err)
	}
	img, err := png.Decode(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	if size := img.Bounds().Size(); size.X != 12 || size.Y != 4 || img.At(7, 3) != (color.NRGBA{0, 200, 0, 255}) || img.At(8, 3) != (color.NRGBA{}) {
		t.Errorf("the map is %v, with %v beside %v", size, img.At(7, 3), img.At(8, 3))
	}
}

func TestBackupIsAnIndependentWorld(t *testing.T) {
	sample(t)
	want := succeed(t, "blocks world.db --json")
	printsJSON(t, "backup world.db -o copy.db", `{"output":"copy.db","commit":1}`)
	succeed(t, "poke world.db --at 9,9,9 --block stone")
	if got := succeed(t, "blocks copy.db --json"); got != want {
		t.Errorf("the copy has %s, want %s", got, want)
	}
	prints(t, "backup world.db -o copy.db --force", "commit 2")
	printsJSON(t, "peek copy.db --at 9,9,9", `{"name":"stone"}`)
}
