package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pierrec/lz4/v4"

	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
)

func writeBelow(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	write(t, path, string(content))
}

func zipFolder(t *testing.T, dir, path string) []byte {
	t.Helper()
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	if err := errors.Join(w.AddFS(os.DirFS(dir)), w.Close()); err != nil {
		t.Fatal(err)
	}
	write(t, path, archive.String())
	return archive.Bytes()
}

// anvilRegion returns a region file from before 1.13, with one block at 0,0,0.
func anvilRegion(id byte) []byte {
	const byteTag, intTag, bytesTag, listTag, compoundTag, uncompressed = 1, 3, 7, 9, 10, 3
	u32 := func(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }
	tag := func(kind byte, name string, body ...[]byte) []byte {
		return slices.Concat([]byte{kind, 0, byte(len(name))}, []byte(name), slices.Concat(body...))
	}
	end := []byte{0}
	section := slices.Concat(tag(byteTag, "Y", []byte{0}),
		tag(bytesTag, "Blocks", u32(4096), []byte{id}, make([]byte, 4095)), tag(bytesTag, "Data", u32(2048), make([]byte, 2048)), end)
	column := tag(compoundTag, "", tag(compoundTag, "Level", tag(intTag, "xPos", u32(0)), tag(intTag, "zPos", u32(0)),
		tag(listTag, "Sections", []byte{compoundTag}, u32(1), section), end), end)
	file := make([]byte, 4*4096)
	copy(file, u32(2<<8|2)) // two sectors, from the third on
	copy(file[2*4096:], slices.Concat(u32(len(column)+1), []byte{uncompressed}, column))
	return file
}

// headerlessRegion returns an old Chunk Stories region file, with one cell at 0,0,0.
func headerlessRegion(t *testing.T, cell uint32) []byte {
	t.Helper()
	cells := make([]byte, 4*32*32*32)
	binary.BigEndian.PutUint32(cells, cell)
	const table = 4 * 512
	file := make([]byte, table+lz4.CompressBlockBound(len(cells)))
	n, err := lz4.CompressBlock(cells, file[table:], nil)
	if err != nil {
		t.Fatal(err)
	}
	binary.BigEndian.PutUint32(file, uint32(n))
	return file[:table+n]
}

// sources adds the folders minecraft, stories and editor to those of [sample].
func sources(t *testing.T) {
	t.Helper()
	sample(t)
	writeBelow(t, "minecraft/region/r.0.0.mca", anvilRegion(1))
	writeBelow(t, "minecraft/DIM-1/region/r.0.0.mca", anvilRegion(87))
	writeBelow(t, "stories/regions/0.0.0.csf", headerlessRegion(t, 0x0003_0009))
	writeBelow(t, "stories/info.txt", []byte("name: test\nsize: SMALL\n"))
	writeBelow(t, "editor/map.json", []byte(sampleMap))
}

func TestImportDetectsFoldersFilesAndZipsOfEveryFormat(t *testing.T) {
	sources(t)
	for _, c := range []struct{ format, folder, inside, cell string }{
		{"anvil", "minecraft", "region/r.0.0.mca", `{"name":"legacy:1"}`},
		{"chunkstories", "stories", "regions/0.0.0.csf", `{"id":9,"meta":3}`},
		{"hytopia", "editor", "map.json", `{"name":"dirt"}`},
	} {
		zipFolder(t, c.folder, "download")
		file := filepath.Join(c.folder, c.inside)
		for _, source := range []string{c.folder, filepath.Dir(file), file, "download"} {
			printsJSON(t, "import "+source+" new.db --force", `{"format":"`+c.format+`"}`)
			printsJSON(t, "peek new.db --at 0,0,0", c.cell)
		}
	}
}

func TestImportPassesOnEachFormatsOptions(t *testing.T) {
	sources(t)
	succeed(t, "import minecraft nether.db --dimension nether")
	printsJSON(t, "peek nether.db --at 0,0,0", `{"name":"legacy:87"}`)
	refuse(t.Context(), t, "import minecraft end.db --dimension end", nil, exitFailed, "nether")
	succeed(t, "import minecraft all.db --all-dimensions")
	printsJSON(t, "peek all.db --at 0,0,0 --dimension nether", `{"name":"legacy:87"}`)

	succeed(t, "import stories stories.db --layout 2017 --size Medium")
	printsJSON(t, "peek stories.db --at 4096,0,0", `{"at":[0,0,0],"id":9,"meta":0,"sunlight":3}`)
	printsJSON(t, "info stories.db", `{"shape":{"sizeX":4096,"sizeZ":4096,"minY":0,"maxY":1024}}`)
}

func TestBlocksListsTheOtherNamesOfAType(t *testing.T) {
	sources(t)
	entry := nbt.Compound{{Name: "K", Value: nbt.String("\x01minecraft:netherrack")}, {Name: "V", Value: nbt.Int(87)}}
	level, err := nbt.Compound{{Name: "FML", Value: nbt.Compound{{Name: "ItemData", Value: nbt.List{entry}}}}}.AppendBinary(nil)
	if err != nil {
		t.Fatal(err)
	}
	writeBelow(t, "minecraft/level.dat", level)
	succeed(t, "import minecraft nether.db --dimension nether")
	printsJSON(t, "blocks nether.db", `{"types":[{"id":1,"name":"legacy:87","count":1,"otherNames":["minecraft:netherrack"]}]}`)
}

func TestFormatSettlesWhatDetectionCannot(t *testing.T) {
	sources(t)
	write(t, "minecraft/map.json", sampleMap)
	refuse(t.Context(), t, "import minecraft new.db", nil, exitFailed, "a HYTOPIA map and a Minecraft world; choose one with --format")
	printsJSON(t, "import minecraft a.db --format Anvil", `{"format":"anvil","blocks":1}`)
	printsJSON(t, "import minecraft b.db --format hytopia", `{"format":"hytopia","blocks":2}`)
	refuse(t.Context(), t, "import stories new.db --format hytopia", nil, exitFailed, "has no map.json")
}

func TestSourcesThatAreNoWorldAreExplained(t *testing.T) {
	sources(t)
	whole := zipFolder(t, "editor", "map.zip")
	write(t, "short.zip", string(whole[:len(whole)/2]))
	writeBelow(t, "game/package.json", []byte(`{"name": "game"}`))
	zipFolder(t, "game", "game.zip")
	write(t, "fenced.json", "```json\n"+sampleMap+"\n```\n")
	write(t, "world.tgz", "\x1f\x8b\x08")
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	if err := errors.Join(w.AddFS(os.DirFS("editor")), w.Close()); err != nil {
		t.Fatal(err)
	}
	write(t, "world.tar", archive.String())
	for source, want := range map[string]string{
		"world.tar":         "a tar archive, not a zip, so unpack it first",
		"short.zip":         "cut short",
		"game":              "a folder with no world",
		"game.zip":          "a zip in which no world",
		"game/package.json": `has no "blocks" object`,
		"fenced.json":       "inside a Markdown code fence",
		"world.tgz":         "unpack it first",
	} {
		refuse(t.Context(), t, "import "+source+" new.db", nil, exitFailed, want)
	}
}

func TestFlagsThatDoNotFitAreWrongUsage(t *testing.T) {
	sources(t)
	for line, want := range map[string]string{
		"import map.json new.db --dimension nether":                "--dimension is for a Minecraft world, and the source is a HYTOPIA map",
		"import map.json new.db --all-dimensions":                  "--all-dimensions is for a Minecraft world",
		"import minecraft new.db --all-dimensions --dimension end": "either --dimension or --all-dimensions",
		"import minecraft new.db --layout 2015":                    "--layout is for a Chunk Stories world",
		"import stories new.db --format anvil --size tiny":         "--size is for a Chunk Stories world",
		"import stories new.db --layout 2016":                      "2015, 2017 or modern",
		"import stories new.db --size 2048":                        "verylarge",
		"import map.json new.db --format vox":                      "hytopia, anvil or chunkstories",
		"export world.db --format hytopia":                         "missing DEST",
		"export world.db out.json":                                 `"format" not set`,
		"export world.db out --format vox":                         "hytopia, anvil or chunkstories",
		"export world.db out.json --format hytopia --from 0,0,0":   "missing [to]",
		"export world.db out.zip --format hytopia":                 "would mislead",
		"export world.db - --format hytopia":                       "standard output",
	} {
		refuse(t.Context(), t, line, nil, exitUsage, want)
	}
}

func TestExportWritesWhatImportReads(t *testing.T) {
	sample(t)
	for format, dest := range map[string]string{"hytopia": "out.json", "chunkstories": "out"} {
		line := "export world.db " + dest + " --format " + format
		printsJSON(t, line, `{"format":"`+format+`","blocks":34}`)
		printsJSON(t, "import "+dest+" back.db --force", `{"format":"`+format+`","blocks":34}`)
		printsJSON(t, "peek back.db --at -5,3,2", `{"name":"stone","meta":2}`)

		refuse(t.Context(), t, line, nil, exitFailed, "--force")
		prints(t, line+" --force --from 1,0,1 --to 0,9,-1", "Exported "+dest+" as "+format+": 6 blocks")
		printsJSON(t, "import "+dest+" back.db --force", `{"blocks":6}`)
	}
	prints(t, "export world.db all.json --format hytopia", "renumbered: 300 to 3", "Left behind: world.db: light, of cells: 1")
}

func TestFailedExportTouchesNothing(t *testing.T) {
	sample(t)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := os.Link("world.db", "link"); err != nil {
		t.Fatal(err)
	}
	for _, format := range []string{"hytopia", "chunkstories", "anvil"} {
		line := "export WORLD out --format " + format
		refuse(cancelled, t, strings.Replace(line, "WORLD", "world.db", 1), nil, exitFailed, "interrupted")
		refuse(t.Context(), t, strings.Replace(line, "WORLD", "typo.db", 1), nil, exitFailed, "no such world")
		refuse(t.Context(), t, "export world.db link --force --format "+format, nil, exitFailed, "is being read")
	}
}
