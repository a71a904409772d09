package chunkstories_test

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/migrate/chunkstories"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestEveryKindOfSourceGivesTheSameCells(t *testing.T) {
	dir := town.folder(t)
	w, _ := imported(t, dir, nil)
	want := dumpOf(t, w)
	loose := files{"7.1.0.csf": town["regions/7.1.0.csf"]}
	for _, c := range []struct {
		name, source   string
		types, records int64
	}{
		{"regions folder", filepath.Join(dir, "regions"), 2, 2},
		{"region file", filepath.Join(dir, "regions", "7.1.0.csf"), 2, 2},
		{"zip", town.zip(t, ""), 2, 4},
		{"zip of the folder", town.zip(t, "worlds/town/"), 2, 4},
		{"zip of regions", loose.zip(t, "regions/"), 0, 0},
		{"zip of a region", loose.zip(t, ""), 0, 0},
		{"lone region", filepath.Join(loose.folder(t), "7.1.0.csf"), 0, 0},
	} {
		equal(t, c.name+" detected", chunkstories.Detect(c.source), true)
		w, report := imported(t, c.source, nil)
		got := dumpOf(t, w)
		equal(t, c.name+" shape", w.Shape(), schema.Small)
		equal(t, c.name+" cells", got.Cells, want.Cells)
		equal(t, c.name+" components", got.Components, want.Components)
		equal(t, c.name+" counts", counts(report), [6]int64{2, 3, c.types, 2, c.records, 0})
	}
}

func TestOtherThingsAreNotDetected(t *testing.T) {
	other := files{"info.txt": "size: large enough", "region/r.0.0.mca": "", "map.json": `{"blocks":{}}`}
	dir := other.folder(t)
	for _, source := range []string{dir, other.zip(t, ""), filepath.Join(dir, "map.json")} {
		equal(t, source, chunkstories.Detect(source), false)
		_ = refused(t, source, nil, source, "is not a Chunk Stories")
	}
	missing := filepath.Join(dir, "missing")
	equal(t, "missing", chunkstories.Detect(missing), false)
	equal(t, "ErrNotExist", errors.Is(refused(t, missing, nil), fs.ErrNotExist), true)
}

func TestAmbiguousSourcesSayWhatToDo(t *testing.T) {
	renamed := filepath.Join(files{"backup.bin": oneStone}.folder(t), "backup.bin")
	equal(t, "detected", chunkstories.Detect(renamed), true)
	_ = refused(t, renamed, nil, "backup.bin", "rename it")
	_ = refused(t, files{"a/regions/0.0.0.csf": oneStone, "b/regions/0.0.0.csf": oneStone}.folder(t), nil, "2 Chunk Stories worlds", "one at a time")
	_ = refused(t, files{"0.4.0.csf": oneStone}.folder(t), nil, "0.4.0.csf", "inside the world")
}

func utf16LE(ascii string) string {
	return "\xFF\xFE" + strings.Join(strings.Split(ascii, ""), "\x00") + "\x00"
}

func TestFilesAsPeopleSaveThemImportLikeCleanOnes(t *testing.T) {
	w, report := imported(t, files{
		"INFO.TXT":                 "# mine\r\n Name : Caf\xE9: one\r\nworldgen:flat\r\nSize : medium \r\n",
		"Content_Mappings.DAT":     utf16LE("voxel  1.0\tstone \r\n\r\n"),
		"Players/Ann.JSON":         "\xEF\xBB\xBF{\r\n \"uuid\" : \"7\"\r\n}\r\n",
		"Players/bob.csf":          "\x00",
		"Regions/0.0.0.CSF":        oneStone,
		"Regions/00.0.0.csf":       "",
		"Regions/1.0.0 - Copy.csf": oneStone,
		"Regions/Thumbs.db":        "",
		"Regions/._0.0.0.csf":      "",
		"notes.txt":                "",
	}.folder(t), nil)
	d := dumpOf(t, w)
	equal(t, "shape", w.Shape(), schema.Medium)
	equal(t, "cells", d.Cells, cells{voxel.At(1, 2, 3): 1})
	equal(t, "blocks", d.Blocks, map[voxel.BlockID]string{1: "stone"})
	equal(t, "records", d.Records, map[string]string{
		"chunkstories/info":       `{"name":"Café: one","generatorName":"flat","size":"medium"}`,
		"chunkstories/player/ann": `{"uuid":"7"}`,
	})
	wantNote(t, report, "ignored", "Thumbs.db", "notes.txt")
	wantNote(t, report, "Latin-1", "INFO.TXT")
	wantSkip(t, report, "Copy.csf", "its name")
	wantSkip(t, report, "00.0.0.csf", "the same region")
	wantSkip(t, report, "bob.csf", "binary")
}

func TestABadByteAfterAUTF8MarkIsDamageOnItsLine(t *testing.T) {
	const mark, cause = "\uFEFF", "byte 0xff is not UTF-8"
	for name, c := range map[string]struct{ text, place string }{
		"content_mappings.dat": {"voxel 1 café\nvoxel 2 b\xffd\n", "content_mappings.dat:2"},
		"info.txt":             {"size: SMALL\nname: café\xff\n", "info.txt: line 2"},
		"internalData.json":    {"{\n\"café\":\"\xff\"}", "internalData.json: line 2"},
		"players/ann.json":     {"{\r\n\"café\":\"\xff\"}", "ann.json: line 2"},
	} {
		_ = refused(t, files{"regions/0.0.0.csf": oneStone, name: mark + c.text}.folder(t), nil, c.place, cause)
	}
	_ = refused(t, files{"0.0.0.csf": oneStone, "info.txt": mark + "size: SMALL\nname: \xff"}.folder(t), nil, "line 2", cause)

	source := files{"regions/0.0.0.csf": oneStone, "content_mappings.dat": mark + "voxel 1 café\nvoxel 2 b\xffd\nvoxel 3 \uFFFD"}
	w, report := imported(t, source.folder(t), skipDamaged)
	equal(t, "blocks", dumpOf(t, w).Blocks, map[voxel.BlockID]string{1: "café", 3: "\uFFFD"})
	wantSkip(t, report, "content_mappings.dat:2", cause)
}

func TestEveryLineEndAndEncodingGivesTheSameIDTable(t *testing.T) {
	for _, text := range []string{
		"voxel 1 café\rvoxel 2 b\r", "voxel 1 caf\xe9\r\nvoxel 2 b", "\uFEFFvoxel 1 café\n\uFEFFvoxel 2 b\n",
	} {
		w, _ := imported(t, files{"regions/0.0.0.csf": oneStone, "info.txt": "name: a\rsize: BIG\r", "content_mappings.dat": text}.folder(t), nil)
		equal(t, text, dumpOf(t, w).Blocks, map[voxel.BlockID]string{1: "café", 2: "b"})
		equal(t, "shape", w.Shape(), schema.Big)
	}
}

func TestTheNewestInfoFileGivesTheSize(t *testing.T) {
	w, report := imported(t, files{"info.txt": "size: TINY", "properties.json": `{"size":"HUGE","generator":"x"}`}.folder(t), nil)
	equal(t, "shape", w.Shape(), schema.Huge)
	wantNote(t, report, "HUGE", "properties.json")
}

func TestSizeCanBeChosenButMustHoldTheRegions(t *testing.T) {
	source := files{"0.0.8.csf": oneStone}.folder(t)
	w, report := imported(t, source, nil)
	equal(t, "shape", w.Shape(), schema.Medium)
	wantNote(t, report, "smallest", "MEDIUM")
	w, _ = imported(t, source, &chunkstories.Options{Size: "large"})
	equal(t, "shape", w.Shape(), schema.Large)
	_ = refused(t, source, &chunkstories.Options{Size: "small"}, "0.0.8.csf", "MEDIUM or larger")
	_ = refused(t, source, &chunkstories.Options{Size: "vast"}, `"vast"`, "VERYLARGE")
	_ = refused(t, source, &chunkstories.Options{Layout: "new"}, `"new"`, "2015")
}

func TestRegionsOutsideTheWorldAreReportedAndNeverWrapped(t *testing.T) {
	w, report := imported(t, files{
		"worldInfo.json":     smallInfo,
		"regions/1.0.0.csf":  oneStone,
		"regions/0.4.0.csf":  "cut short",
		"regions/8.0.0.csf":  oneStone,
		"regions/-1.0.0.csf": oneStone,
	}.folder(t), nil)
	equal(t, "cells", dumpOf(t, w).Cells, cells{voxel.At(257, 2, 3): 1})
	for _, name := range []string{"0.4.0.csf", "8.0.0.csf", "-1.0.0.csf"} {
		wantSkip(t, report, name, "outside the world")
	}
}

func TestImportReplacesAFileOnlyWhenAsked(t *testing.T) {
	dir := files{"0.0.0.csf": oneStone, "world.db": "precious"}.folder(t)
	source, world := filepath.Join(dir, "0.0.0.csf"), filepath.Join(dir, "world.db")
	_, err := chunkstories.Import(t.Context(), source, world, nil)
	equal(t, "ErrExist", errors.Is(err, fs.ErrExist), true)
	opts := new(chunkstories.Options)
	opts.Overwrite = true
	_, err = chunkstories.Import(t.Context(), source, source, opts)
	equal(t, "ErrExist for the source", errors.Is(err, fs.ErrExist), true)
	equal(t, "folder", readFolder(t, dir), files{"0.0.0.csf": oneStone, "world.db": "precious"})
	equal(t, "blocks", must(chunkstories.Import(t.Context(), source, world, opts)).Blocks, 1)
}

func TestCancelledImportLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opts, dir := *skipDamaged, t.TempDir()
	opts.Progress = func(int64, int64) { cancel() }
	_, err := chunkstories.Import(ctx, files{"0.0.0.csf": oneStone, "1.0.0.csf": oneStone}.folder(t), filepath.Join(dir, "world.db"), &opts)
	equal(t, "Canceled", errors.Is(err, context.Canceled), true)
	equal(t, "left behind", entriesOf(dir), nil)
}
