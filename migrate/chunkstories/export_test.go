package chunkstories_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/chunkstories"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestExportGivesBackWhatWasImported(t *testing.T) {
	w, first := imported(t, town.folder(t), nil)
	dir, report := exported(t, w, nil)
	equal(t, "counts", counts(report), counts(first))
	got := readFolder(t, dir)
	equal(t, "properties", got["properties.json"],
		strings.NewReplacer("generatorName", "generator", "}", `,"spawn":{"x":1.0,"y":70.0,"z":2.0}}`).Replace(town["worldInfo.json"]))
	delete(got, "properties.json")
	equal(t, "files", got.names(), town.names())
	for _, name := range []string{"worldInfo.json", "internalData.json", "players/ann.json"} {
		equal(t, name, got[name], town[name])
	}
	equal(t, "id table", got["content_mappings.dat"], "requiredMod guns\nvoxel 0 air\nvoxel 1 chest\nvoxel 300 glass\nitem 3 apple\nentity 2 zombie\n")

	// All but the time of saving is the same, once the components are by name.
	sign, chest, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(signAndChest, `[{"index":1091.0,"components":[`), "]}]"), `,{"name":"chest`)
	want := strings.Replace(town["regions/7.1.0.csf"], sign+`,{"name":"chest`+chest, `{"name":"chest`+chest+","+sign, 1)
	region := got["regions/7.1.0.csf"]
	equal(t, "region", region[:12]+region[20:], want[:12]+want[20:])

	again, _ := imported(t, dir, nil)
	equal(t, "world", dumpOf(t, again), withSpawn(dumpOf(t, w), `{"x":1.0,"y":70.0,"z":2.0}`))
}

// withSpawn adds what the info gains from properties.json.
func withSpawn(d dump, spawn string) dump {
	d.Records["chunkstories/info"] = strings.TrimSuffix(d.Records["chunkstories/info"], "}") + `,"spawn":` + spawn + "}"
	return d
}

func TestPayloadsOf2DSurviveAndItsEntitiesAreReported(t *testing.T) {
	w, _ := imported(t, world2D.folder(t), nil)
	dir, report := exported(t, w, nil)
	wantNote(t, report, "base64", `"signData" at (1,2,3)`)
	wantSkip(t, report, "entities-0x2D", "1 chunk")
	equal(t, "internal.dat", readFolder(t, dir)["internal.dat"], world2D["internal.dat"])
	again, _ := imported(t, dir, nil)
	want, got := dumpOf(t, w), dumpOf(t, again)
	delete(want.Components, "chunk (0,0,0) chunkstories/entities-0x2D")
	want.Blocks[1] = "block_1"
	equal(t, "world", got, withSpawn(want, `{"x":1.5,"y":3.0,"z":3.5}`))
}

func TestAnyComponentValueSurvives(t *testing.T) {
	values := map[string]any{
		"numbers":     []any{-7, int64(math.MaxInt64), 0.1, math.Inf(-1), math.NaN(), 5e-324},
		"text":        "\\u0041 \t\r\n\x00 \U0010FFFF",
		"unsigned":    uint64(math.MaxUint64),
		"binary":      map[string]any{"bytes": []byte{1}},
		"keys":        map[int]bool{1: true},
		"not UTF-8":   "\xFF",
		"msgpack/own": "wA==",
		"null":        nil,
	}
	w := built(t, schema.Tiny, func(tx *store.Tx) {
		for name, v := range values {
			check(t, tx.SetComponent(voxel.At(len(name), 40, 0), name, v))
		}
	})
	raws := func(w *store.World) map[string]string {
		found := map[string]string{}
		check(t, w.View(func(tx *store.Tx) error {
			for c, err := range tx.Components(tx.Shape().Bounds()) {
				check(t, err)
				found[fmt.Sprint(c.Pos, c.Name)] = string(c.Value)
			}
			return nil
		}))
		return found
	}
	dir, report := exported(t, w, nil)
	equal(t, "counts", counts(report), [6]int64{0, 1, 0, 8, 0, 0})
	again, _ := imported(t, dir, nil)
	equal(t, "msgpack", raws(again), raws(w))
}

func TestWhatDoesNotFitInAChunkIsLeftOutWholeAndReported(t *testing.T) {
	// U+0000 takes two bytes in the file.
	fits := "\x00" + strings.Repeat("x", 65535-2-len(`[{"index":0.0,"components":[{"name":"a","data":""}]}]`))
	w := built(t, schema.Tiny, func(tx *store.Tx) {
		check(t, tx.SetComponent(voxel.At(0, 0, 0), "a", fits))
		check(t, tx.SetComponent(voxel.At(32, 0, 0), "a", fits+"x"))
		check(t, tx.SetComponent(voxel.At(33, 0, 0), "b", 1))
		check(t, tx.SetChunkComponent(chunk.Pos{}, "chunkstories/entities", []string{fits, fits, "small"}))
		check(t, tx.SetChunkComponent(chunk.Pos{}, "biomes", 1))
		check(t, tx.SetRecord("settings", 1))
	})
	dir, report := exported(t, w, nil)
	wantSkip(t, report, `"a" at (32,0,0)`, "65535")
	wantSkip(t, report, "entity 2 of chunk (0,0,0)", "65535")
	wantSkip(t, report, `"biomes" of 1 chunk`)
	wantSkip(t, report, `record "settings"`)
	equal(t, "counts", counts(report), [6]int64{0, 2, 0, 2, 0, 4})
	again, _ := imported(t, dir, nil)
	quoted := string(must(json.Marshal(fits)))
	equal(t, "components", dumpOf(t, again).Components, map[string]string{
		"(0,0,0) a": quoted, "(33,0,0) b": "1", "chunk (0,0,0) chunkstories/entities": "[" + quoted + `,"small"]`,
	})
}

func TestEveryIDGetsAUniqueName(t *testing.T) {
	w := built(t, schema.Tiny, func(tx *store.Tx) {
		for i, name := range []string{"oak log", "oak_log", "stone", "stone", "block_65535"} {
			check(t, tx.SetBlockType(schema.BlockType{ID: voxel.BlockID(i + 1), Name: name}))
		}
		check(t, tx.Poke(voxel.At(0, 0, 0), 9))
		check(t, tx.Poke(voxel.At(1, 0, 0), 65535))
	})
	dir, report := exported(t, w, nil)
	equal(t, "id table", readFolder(t, dir)["content_mappings.dat"],
		"voxel 0 air\nvoxel 1 oak_log_1\nvoxel 2 oak_log\nvoxel 3 stone\nvoxel 4 stone_4\nvoxel 5 block_65535\nvoxel 9 block_9\nvoxel 65535 block_65535_65535\n")
	wantNote(t, report, "without a name", "block_9")
	wantNote(t, report, `"oak log" as "oak_log_1"`)
}

func TestHeightmapsHoldTheSurfaceOfWhatWasExported(t *testing.T) {
	w := built(t, schema.Tiny, func(tx *store.Tx) {
		check(t, tx.SetBlockType(schema.BlockType{ID: 3, Name: "grass", NotSurface: true}))
		for y, id := range map[int]voxel.BlockID{0: 1, 300: 2, 301: 3, 310: 4} {
			check(t, tx.Poke(voxel.At(256+40, y, 7), voxel.Block(id).WithMeta(9)))
		}
		check(t, tx.Poke(voxel.At(512, 0, 1), 5))
	})
	dir, _ := exported(t, w, &voxel.Box{Max: voxel.At(1024, 310, 1024)})
	got := readFolder(t, dir)
	for name, want := range map[string]map[int][2]int32{"1.0": {256*40 + 7: {300, 2}}, "2.0": {1: {0, 5}}} {
		arrays, found := readHeightmap(t, got["heightmaps/"+name+".heightmap"]), map[int][2]int32{}
		for i, y := range arrays[0] {
			if y != -1 || arrays[1][i] != 0 {
				found[i] = [2]int32{y, arrays[1][i]}
			}
		}
		equal(t, name, found, want)
	}
}

func TestInfoOfAnyAgeBecomesWhatTheGameReads(t *testing.T) {
	w, _ := imported(t, files{"properties.json": `{"name":"a\nb","size":"TINY","generator":"flat","spawn":{"x":1.0,"y":2.0,"z":3.0}}`}.folder(t), nil)
	dir, _ := exported(t, w, nil)
	const info = `{"name":"a\u000ab","size":"TINY","%s":"flat","spawn":{"x":1.0,"y":2.0,"z":3.0},"internalName":"out","description":"","seed":"0"}`
	equal(t, "files", readFolder(t, dir), files{
		"worldInfo.json":       fmt.Sprintf(info, "generatorName"),
		"properties.json":      fmt.Sprintf(info, "generator"),
		"content_mappings.dat": "voxel 0 air\n",
	})
}

func TestAWorldWithoutASpawnGetsOneOnItsSurface(t *testing.T) {
	for want, blocks := range map[string][]voxel.Pos{
		`{"x":0.5,"y":1.0,"z":0.5}`:     nil,
		`{"x":50.5,"y":301.0,"z":9.5}`:  {{X: 1}, {X: 50, Y: 3, Z: 9}, {X: 50, Y: 300, Z: 9}, {X: 90, Y: 500}},
		`{"x":1021.5,"y":28.0,"z":4.5}`: {{X: -3, Y: -5, Z: 4}},
	} {
		dir, report := exported(t, built(t, schema.Shape{}, func(tx *store.Tx) {
			for _, p := range blocks {
				check(t, tx.Poke(p, 1))
			}
		}), nil)
		equal(t, "properties", readFolder(t, dir)["properties.json"],
			`{"internalName":"out","name":"out","description":"","seed":"0","size":"TINY","generator":"blank","spawn":`+want+`}`)
		wantNote(t, report, "no spawn")
	}
}

func TestPlayerNamesNeverLeaveTheFolder(t *testing.T) {
	bad := []string{"../../x", `..\x`, "", "c:x", "nul", "com1.a", "Ann", strings.Repeat("n", 300)}
	w := built(t, schema.Tiny, func(tx *store.Tx) {
		for _, name := range append(bad, "zoë_2") {
			check(t, tx.SetRecord("chunkstories/player/"+name, map[string]int{}))
		}
	})
	dir, report := exported(t, w, nil)
	equal(t, "files", readFolder(t, dir).names(), []string{"content_mappings.dat", "players/zoë_2.json", "properties.json", "worldInfo.json"})
	equal(t, "skips", report.SkippedTotal, int64(len(bad)))
}

func twoRegions(t *testing.T) *store.World {
	return built(t, schema.Tiny, func(tx *store.Tx) {
		check(t, tx.Poke(voxel.At(0, 0, 0), 1))
		check(t, tx.Poke(voxel.At(900, 0, 0), 1))
	})
}

func TestExportReadsOneCommit(t *testing.T) {
	w, dest := twoRegions(t), filepath.Join(t.TempDir(), "out")
	var steps [][2]int64
	must(chunkstories.Export(t.Context(), w, dest, &migrate.ExportOptions{Progress: func(done, total int64) {
		steps = append(steps, [2]int64{done, total})
		check(t, w.Poke(voxel.At(900, 0, 0), 2))
	}}))
	equal(t, "progress", steps, [][2]int64{{1, 3}, {2, 3}, {3, 3}})
	again, _ := imported(t, dest, nil)
	equal(t, "cells", dumpOf(t, again).Cells, cells{voxel.At(0, 0, 0): 1, voxel.At(900, 0, 0): 1})
}

func TestOverwriteReplacesOnlyAWorldOrAnEmptyFolder(t *testing.T) {
	w, overwrite := twoRegions(t), &migrate.ExportOptions{Overwrite: true}
	before := files{"old/info.txt": "size: BIG", "old/regions/9.0.9.csf": "", "papers/info.txt": "thesis", "file": "data"}
	dir := before.folder(t)
	check(t, os.Mkdir(filepath.Join(dir, "empty"), 0o777))
	for name, opts := range map[string]*migrate.ExportOptions{"old": nil, "empty": nil, "papers": overwrite, "file": overwrite} {
		_, err := chunkstories.Export(t.Context(), w, filepath.Join(dir, name), opts)
		wantError(t, err, name)
		equal(t, name+" ErrExist", errors.Is(err, fs.ErrExist), true)
	}
	equal(t, "after refusals", readFolder(t, dir), before)

	for _, name := range []string{"old", "empty"} {
		must(chunkstories.Export(t.Context(), w, filepath.Join(dir, name)+string(filepath.Separator), overwrite))
		equal(t, name, entriesOf(filepath.Join(dir, name, "regions")), []string{"0.0.0.csf", "3.0.0.csf"})
	}
	equal(t, "beside them", entriesOf(dir), []string{"empty", "file", "old", "papers"})

	home := filepath.Dir(w.Path())
	check(t, os.WriteFile(filepath.Join(home, "info.txt"), []byte("size: BIG"), 0o666))
	_, err := chunkstories.Export(t.Context(), w, home, overwrite)
	wantError(t, err, "being read")
}

func TestFailedExportLeavesTheDestinationAsItWas(t *testing.T) {
	w := twoRegions(t)
	before := maps.Clone(town)
	dest := before.folder(t)
	neighbours := entriesOf(filepath.Dir(dest))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := chunkstories.Export(ctx, w, dest, &migrate.ExportOptions{Overwrite: true, Progress: func(done, _ int64) {
		if done == 2 {
			cancel()
		}
	}})
	equal(t, "Canceled", errors.Is(err, context.Canceled), true)
	equal(t, "destination", readFolder(t, dest), before)
	equal(t, "beside it", entriesOf(filepath.Dir(dest)), neighbours)

	orphan := filepath.Join(dest, "missing", "out")
	_, err = chunkstories.Export(t.Context(), w, orphan, nil)
	wantError(t, err, orphan)
	equal(t, "ErrNotExist", errors.Is(err, fs.ErrNotExist), true)
}
