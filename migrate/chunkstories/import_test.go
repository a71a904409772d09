package chunkstories_test

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/migrate/chunkstories"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

const (
	// The sign has a raw newline, U+0000 and U+1F600 as Java writes them.
	signAndChest = `[{"index":1091.0,"components":[{"name":"signData","data":"a \"b\"` + "\n\xC0\x80\xED\xA0\xBD\xED\xB8\x80" + `é\\"},` +
		`{"name":"chestInventory","data":{"width":10.0,"height":4.0,"contents":[{"x":0.0,"y":1.0,"amount":1.0E7,"itemId":3.0,"itemData":{"wear":NaN}}]}}]}]`
	zombie = `[{"uuid":"9007199254740993","entityType":"zombie","traits":{"location":[1830.5,330.0,1.0E-4]}}]`
)

// town is a 0x2E world with one of everything. Slot 74 is chunk 1,1,2 of its region.
var town = files{
	"worldInfo.json":           smallInfo,
	"content_mappings.dat":     "# ids\nvoxel 300 glass\nrequiredMod guns\nitem 3 apple\nvoxel 0 air\nblock 1 chest\nentity 2 zombie\n",
	"internalData.json":        `{"nextEntityId":9007199254740993,"spawnLocation":{"x":1.0,"y":70.0,"z":2.0}}`,
	"players/ann.json":         `{"uuid":"7","entityType":"player","traits":{"location":[1.0,2.0,3.0]}}`,
	"heightmaps/7.0.heightmap": "stale",
	"regions/7.1.0.csf": regionFile(header2E, records{
		72: "\x00" + utf(zombie),
		74: record2E(block(binary.LittleEndian, words{{X: 1, Y: 2, Z: 3}: 1, {X: 31, Y: 30, Z: 0}: 0xAB5C012C, {Y: 9}: 0x000F0000}), signAndChest, "[]"),
		75: "\x00" + utf("[]"),
	}, nil),
}

func TestEverythingInA2EWorldComesOver(t *testing.T) {
	w, report := imported(t, town.folder(t), nil)
	equal(t, "shape", w.Shape(), schema.Small)
	equal(t, "world", dumpOf(t, w), dump{
		Chunks: []string{"(57,9,0)", "(57,9,2)", "(57,9,3)"},
		Cells: cells{
			voxel.At(1825, 290, 67): voxel.Block(1),
			voxel.At(1855, 318, 64): voxel.Block(300).WithSunlight(12).WithBlocklight(5).WithMeta(0xAB),
			voxel.At(1824, 297, 64): voxel.Empty.WithSunlight(15),
		},
		Components: map[string]string{
			"(1825,290,67) signData":               `"a \"b\"\n\u0000😀é\\"`,
			"(1825,290,67) chestInventory":         `{"width":10.0,"height":4.0,"contents":[{"x":0.0,"y":1.0,"amount":10000000.0,"itemId":3.0,"itemData":{"wear":"NaN"}}]}`,
			"chunk (57,9,0) chunkstories/entities": `[{"uuid":"9007199254740993","entityType":"zombie","traits":{"location":[1830.5,330.0,0.0001]}}]`,
		},
		Records: map[string]string{
			"chunkstories/info":       smallInfo,
			"chunkstories/internal":   town["internalData.json"],
			"chunkstories/player/ann": town["players/ann.json"],
			"chunkstories/mappings":   `{"requiredMods":["guns"],"ids":[{"kind":"item","id":3,"name":"apple"},{"kind":"entity","id":2,"name":"zombie"}]}`,
		},
		Blocks: map[voxel.BlockID]string{1: "chest", 300: "glass"},
	})
	equal(t, "counts", counts(report), [6]int64{2, 3, 2, 2, 4, 0})
	wantNote(t, report, "1 entity")
	wantNote(t, report, "recomputed", "heightmaps")
	check(t, w.View(func(tx *store.Tx) error {
		equal(t, "surface across the seam", must(tx.Surface(1855-2048, 64)), heightmap.Surface{Y: 318, ID: 300})
		return nil
	}))
}

var world2D = files{
	"worldInfo.dat": smallInfo,
	"internal.dat":  "worldTime=5\n",
	"regions/0.0.0.csf": regionFile(header2D, records{
		0: record2D(stone,
			"\x01"+i32(1091)+utf("signData")+i16(3)+"\xFF\x00\x01"+utf("empty")+i16(0)+utf("\n")+"\x01"+i32(5)+utf("\n")+"\x00",
			"\x01"+i32(0)+i32(77)+i16(4)+section(i32(2)+"abc")+section(i32(-1)+utf("health")+"d")+i32(-1)+"\x00"),
		1: record2D("", "", ""),
		2: record2D("", "\x00", "\x00"),
	}, nil),
}

func TestPayloadsOf2DStayOpaque(t *testing.T) {
	w, report := imported(t, world2D.folder(t), nil)
	d := dumpOf(t, w)
	equal(t, "chunks", d.Chunks, []string{"(0,0,0)", "(0,0,1)", "(0,0,2)"})
	equal(t, "cells", d.Cells, cells{voxel.At(1, 2, 3): 1})
	equal(t, "components", d.Components, map[string]string{
		"(1,2,3) signData": `"/wAB"`,
		"(1,2,3) empty":    `""`,
		"chunk (0,0,0) chunkstories/entities-0x2D": `[{"uuid":77,"type":4,"traits":[{"number":2,"data":"YWJj"},{"number":-1,"name":"health","data":"ZA=="}]}]`,
	})
	wantNote(t, report, "0x2D", "binary")
	wantNote(t, report, "no id table names: 1")
}

func TestHeaderlessLayoutFollowsTheInfoFileUnlessOverridden(t *testing.T) {
	want := cells{
		voxel.At(1, 2, 3): voxel.Block(0x1234).WithSunlight(6).WithBlocklight(7).WithMeta(0x85),
		voxel.At(1, 3, 3): voxel.Empty.WithSunlight(15),
	}
	of := func(order binary.ByteOrder, solid, sky uint32) string {
		return regionFile("", records{0: block(order, words{{X: 1, Y: 2, Z: 3}: solid, {X: 1, Y: 3, Z: 3}: sky})}, nil)
	}
	regions := map[chunkstories.Layout]string{
		chunkstories.Layout2015:   of(binary.BigEndian, 0x87651234, 0x00F00000),
		chunkstories.Layout2017:   of(binary.BigEndian, 0x85761234, 0x000F0000),
		chunkstories.LayoutModern: of(binary.LittleEndian, 0x85761234, 0x000F0000),
	}
	for _, c := range []struct {
		info          string
		asked, layout chunkstories.Layout
		reason        string
	}{
		{"info.txt", "", "2015", "info.txt"},
		{"info.world", "", "2017", "info.world"},
		{"readme", "", "2015", "a guess"},
		{"info.txt", "2017", "2017", "as asked"},
		{"info.world", "modern", "modern", "as asked"},
	} {
		source := files{c.info: "size: TINY", "regions/0.0.0.csf": regions[c.layout]}
		w, report := imported(t, source.folder(t), &chunkstories.Options{Layout: c.asked})
		equal(t, "cells", dumpOf(t, w).Cells, want)
		wantNote(t, report, string(c.layout)+" cell layout", c.reason)
		equal(t, "doubt", hasLine(report.Notes, []string{"looks wrong"}), false)
	}
	_, report := imported(t, files{"0.0.0.csf": regions[chunkstories.Layout2017]}.folder(t), nil)
	wantNote(t, report, "2015", "looks wrong")
}

func TestRegionsWithAHeaderIgnoreTheLayout(t *testing.T) {
	w, report := imported(t, files{"info.txt": "size: TINY", "regions/0.0.0.csf": oneStone}.folder(t), &chunkstories.Options{Layout: "2015"})
	equal(t, "cells", dumpOf(t, w).Cells, cells{voxel.At(1, 2, 3): 1})
	wantNote(t, report, "no effect")
}

func TestAirIsStoredAndAbsenceIsNot(t *testing.T) {
	w, report := imported(t, files{
		"0.0.0.csf": regionFile("", nil, lengths{9: -1}) + "\x01mob",
		"1.0.0.csf": regionFile(header2E, records{1: "\x00" + utf("[]")}, lengths{0: -1}),
		"2.0.0.csf": regionFile("", nil, nil),
	}.folder(t), nil)
	d := dumpOf(t, w)
	equal(t, "chunks", d.Chunks, []string{"(0,1,1)", "(8,0,1)"})
	equal(t, "records", d.Records, map[string]string{"chunkstories/region-entities/0.0.0": `"AW1vYg=="`})
	equal(t, "counts", counts(report), [6]int64{0, 2, 0, 0, 1, 0})
}

func TestWrongLengthsAreReadAsTheGameReadsThem(t *testing.T) {
	source := files{"0.0.0.csf": regionFile(header2E, records{0: plain2E, 1: plain2E}, lengths{0: 1, 1: 1 << 30})}
	w, report := imported(t, source.folder(t), nil)
	equal(t, "cells", dumpOf(t, w).Cells, cells{voxel.At(1, 2, 3): 1, voxel.At(1, 2, 35): 1})
	wantNote(t, report, "in sequence", "0.0.0.csf")
}

func TestAFullRegionKeepsEachChunkInItsSlot(t *testing.T) {
	content := records{}
	for slot := range 512 {
		content[slot] = record2E(block(binary.LittleEndian, words{{}: uint32(slot + 1)}), "[]", "[]")
	}
	var last, total int64
	opts := new(chunkstories.Options)
	opts.Progress = func(done, of int64) {
		if done < last || done > of {
			t.Errorf("progress went from %d to %d of %d", last, done, of)
		}
		last, total = done, of
	}
	w, _ := imported(t, files{"1.3.2.csf": regionFile(header2E, content, nil)}.folder(t), opts)
	for slot := range 512 {
		at := chunk.Pos{X: 8 + slot/64, Y: 24 + slot/8%8, Z: 16 + slot%8}
		equal(t, at.String(), must(w.Peek(at.Origin())), voxel.Cell(slot+1))
	}
	if last != total || total == 0 {
		t.Errorf("progress ended at %d of %d", last, total)
	}
}

func TestTheDeepestComponentComesOver(t *testing.T) {
	deep := strings.Repeat("[", 512) + strings.Repeat("]", 512)
	source := files{"0.0.0.csf": regionFile(header2E, records{0: record2E(stone, `[{"index":0,"components":[{"name":"n","data":`+deep+`}]}]`, "[]")}, nil)}
	w, _ := imported(t, source.folder(t), nil)
	equal(t, "components", dumpOf(t, w).Components, map[string]string{"(0,0,0) n": deep})
}
