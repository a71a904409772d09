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
	w, err := store.OpenMemory(nil)
	orPanic(err)
	defer func() { orPanic(w.Close()) }()
	orPanic(w.Update(func(tx *store.Tx) error { return history.Enable(tx, nil) }))

	// Ada builds a wall, and Mallory knocks a hole in it.
	wall, hole := voxel.Span(voxel.At(0, 0, 0), voxel.At(9, 3, 0)), voxel.At(4, 1, 0)
	orPanic(w.Update(func(tx *store.Tx) error { return errors.Join(tx.SetActor("ada"), tx.Fill(wall, voxel.Block(1))) }))
	orPanic(w.Update(func(tx *store.Tx) error { return errors.Join(tx.SetActor("mallory"), tx.Poke(hole, voxel.Empty)) }))

	// Who did this?
	var oldest history.Edit
	orPanic(w.View(func(tx *store.Tx) error {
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
	orPanic(history.ViewAt(w, oldest.Cursor, func(tx *store.Tx) error {
		cell, err := tx.Peek(hole)
		fmt.Println("it was block", cell.ID())
		return err
	}))

	// Put it back.
	orPanic(w.Update(func(tx *store.Tx) error {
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

// This undoes a theft in every dimension, and takes the loot back from the thief.
func ExampleUndo() {
	w, err := store.OpenMemory(nil)
	orPanic(err)
	defer func() { orPanic(w.Close()) }()
	nether, err := w.Dimension("nether", nil)
	orPanic(err)
	chest := voxel.At(0, 64, 0)
	orPanic(nether.Update(func(tx *store.Tx) error {
		return errors.Join(history.Enable(tx, &history.Options{Records: []string{"player/"}}),
			tx.Poke(chest, voxel.Block(54)), tx.SetComponent(chest, "gold", 100))
	}))
	orPanic(nether.Update(func(tx *store.Tx) error {
		return errors.Join(tx.SetActor("mallory"), tx.SetComponent(chest, "gold", 0), tx.SetRecord("player/mallory", 100))
	}))

	griefer := history.Filter{Actor: "mallory", Records: []string{"player/mallory"}}
	orPanic(w.Update(func(tx *store.Tx) error {
		orPanic(tx.SetActor("admin"))
		names, err := tx.Dimensions()
		orPanic(err)
		for _, name := range names {
			dimension, err := tx.In(name)
			orPanic(err)
			report, err := history.Undo(dimension, griefer, nil)
			orPanic(err)
			fmt.Printf("%q: %d cells, %d records\n", name, report.Cells, report.Records)
		}
		return nil
	}))
	// Output:
	// "": 0 cells, 1 records
	// "nether": 1 cells, 0 records
}

func orPanic(err error) {
	if err != nil {
		log.Panic(err)
	}
}
