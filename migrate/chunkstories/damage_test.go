package chunkstories_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestDamageStopsTheImportOrIsSkipped(t *testing.T) {
	// Each damaged record is in slot 1, between two good ones.
	between2E := func(r string) string { return regionFile(header2E, records{0: plain2E, 1: r, 2: plain2E}, nil) }
	plain2D := record2D(stone, "", "")
	between2D := func(r string) string { return regionFile(header2D, records{0: plain2D, 1: r, 2: plain2D}, nil) }
	withComponents := func(json string) string { return between2E(record2E(stone, json, "[]")) }
	withData := func(json string) string {
		return withComponents(`[{"index":0,"components":[{"name":"n","data":` + json + `}]}]`)
	}
	const region, chunk = "regions/0.0.0.csf", "0.0.0.csf: chunk (0,0,1) at byte"
	whole := between2E(plain2E)

	for _, c := range []struct {
		name, file, data string
		place, cause     string
		is               error
		chunks           int64 // that survive
	}{
		{"empty file", region, "", "0.0.0.csf", "0 of 2048 bytes", nil, 0},
		{"cut table", region, whole[:305], "0.0.0.csf", "table of lengths", nil, 0},
		{"cut record", region, whole[:2068+len(plain2E)+9], chunk, "loses 1 later chunk", nil, 1},
		{"later version", region, regionFile("SRTSKNHC"+i32(0x2F), nil, nil), "0.0.0.csf", "0x2F", errors.ErrUnsupported, 0},
		{"no region", region, strings.Repeat("text", 600), "chunk (0,0,0)", "no region at all", store.ErrTooLarge, 0},
		{"negative length", region, regionFile(header2D, records{0: plain2D}, lengths{1: -1}), chunk, "length is -1", nil, 1},
		{"spare bytes", region, between2E(plain2E + "x"), chunk, "the table says", nil, 2},
		{"huge cells", region, between2E("\x01" + i32(1<<31-1)), chunk, "2147483647", store.ErrTooLarge, 2},
		{"no cells", region, between2E(record2E("", "[]", "[]")), chunk, "no cells", nil, 2},
		{"bad LZ4", region, between2E(record2E("\xFF\xFF", "[]", "[]")), chunk, "LZ4", nil, 2},
		{"few cells", region, between2E(record2E(compressed(make([]byte, 100)), "[]", "[]")), chunk, "100 bytes", nil, 2},
		{"many cells", region, between2E(record2E(compressed(make([]byte, 1<<20)), "[]", "[]")), chunk, "LZ4", nil, 2},
		{"bad UTF", region, withComponents("[\xFF]"), chunk, "0xFF", nil, 3},
		{"bad JSON", region, withComponents(`[{"index" 1}]`), chunk, "components: line 1, column 11", nil, 3},
		{"index outside", region, withComponents(`[{"index":32768.0,"components":[]}]`), chunk, "32768", nil, 3},
		{"fractional index", region, withComponents(`[{"index":1.5,"components":[]}]`), chunk, "1.5", nil, 3},
		{"no name", region, withComponents(`[{"index":1,"components":[{"data":1}]}]`), chunk, "name", nil, 3},
		{"too deep", region, withData(strings.Repeat("[", 60000)), chunk, "levels deep", store.ErrTooLarge, 3},
		{"entities no array", region, between2E("\x00" + utf("{}")), chunk, "entities: the JSON is not an array", nil, 3},
		{"2D index", region, between2D(record2D(stone, "\x01"+i32(-1), "")), chunk, "index -1", nil, 3},
		{"2D payload", region, between2D(record2D(stone, "\x01"+i32(0)+utf("n")+i16(9), "")), chunk, "payload", nil, 3},
		{"2D mark", region, between2D(record2D(stone, "", "\x07")), chunk, "mark 7", nil, 3},
		{"2D trait", region, between2D(record2D(stone, "", "\x01"+i32(0)+i32(0)+i16(0)+i32(1<<30))), chunk, "a trait", nil, 3},
		{"info", "worldInfo.json", "{\n\"size\"", "worldInfo.json", "line 2, column 7", nil, 3},
		{"size", "worldInfo.json", `{"size":"VAST"}`, "worldInfo.json", `"VAST"`, nil, 3},
		{"id", "content_mappings.dat", "voxel 1 a\nvoxel 65536 b", "content_mappings.dat:2", "65536", nil, 3},
		{"id twice", "content_mappings.dat", "voxel 1 a\nvoxel 1 b", "content_mappings.dat:2", `already "a"`, nil, 3},
		{"id 0", "content_mappings.dat", "voxel 0 stone", "content_mappings.dat:1", "always air", nil, 3},
		{"player", "players/ann.json", "", "ann.json", "ends", nil, 3},
		{"huge player", "players/ann.json", strings.Repeat(" ", 1<<20+1), "ann.json", "limit", store.ErrTooLarge, 3},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			source := files{"worldInfo.json": smallInfo, region: whole}
			source[c.file] = c.data
			dir := source.folder(t)
			err := refused(t, dir, nil, c.place, c.cause)
			if _, ok := errors.AsType[*migrate.DamageError](err); !ok || c.is != nil && !errors.Is(err, c.is) {
				t.Errorf("%v is not a DamageError that matches %v", err, c.is)
			}
			if c.chunks == 0 {
				_ = refused(t, dir, skipDamaged, c.place, c.cause, "no block is left")
				return
			}
			_, report := imported(t, dir, skipDamaged)
			equal(t, "chunks and skips", [2]int64{report.Chunks, report.SkippedTotal}, [2]int64{c.chunks, 1})
			wantSkip(t, report, c.place, c.cause)
		})
	}
}

func TestADamagedChunkIsAbsentButDamagedComponentsCostNoCells(t *testing.T) {
	source := files{"0.0.0.csf": regionFile(header2E, records{
		0: record2E("\xFF", "[]", `[1]`),
		1: record2E(stone, `[{"index":0,"components":[{"name":"n","data":1}]},{}]`, `[2]`),
	}, nil)}
	w, _ := imported(t, source.folder(t), skipDamaged)
	d := dumpOf(t, w)
	equal(t, "chunks", d.Chunks, []string{"(0,0,1)"})
	equal(t, "cells", d.Cells, cells{voxel.At(1, 2, 35): 1})
	equal(t, "components", d.Components, map[string]string{"chunk (0,0,1) chunkstories/entities": "[2]"})
}

func TestBytesAfterTheLastRecordAreReported(t *testing.T) {
	_, report := imported(t, files{"0.0.0.csf": oneStone + "old"}.folder(t), nil)
	wantSkip(t, report, "0.0.0.csf", "3 bytes after the last record")
}

func TestAnOversizedRegionIsRefusedUnread(t *testing.T) {
	path := filepath.Join(files{"0.0.0.csf": ""}.folder(t), "0.0.0.csf")
	check(t, os.Truncate(path, 256<<20+1))
	equal(t, "ErrTooLarge", errors.Is(refused(t, path, nil, "0.0.0.csf"), store.ErrTooLarge), true)
}
