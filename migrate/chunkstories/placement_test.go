package chunkstories_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/migrate/chunkstories"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestAnyWorldIsPlacedWithoutAliasing(t *testing.T) {
	at := voxel.At
	box := func(lo, hi voxel.Pos) *voxel.Box { return &voxel.Box{Min: lo, Max: hi} }
	type moves map[voxel.Pos]voxel.Pos
	var unbounded schema.Shape
	dropped := at(-1, -1, -1)
	for _, c := range []struct {
		name     string
		from, to schema.Shape
		box      *voxel.Box
		moves    moves
		note     string
	}{
		{"in range", unbounded, schema.Medium, nil, moves{at(3000, 1023, 5): at(3000, 1023, 5)}, "MEDIUM"},
		{"negative", unbounded, schema.Tiny, nil, moves{at(-1, 0, -40): at(1023, 0, 984), at(1, 0, 0): at(1, 0, 0)}, "x -32 to 31 is stored modulo 1024"},
		{"a width apart", unbounded, schema.Small, nil, moves{at(-512, 0, 0): at(1536, 0, 0), at(512, 0, 0): at(512, 0, 0)}, "SMALL"},
		{"far out", unbounded, schema.Tiny, nil, moves{at(1<<30+5, 0, -1<<31): at(5, 0, 0)}, "modulo 1024"},
		{"below zero", unbounded, schema.Tiny, nil, moves{at(0, -60, 0): at(0, 4, 0), at(0, 959, 0): at(0, 1023, 0)}, "moved by +64"},
		{"above the top", unbounded, schema.Tiny, nil, moves{at(0, 1024, 0): at(0, 992, 0)}, "moved by -32"},
		{"odd wrap", schema.Shape{SizeX: 768, SizeZ: 2048}, schema.Small, nil, moves{at(767, 0, 2047): at(767, 0, 2047)}, "x wrapped at 768"},
		{"odd wrap, box over the seam", schema.Shape{SizeX: 768}, schema.Tiny, box(at(-5, 0, 0), at(5, 1, 1)),
			moves{at(767, 0, 0): at(1023, 0, 0), at(0, 0, 0): at(0, 0, 0)}, "seam"},
		{"box over the seam", schema.Small, schema.Small, box(at(-2, 5, 0), at(2, 6, 1)),
			moves{at(2046, 5, 0): at(2046, 5, 0), at(1, 5, 0): at(1, 5, 0), at(2045, 5, 0): dropped, at(2, 5, 0): dropped, at(1, 6, 0): dropped}, "SMALL"},
		{"box round the world", schema.Huge, schema.Huge, box(at(10, 0, 0), at(65536+9, 1, 1)),
			moves{at(8, 0, 0): at(8, 0, 0), at(9, 0, 0): dropped, at(10, 0, 0): at(10, 0, 0), at(65535, 0, 0): at(65535, 0, 0)}, "HUGE"},
		{"box in a tall world", unbounded, schema.Tiny, box(at(0, 0, 0), at(9, 9, 9)), moves{at(0, 0, 0): at(0, 0, 0), at(0, 5000, 0): dropped}, "TINY"},
		{"empty box", schema.Big, schema.Big, new(voxel.Box), moves{at(0, 0, 0): dropped}, "empty"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			want, wantComponents := cells{}, map[string]string{}
			w := built(t, c.from, func(tx *store.Tx) {
				var id voxel.Cell
				for from, to := range c.moves {
					id++
					check(t, tx.Poke(from, id))
					check(t, tx.SetComponent(from, "n", true))
					if to != dropped {
						want[to], wantComponents[to.String()+" n"] = id, "true"
					}
				}
			})
			dir, report := exported(t, w, c.box)
			wantNote(t, report, c.note)
			equal(t, "blocks", report.Blocks, int64(len(want)))
			again, _ := imported(t, dir, nil)
			got := dumpOf(t, again)
			equal(t, "shape", again.Shape(), c.to)
			equal(t, "cells", got.Cells, want)
			equal(t, "components", got.Components, wantComponents)
		})
	}
}

func TestAWorldThatCannotFitIsRefusedWithARemedy(t *testing.T) {
	for far, span := range map[voxel.Pos]string{voxel.At(0, -1024, 0): "y -1024 to 31", voxel.At(0, 0, 65536): "z 0 to 65567"} {
		w := built(t, schema.Shape{}, func(tx *store.Tx) {
			check(t, tx.Poke(voxel.Pos{}, 1))
			check(t, tx.Poke(far, 1))
		})
		dir := t.TempDir()
		_, err := chunkstories.Export(t.Context(), w, filepath.Join(dir, "out"), nil)
		wantError(t, err, span, "export a box")
		equal(t, "ErrTooLarge", errors.Is(err, store.ErrTooLarge), true)
		equal(t, "left behind", entriesOf(dir), nil)
	}
}

func TestEntitiesAndPlayersMoveWithTheCellsAndKeepToTheBox(t *testing.T) {
	entity := func(x float64) map[string]any {
		return map[string]any{"traits": map[string]any{"location": []float64{x, -9.5, 1}}}
	}
	w := built(t, schema.Shape{}, func(tx *store.Tx) {
		check(t, tx.SetChunkComponent(chunk.Pos{X: -1, Y: -1}, "chunkstories/entities", []any{entity(-4.5), entity(-3.5)}))
		check(t, tx.SetRecord("chunkstories/player/ann", entity(1)))
		check(t, tx.SetRecord("chunkstories/internal", map[string]any{"spawnLocation": map[string]int{"y": -2}}))
	})
	dir, _ := exported(t, w, &voxel.Box{Min: voxel.At(-4, -32, 0), Max: voxel.At(0, 0, 32)})
	again, _ := imported(t, dir, nil)
	got := dumpOf(t, again)
	equal(t, "entities", got.Components, map[string]string{"chunk (31,0,0) chunkstories/entities": `[{"traits":{"location":[-3.5,22.5,1.0]}}]`})
	equal(t, "player", got.Records["chunkstories/player/ann"], `{"traits":{"location":[1.0,22.5,1.0]}}`)
	equal(t, "spawn", got.Records["chunkstories/internal"], `{"spawnLocation":{"y":30.0}}`)
}
