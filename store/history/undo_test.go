package history_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

func placeChest(t *testing.T, w *store.World, p voxel.Pos, items string) {
	act(t, w, "ada", func(tx *store.Tx) error { return errors.Join(tx.Poke(p, chest), tx.SetComponent(p, "items", items)) })
}

func wantText(t *testing.T, w *store.World, p voxel.Pos, name, want string) {
	t.Helper()
	view(t, w, func(tx *store.Tx) { storetest.WantText(t, tx, p, name, want) })
}

func TestAConflictNamesTheEditThatCameNext(t *testing.T) {
	w := newWorld(t, new(clock), nil)
	poke(t, w, "ada", here, stone)
	griefed := poke(t, w, "mallory", here, tnt)
	mended := poke(t, w, "bob", here, dirt)
	poke(t, w, "eve", here, chest)
	poke(t, w, "mallory", far, tnt)

	var dry history.Report
	view(t, w, func(tx *store.Tx) { dry = must(history.Undo(tx, byMallory, &history.UndoOptions{DryRun: true}))(t) })
	wantCell(t, w, far, tnt)
	r := undo(t, w, "admin", byMallory, nil)
	storetest.Equal(t, "dry run", fmt.Sprint(dry), fmt.Sprint(r))
	storetest.Equal(t, "edits, conflicted and conflicts", [3]int{r.Edits, r.Conflicted, len(r.Conflicts)}, [3]int{1, 1, 1})
	brief := func(e history.Edit) string { return fmt.Sprintln(e.Actor, e.Cursor, e.Pos, e.Before, e.After) }
	storetest.Equal(t, "skipped", brief(r.Conflicts[0].Skipped), fmt.Sprintln("mallory", griefed, here, stone, tnt))
	storetest.Equal(t, "later", brief(r.Conflicts[0].Later), fmt.Sprintln("bob", mended, here, tnt, dirt))
	wantCell(t, w, here, chest)

	undo(t, w, "admin", byMallory, &history.UndoOptions{Force: true})
	wantCell(t, w, here, stone)
}

func TestOnlyTheFirstConflictsAreListed(t *testing.T) {
	w := newWorld(t, new(clock), nil)
	for i, actor := range []string{"mallory", "bob"} {
		act(t, w, actor, func(tx *store.Tx) error { return tx.Fill(box(0, 0, 0, 50, 1, 50), voxel.Block(voxel.BlockID(i+1))) })
	}
	r := undo(t, w, "admin", byMallory, nil)
	storetest.Equal(t, "conflicted and conflicts", [2]int{r.Conflicted, len(r.Conflicts)}, [2]int{2500, 1000})
}

func TestAnUndoRunsOnceAndCanBeUndone(t *testing.T) {
	w := newWorld(t, new(clock), nil)
	placeChest(t, w, here, "gold")
	intact := storetest.Digest(t, w)
	poke(t, w, "mallory", here, tnt)
	griefed := storetest.Digest(t, w)
	for _, admin := range []string{"bob", "eve"} {
		undo(t, w, admin, byMallory, nil)
		storetest.Equal(t, "digest after the undo", storetest.Digest(t, w), intact)
		before := cursorOf(t, w)
		storetest.Equal(t, "second report", fmt.Sprint(undo(t, w, admin, byMallory, nil)), fmt.Sprint(history.Report{}))
		storetest.Equal(t, "last commit", cursorOf(t, w), before)
		undo(t, w, "owner", history.Filter{Actor: admin}, nil)
		storetest.Equal(t, "digest after undoing the undo", storetest.Digest(t, w), griefed)
	}
}

func TestUndoRefusesAFilterThatSelectsNothingInParticular(t *testing.T) {
	w := newWorld(t, new(clock), nil)
	poke(t, w, "ada", here, stone)
	act(t, w, "admin", func(tx *store.Tx) error {
		if _, err := history.Undo(tx, history.Filter{Light: true}, nil); err == nil {
			t.Error("the filter was accepted")
		}
		return nil
	})
	wantCell(t, w, here, stone)
}

func TestAThiefKeepsTheLootUnlessTheFilterNamesTheRecord(t *testing.T) {
	w := newWorld(t, new(clock), &modelOptions)
	placeChest(t, w, here, "gold")
	act(t, w, "mallory", func(tx *store.Tx) error {
		return errors.Join(tx.DeleteComponent(here, "items"), tx.SetRecord("player/mallory", "gold"))
	})
	undo(t, w, "admin", byMallory, nil)
	view(t, w, func(tx *store.Tx) { storetest.Equal(t, "values", valuesOf(t, tx), "items=gold player/mallory=gold ") })
	undo(t, w, "admin", history.Filter{Actor: "mallory", Records: []string{"player/"}}, nil)
	view(t, w, func(tx *store.Tx) { storetest.Equal(t, "values", valuesOf(t, tx), "items=gold ") })
}

func TestAFilterThatNamesRecordsWhichAreNotKeptIsRefused(t *testing.T) {
	w := newWorld(t, new(clock), &modelOptions)
	poke(t, w, "mallory", here, tnt)
	for prefix, want := range map[string]error{"": nil, "play": nil, "player/mallory": nil, "inventory/": history.ErrNotKept} {
		f := history.Filter{Actor: "mallory", Records: []string{prefix}}
		wantErr(t, editsErr(w, f), want)
		view(t, w, func(tx *store.Tx) {
			wantErr(t, storetest.Err(history.Undo(tx, f, &history.UndoOptions{DryRun: true})), want)
		})
	}
}

func TestUndoingAPasteRefillsTheChestsUnderIt(t *testing.T) {
	for name, pasted := range map[string]voxel.Cell{"another block": tnt, "the same block": chest} {
		for _, size := range []int{1, 16} {
			t.Run(fmt.Sprint(name, " ", size), func(t *testing.T) {
				w := newWorld(t, new(clock), nil)
				source := voxel.Box{Min: far, Max: far.Add(voxel.At(size, size, size))}
				act(t, w, "ada", func(tx *store.Tx) error {
					return errors.Join(tx.Fill(source, pasted), tx.SetComponent(far, "sign", "ha"))
				})
				placeChest(t, w, here, "gold")
				intact := storetest.Digest(t, w)
				act(t, w, "mallory", func(tx *store.Tx) error { return tx.Paste(must(tx.Copy(source))(t), here, nil) })
				undo(t, w, "admin", history.Filter{Actor: "mallory", Blocks: []voxel.BlockID{pasted.ID()}}, nil)
				wantText(t, w, here, "items", "gold")
				storetest.Equal(t, "digest", storetest.Digest(t, w), intact)
			})
		}
	}
}

func TestUndoRemovesSkippedComponentsWithTheirBlock(t *testing.T) {
	for _, later := range []*history.Options{&modelOptions, nil} {
		w := newWorld(t, new(clock), &modelOptions)
		act(t, w, "mallory", func(tx *store.Tx) error {
			return errors.Join(tx.Poke(here, tnt), tx.SetComponent(here, "mob", "creeper"))
		})
		enable(t, w, later)
		undo(t, w, "admin", byMallory, nil)
		wantText(t, w, here, "mob", "")
	}
}

func TestUndoLeavesValuesThatHistoryHasSinceStoppedKeeping(t *testing.T) {
	all := &history.Options{Records: []string{""}}
	w := newWorld(t, new(clock), all)
	setValues(t, w, "first")
	f := history.Filter{Since: cursorOf(t, w), Records: []string{""}}
	f.Until = setValues(t, w, "second")
	enable(t, w, &history.Options{Records: []string{"player/"}, SkipComponents: []string{"items", "mob"}})
	act(t, w, "bob", func(tx *store.Tx) error {
		return errors.Join(tx.SetComponent(here, "mob", "bob's"), tx.SetRecord("time", "bob's"))
	})
	enable(t, w, all)

	storetest.Equal(t, "unknown", undo(t, w, "admin", f, nil).Unknown, 2)
	view(t, w, func(tx *store.Tx) {
		storetest.Equal(t, "values", valuesOf(t, tx), "items=second mob=bob's player/ada=first time=bob's ")
	})
	undo(t, w, "admin", f, &history.UndoOptions{Force: true})
	view(t, w, func(tx *store.Tx) {
		storetest.Equal(t, "forced values", valuesOf(t, tx), "items=first mob=first player/ada=first time=first ")
	})
}

func deleteChunk(t *testing.T, w *store.World, actor string) {
	act(t, w, actor, func(tx *store.Tx) error { return tx.DeleteChunk(chunk.Of(here)) })
}

// Storing the chunk again would leave a hole that no generator fills.
func TestAChunkThatSomeoneElseDeletedStaysDeleted(t *testing.T) {
	w := newGeneratedWorld(t)
	poke(t, w, "mallory", voxel.Pos{}, voxel.Empty)
	deleteChunk(t, w, "bob")
	for _, force := range []bool{false, true} {
		r := undo(t, w, "admin", byMallory, &history.UndoOptions{Force: force})
		if r.Edits != 0 || len(r.Conflicts) != 1 || r.Conflicts[0].Later.Actor != "bob" {
			t.Errorf("got %+v, want only a conflict with bob", r)
		}
		view(t, w, func(tx *store.Tx) { storetest.Equal(t, "stored", must(tx.HasChunk(chunk.Of(here)))(t), false) })
	}
	undo(t, w, "admin", history.Filter{Actor: "bob"}, nil)
	undo(t, w, "admin", byMallory, nil)
	wantCell(t, w, voxel.Pos{}, stone)
}

func TestUndoReadsAChunkOnceHoweverOftenItWasGenerated(t *testing.T) {
	allocations := func(deletions int) float64 {
		w := newGeneratedWorld(t)
		for range deletions {
			act(t, w, "mallory", func(tx *store.Tx) error {
				return errors.Join(tx.SetComponent(here, "sign", "ha"), tx.DeleteChunk(chunk.Of(here)))
			})
		}
		f := history.Filter{Actor: "mallory", Box: around(here).Box}
		return testing.AllocsPerRun(1, func() { undo(t, w, "admin", f, &history.UndoOptions{DryRun: true}) })
	}
	if few, many := allocations(20), allocations(200); many > 12*few {
		t.Errorf("20 deletions took %v allocations, and 200 took %v", few, many)
	}
}

func TestUndoingADeletionRemovesWhatWasGeneratedInItsPlace(t *testing.T) {
	loot := voxel.At(9, 9, 9)
	w := storetest.Open(t, storetest.Path(t, "world.db"), &store.Options{Generator: func(_ context.Context, c *store.NewChunk) error {
		return errors.Join(c.Cells.Fill(box(0, 0, 0, 32, 16, 32), stone), c.SetComponent(loot, "items", "loot"), c.SetChunkComponent("new", true))
	}})
	enable(t, w, nil)
	act(t, w, "ada", func(tx *store.Tx) error {
		return errors.Join(tx.Fill(box(1, 1, 1, 12, 12, 12), voxel.Empty), tx.DeleteChunkComponent(chunk.Of(here), "new"))
	})
	placeChest(t, w, here, "gold")
	intact := storetest.Digest(t, w)
	deleteChunk(t, w, "mallory")
	check(t, must(w.NewToken("test").AcquireChunk(chunk.Of(here)))(t).Wait(t.Context()))
	wantText(t, w, loot, "items", "loot")

	undo(t, w, "admin", byMallory, nil)
	wantCell(t, w, loot, voxel.Empty)
	storetest.Equal(t, "digest", storetest.Digest(t, w), intact)
	storetest.Equal(t, "second report", fmt.Sprint(undo(t, w, "admin", byMallory, nil)), fmt.Sprint(history.Report{}))
}
