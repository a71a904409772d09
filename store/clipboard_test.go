package store_test

import (
	"testing"

	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestASavepointUndoesOnlyItsOwnWrites(t *testing.T) {
	w, tap := newTapped(t, store.Options{})
	update(t, w, func(tx *store.Tx) {
		check(t, tx.Poke(voxel.Pos{}, chest))
		check(t, tx.SetComponent(voxel.Pos{}, "inventory", "gold"))
		check(t, tx.Savepoint(func() error {
			check(t, tx.Poke(voxel.At(1, 0, 0), dirt))
			equal(t, "error", tx.Savepoint(func() error {
				register(t, tx, "undone")
				check(t, tx.Fill(box(0, 0, 0, 40, 40, 40), voxel.Block(1)))
				return errRollback
			}), errRollback)
			return nil
		}))
		func() {
			defer func() { _ = recover() }()
			_ = tx.Savepoint(func() error { check(t, tx.Poke(voxel.Pos{}, dirt)); panic("boom") })
		}()
		equal(t, "an id that was never stored or named", register(t, tx, "kept"), 1)
	})
	view(t, tap.crash(t, nil), func(tx *store.Tx) {
		wantComponent(t, tx, voxel.Pos{}, "inventory", "gold")
		wantCell(t, tx, voxel.At(1, 0, 0), dirt)
		wantCell(t, tx, voxel.At(2, 0, 0), voxel.Empty)
		wantErr(t, tx.Savepoint(func() error { return nil }), store.ErrReadOnly)
	})
}

func TestPastingOverTheSeamAndOverItself(t *testing.T) {
	for _, skipAir := range []bool{false, true} {
		update(t, newWorld(t, &store.Options{Shape: schema.Tiny}), func(tx *store.Tx) {
			for x, text := range map[int]string{-2: "first", 0: "second", 1: "third"} {
				check(t, tx.Poke(voxel.At(x, 0, 0), chest))
				check(t, tx.SetComponent(voxel.At(x, 0, 0), text, text))
			}
			c, err := tx.Copy(box(-2, 0, 0, 1, 1, 1))
			check(t, err)
			check(t, tx.Paste(c, voxel.At(1024, 0, 0), &store.PasteOptions{SkipAir: skipAir}))
			wantComponent(t, tx, voxel.At(-2, 0, 0), "first", "first")
			wantComponent(t, tx, voxel.At(0, 0, 0), "first", "first")
			wantComponent(t, tx, voxel.At(0, 0, 0), "second", "")
			wantComponent(t, tx, voxel.At(1, 0, 0), "third", map[bool]string{true: "third"}[skipAir])
			wantComponent(t, tx, voxel.At(2, 0, 0), "second", "second")
			wantErr(t, tx.Paste(c, voxel.At(0, 1024, 0), nil), store.ErrOutOfBounds)
		})
	}
}

func TestAClipboardMovesBetweenWorlds(t *testing.T) {
	var c *store.Clipboard
	from := newWorld(t, nil)
	update(t, from, func(tx *store.Tx) {
		check(t, tx.Poke(voxel.At(5, 5, 5), chest.WithMeta(4)))
		var err error
		c, err = tx.Copy(box(5, 5, 5, 7, 6, 6))
		check(t, err)
		everything, err := tx.Copy(tx.Shape().Bounds())
		check(t, err)
		if tx.Paste(everything, tx.Shape().Bounds().Min, nil) == nil {
			t.Error("pasted the whole of space")
		}
		check(t, tx.Poke(voxel.At(5, 5, 5), dirt))
	})
	check(t, from.Close())
	update(t, newWorld(t, nil), func(tx *store.Tx) {
		check(t, tx.Paste(c, voxel.Pos{}, &store.PasteOptions{Remap: func(id voxel.BlockID) voxel.BlockID { return id + 100 }}))
		wantCell(t, tx, voxel.Pos{}, voxel.Block(103).WithMeta(4))
		wantCell(t, tx, voxel.At(1, 0, 0), voxel.Empty)
	})
}
