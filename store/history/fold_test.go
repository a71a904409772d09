package history_test

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestFoldedEditsAddUpToTheEditsOfEachCell(t *testing.T) {
	w := storetest.Open(t, storetest.Path(t, "world.db"), &store.Options{Shape: schema.Shape{SizeX: 256, SizeZ: 256}})
	check(t, w.Update(func(tx *store.Tx) error { return history.Enable(tx, nil) }))
	act(t, w, "ada", func(tx *store.Tx) error {
		return errors.Join(tx.Fill(box(-9, 0, -3, 40, 4, 7), stone), tx.Fill(box(3, 1, 0, 8, 3, 2), dirt),
			tx.Poke(voxel.At(5, 2, 5), tnt), tx.SetComponent(voxel.At(6, 2, 1), "items", "map"))
	})
	act(t, w, "mallory", func(tx *store.Tx) error { return tx.Fill(box(-5, 1, -1, 35, 6, 6), tnt) })

	type kind struct {
		Commit        uint64
		Before, After voxel.Cell
		Components    int
	}
	sum := func(edits []history.Edit) map[kind]history.Fold {
		sums := map[kind]history.Fold{}
		for _, e := range edits {
			f, k := history.Fold{Cells: 1, Box: voxel.Span(e.Pos, e.Pos)}, kind{e.Cursor.Commit, e.Before, e.After, len(e.Components)}
			if e.Fold != nil {
				f = *e.Fold
			}
			storetest.Equal(t, "Pos is in the box", e.Pos.In(f.Box), true)
			sums[k] = history.Fold{Cells: sums[k].Cells + f.Cells, Box: sums[k].Box.Union(f.Box)}
		}
		return sums
	}
	for _, f := range []history.Filter{{}, {Box: new(box(-2, 2, -2, 7, 5, 3))}, {Blocks: []voxel.BlockID{dirt.ID()}}} {
		each := editsOf(t, w, f)
		f.Fold = true
		folded := editsOf(t, w, f)
		if diff := cmp.Diff(sum(each), sum(folded)); diff != "" || len(folded) >= len(each) {
			t.Errorf("%+v: %d edits fold into %d:\n%s", f, len(each), len(folded), diff)
		}
	}
}

func TestUndoCountsTheCellsThatItRefills(t *testing.T) {
	w := newWorld(t, new(clock), nil)
	robbed, own := voxel.At(0, 0, 0), voxel.At(1, 0, 0)
	act(t, w, "ada", func(tx *store.Tx) error { return tx.SetComponent(robbed, "items", "gold") })
	for _, items := range []string{"some", "none"} {
		act(t, w, "mallory", func(tx *store.Tx) error {
			return errors.Join(tx.SetComponent(robbed, "items", items), tx.SetComponent(own, "items", items))
		})
	}
	r := undo(t, w, "", history.Filter{Actor: "mallory"}, nil)
	storetest.Equal(t, "cells, and those refilled", [2]int{r.Cells, r.Refilled}, [2]int{2, 1})
}
