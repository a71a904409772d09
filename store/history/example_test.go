package history_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	w, err := store.OpenMemory(nil)
	check(err)
	defer func() { check(w.Close()) }()
	check(w.Update(func(tx *store.Tx) error { return history.Enable(tx, nil) }))

	// Ada builds a wall, and Mallory knocks a hole in it.
	wall, hole := voxel.Span(voxel.At(0, 0, 0), voxel.At(9, 3, 0)), voxel.At(4, 1, 0)
	check(w.Update(func(tx *store.Tx) error { return errors.Join(tx.SetActor("ada"), tx.Fill(wall, voxel.Block(1))) }))
	check(w.Update(func(tx *store.Tx) error { return errors.Join(tx.SetActor("mallory"), tx.Poke(hole, voxel.Empty)) }))

	// Who did this?
	var oldest history.Edit
	check(w.View(func(tx *store.Tx) error {
		for e, err := range history.Edits(tx, history.Filter{Box: new(voxel.Span(hole, hole))}) {
			if err != nil {
				return err
			}
			fmt.Println(e.Actor, "changed block", e.Before.ID(), "to", e.After.ID())
			oldest = e
		}
		return nil
	}))

	// What stood here?
	check(history.ViewAt(w, oldest.Cursor, func(tx *store.Tx) error {
		cell, err := tx.Peek(hole)
		fmt.Println("it was block", cell.ID())
		return err
	}))

	// Put it back.
	check(w.Update(func(tx *store.Tx) error {
		report, err := history.Undo(tx, history.Filter{Actor: "mallory"}, nil)
		fmt.Println("undid", report.Edits, "edit, with", report.Conflicted, "conflicts")
		return err
	}))
	// Output:
	// mallory changed block 1 to 0
	// ada changed block 0 to 1
	// it was block 1
	// undid 1 edit, with 0 conflicts
}
