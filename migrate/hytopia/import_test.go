package hytopia_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/voxeldb/voxeldb/internal/test/testworlds"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/hytopia"
	"github.com/voxeldb/voxeldb/voxel"
)

const clean = `{
  "blockTypes": [
    {"id": 104, "name": "water", "textureUri": "blocks/water.png", "isLiquid": true},
    {"id": 7, "name": "café 🧱", "textureUri": "blocks/cafe"}
  ],
  "blocks": {
    "0,0,0": 7,
    "-1,-33,100": 104,
    "5,6,7": {"i": 7, "r": 23}
  },
  "entities": {"-11.5,2,-24.50": {"name": "tree", "modelScale": 1.5}},
  "version": "2.0.0"
}`

func TestImportKeepsIdsRotationsTypesAndEntities(t *testing.T) {
	report, got := imported(t, clean, nil)
	equal(t, "report", report, &migrate.Report{
		Format: "hytopia", Blocks: 3, Chunks: 2, BlockTypes: 2, Records: 3, Notes: []string{}, Skipped: []migrate.Skip{},
	})
	equal(t, "cells", got.cells, map[voxel.Pos]voxel.Cell{
		voxel.At(0, 0, 0):      voxel.Block(7),
		voxel.At(-1, -33, 100): voxel.Block(104),
		voxel.At(5, 6, 7):      voxel.Block(7).WithMeta(23),
	})
	water, _ := got.table.Type(104)
	equal(t, "name", water.Name, "water")
	equal(t, "properties", unpack(t, water.Properties), parse(t, `{"textureUri": "blocks/water.png", "isLiquid": true}`))
	equal(t, "entity", unpack(t, got.records["hytopia/entity/-11.5,2,-24.50"]), parse(t, `{"name": "tree", "modelScale": 1.5}`))
	equal(t, "version", unpack(t, got.records["hytopia/key/version"]), "2.0.0")
}

var exactMaps = map[string]string{
	"clean":        clean,
	"only blocks":  `{"blocks": {"1,2,3": 255}}`,
	"only types":   `{"blockTypes": []}`,
	"empty keys":   `{"entities": {}, "blocks": {}, "blockTypes": []}`,
	"null keys":    `{"entities": null, "blocks": {}, "blockTypes": null}`,
	"blocks first": `{"blocks": {"1,2,3": 9}, "blockTypes": [{"name": "late", "id": 9}]}`,
	"far corners":  `{"blocks": {"-2147483648,-2147483648,-2147483648": 1, "2147483646,2147483646,2147483646": 2}}`,
	"unknown keys": `{"": 1, "Blocks": [null], "zones": [{"id": "a\"]}", "to": {"x": 1e-7}}], "data": "x", "bounds": {},
		"blockTypes": [{"id": 1, "name": "a", "ID": 2, "Name": "<b>", "x": {"y": []}}], "blocks": {"0,0,0": 1}}`,
	"block forms": `{"blocks": {"0,0,0": {"i": 7}, "1,0,0": {"i": 7, "r": 0}, "2,0,0": {"i": 7, "r": 3, "s": "slab"},
		"3,0,0": {"i": 7, "r": 24}, "4,0,0": {"i": 7, "r": null, "I": 8}, "5,0,0": {"i": 0, "r": 3}, "6,0,0": {"i": 7, "r": 0, "s": "cube"},
		"7,0,0": {"i": 0}, "8,0,0": {"i": 0, "r": 0}, "99,0,0": 0}}`,
	"odd types": `{"blockTypes": [{"id": 111, "name": "twin"}, {"id": 110, "name": "twin"}, {"id": 3, "name": "old", "x": 1},
		{"id": 3, "name": "new"}, {"id": 4}, {"id": 5, "name": ""}, {"id": 6, "name": 6}, {"id": 8, "name": null}, {"id": 0, "name": "air"}]}`,
	"entity keys": `{"entities": {"1,2,3": {}, "1.0, 2, 3": {"tag": "b"}, "": null, "\u00e9\n": 4}}`,
}

func TestImportThenExportGivesAnEqualValue(t *testing.T) {
	for name, text := range exactMaps {
		t.Run(name, func(t *testing.T) {
			_, got := imported(t, text, nil)
			equal(t, "map", got.exported(t), parse(t, text))
		})
	}
}

func TestFilesAsPeopleSaveThemImportLikeTheCleanOne(t *testing.T) {
	wide := func(order binary.ByteOrder, units any) string {
		data, err := binary.Append(nil, order, units)
		check(t, err)
		return string(data)
	}
	for name, text := range map[string]string{
		"BOM":            "\uFEFF" + clean,
		"CRLF and tabs":  strings.NewReplacer("\n", "\r\n", "  ", "\t").Replace("\n" + clean + "\n"),
		"UTF-16":         wide(binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+clean))),
		"UTF-32, no BOM": wide(binary.BigEndian, []rune(clean)),
		"spaces in keys": strings.Replace(clean, "-1,-33,100", " -1, -33 ,+100", 1),
		"float keys":     strings.NewReplacer("0,0,0", "-0,0.0,0", "-33,100", "-33.0,1e2").Replace(clean),
		"float values":   strings.NewReplacer(": 7,", ": 7.0,", ": 104", ": 1.04e2", ": 23", ": 23.0").Replace(clean),
		"quoted numbers": strings.NewReplacer(": 7,", `: "7",`, ": 104", `: " 104"`, ": 23", `: "23"`).Replace(clean),
		"escapes":        strings.NewReplacer(`"blocks"`, `"\u0062locks"`, "5,6,7", `5\u002c6,7`, "é", `\u00e9`).Replace(clean),
	} {
		t.Run(name, func(t *testing.T) {
			report, got := imported(t, text, nil)
			equal(t, "map", got.exported(t), parse(t, clean))
			equal(t, "notes", report.Notes, []string{})
		})
	}
}

func TestOdditiesFollowTheGameAndAreNoted(t *testing.T) {
	report, got := imported(t, `{
		"blockTypes": [{"id": 2, "name": "b"}, {"id": 2, "name": "a"}, {"id": 1, "name": "a"}, {"id": 9}],
		"blocks": {"-1.5,0.9,2.5": 1, "4,4,4": {"i": 2, "s": "slab"}, "4, 4, 4": 2, "5,5,5": {"i": 1000, "r": -1}, "6,6,6": 9},
		"entities": {"e": 1, "e": 2}}`, nil)
	equal(t, "blocks", got.exported(t).(object)["blocks"], parse(t, `{"-1,0,2": 1, "4,4,4": 2, "5,5,5": {"i": 3, "r": -1}, "6,6,6": 9}`))
	equal(t, "entity", unpack(t, got.records["hytopia/entity/e"]), 2.0)
	id, _ := got.table.Lookup("a")
	equal(t, "id of the shared name", id, 2)
	equal(t, "notes", report.Notes, []string{
		`block positions with fractions were cut toward zero, as in the game: "-1.5,0.9,2.5"`,
		`blocks with a rotation outside 0 to 23 are unrotated, as in the game: "5,5,5"`,
		`positions that are given more than once have their last block: (4,4,4)`,
		`records whose key is given more than once have their last value: "hytopia/entity/e"`,
		`ids that are declared more than once have their last type: id 2`,
		`types without a usable name are named after their id: "block_9"`,
		`names that several ids share resolve to the first of them: "a"`,
		`ids that are used but have no type are kept, unnamed: id 1000`,
		`ids above 255 are kept, though the game cannot load them: id 1000`,
	})
}

func TestTypesWithoutANameStayInTheTable(t *testing.T) {
	_, got := imported(t, `{"blockTypes": [{"id": 1, "name": null, "isLiquid": true}, {"id": 2, "name": ""}, {"id": 3}, {"id": 4, "name": "block_3"}]}`, nil)
	for id, name := range map[voxel.BlockID]string{1: "block_1", 2: "block_2", 3: "block_3", 4: "block_3"} {
		kind, _ := got.table.Type(id)
		equal(t, "name", kind.Name, name)
	}
	first, _ := got.table.Type(1)
	equal(t, "properties", unpack(t, first.Properties), parse(t, `{"isLiquid": true}`))
	id, _ := got.table.Lookup("block_3")
	equal(t, "id of the real name", id, 4)
}

// members returns the inside of a JSON object or array.
func members(n int, member func(i int) string) string {
	list := make([]string, n)
	for i := range list {
		list[i] = member(i)
	}
	return strings.Join(list, ",\n")
}

// randomMap has blocks of every form in some 200 chunks, with many repeated keys.
func randomMap(blocks int) string {
	random := rand.New(rand.NewPCG(1, 2))
	forms := []string{`%d`, `%d`, `%d`, `{"i":%d}`, `{"i":%d,"r":0}`, `{"i":%d,"r":5}`, `{"i":%d,"r":9,"s":"stairs"}`}
	coordinate := func() int { return random.IntN(16)*11 - 90 }
	return `{"blocks":{` + members(blocks, func(int) string {
		return fmt.Sprintf(`"%d,%d,%d":`+forms[random.IntN(len(forms))], coordinate(), coordinate(), coordinate(), random.IntN(4))
	}) + `}}`
}

func TestLastRepeatedKeyWinsWithinAndAcrossBatches(t *testing.T) {
	text := randomMap(8000)
	for _, budget := range []int{48 << 10, 1 << 30} {
		source, world := save(t, text)
		report, err := hytopia.ImportInBatches(t.Context(), source, world, budget)
		check(t, err)
		equal(t, "map", load(t, world, report).exported(t), parse(t, text))
	}
}

func TestLastRepeatedKeyWinsAcrossBatchesThatAreStoredDuringTheParse(t *testing.T) {
	text := `{"blocks":{` + members(20000, func(i int) string { return fmt.Sprintf(`"%d,%d,0":%d`, i%29, i%31, 1+i%200) }) + `}}`
	source, world := save(t, text)
	report, err := hytopia.ImportInBatches(t.Context(), source, world, 64<<10)
	check(t, err)
	equal(t, "map", load(t, world, report).exported(t), parse(t, text))
}

func TestSpellingsCostNoCellComponents(t *testing.T) {
	report, got := imported(t, `{"blocks": {"0,0,0": 0, "1,0,0": {"i": 7}, "2,0,0": {"i": 7, "r": 0}}}`, nil)
	equal(t, "components", report.Components, 0)
	equal(t, "spellings", got.spellings, map[voxel.Pos]string{{X: 0}: "zero", {X: 1}: "id", {X: 2}: "unrotated"})
}

func TestEveryBlockMayHaveFieldsOfItsOwn(t *testing.T) {
	const n = 1<<16 + 10
	report, got := imported(t, `{"blocks":{`+members(n, func(i int) string {
		return fmt.Sprintf(`"%d,%d,0":{"i":1,"n":%d}`, i%32, i/32, i)
	})+`}}`, nil)
	equal(t, "components", report.Components, n)
	for _, i := range []int{0, 1<<16 - 2, 1<<16 - 1, 1 << 16, n - 1} {
		equal(t, "fields", unpack(t, got.fields[voxel.At(i%32, i/32, 0)]), any(object{"n": float64(i)}))
	}
}

func TestEntitiesMayOutgrowOneRecord(t *testing.T) {
	tag := strings.Repeat("x", 1<<20)
	report, got := imported(t, `{"entities":{`+members(17, func(i int) string { return fmt.Sprintf(`"%d,0,0":%q`, i, tag) })+`}}`, nil)
	equal(t, "records", report.Records, 18)
	if unpack(t, got.records["hytopia/entity/16,0,0"]) != tag {
		t.Error("the last entity differs")
	}
}

func TestProgressRisesToItsTotal(t *testing.T) {
	var last, total, calls int64
	imported(t, randomMap(8000), &hytopia.Options{ImportOptions: migrate.ImportOptions{Progress: func(done, of int64) {
		if done < last || done > of || calls > 0 && of != total {
			t.Errorf("%d of %d came after %d of %d", done, of, last, total)
		}
		last, total, calls = done, of, calls+1
	}}})
	if last != total || calls < 10 {
		t.Errorf("ended at %d of %d, after %d calls", last, total, calls)
	}
}

func TestCancellingAtAnyStageLeavesNothing(t *testing.T) {
	for _, percent := range []int64{0, 40, 70} {
		source, world := save(t, randomMap(8000))
		ctx, cancel := context.WithCancel(t.Context())
		_, err := hytopia.Import(ctx, source, world, &hytopia.Options{ImportOptions: migrate.ImportOptions{SkipDamaged: true, Progress: func(done, total int64) {
			if done*100 >= total*percent {
				cancel()
			}
		}}})
		cancel()
		if !errors.Is(err, context.Canceled) {
			t.Errorf("at %d%%: got %v", percent, err)
		}
		nothingBeside(t, source)
	}
}

func TestOnlyOverwriteReplacesAFileAndNeverTheSource(t *testing.T) {
	source, world := save(t, clean)
	check(t, os.WriteFile(world, []byte("precious"), 0o600))
	overwrite := &hytopia.Options{ImportOptions: migrate.ImportOptions{Overwrite: true}}
	for path, opts := range map[string]*hytopia.Options{world: nil, source: overwrite} {
		if _, err := hytopia.Import(t.Context(), source, path, opts); !errors.Is(err, fs.ErrExist) {
			t.Errorf("importing to %s: got %v", path, err)
		}
	}
	report, err := hytopia.Import(t.Context(), source, world, overwrite)
	check(t, err)
	equal(t, "map", load(t, world, report).exported(t), parse(t, clean))
}

func TestRealMapsImportWithTheirCountsAndValue(t *testing.T) {
	for _, want := range testworlds.Of(t, "hytopia") {
		t.Run(filepath.Base(want.Path), func(t *testing.T) {
			text, err := os.ReadFile(want.Path)
			check(t, err)
			report, got := imported(t, string(text), nil)
			counts := map[string]int64{}
			for _, cell := range got.cells {
				counts[strconv.Itoa(int(cell.ID()))]++
			}
			whole := got.exported(t)
			entities, _ := whole.(object)["entities"].(object)
			equal(t, "counts", counts, want.Counts)
			equal(t, "blocks", report.Blocks, want.Blocks)
			equal(t, "block types", report.BlockTypes, want.BlockTypes)
			equal(t, "entities", int64(len(entities)), want.Entities)
			equal(t, "map", whole, parse(t, string(text)))
		})
	}
}
