package store_test

import (
	"flag"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// The cost tests check that a small job stays cheap beside much other data. They
// count allocations and reads, which a busy machine does not change.

var costScale = flag.Int("costscale", 1, "multiply the sizes of the cost tests' worlds by this")

// unsynced keeps the timer from writing in the background while a test measures.
var unsynced = store.Options{SyncInterval: time.Hour}

// wantCheap calls step that many times, and limits the average that a call allocates.
func wantCheap(t *testing.T, what string, steps int, mostBytes uint64, step func(i int)) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start := time.Now()
	for i := range steps {
		step(i)
	}
	elapsed := time.Since(start)
	runtime.ReadMemStats(&after)
	each := (after.TotalAlloc - before.TotalAlloc) / uint64(steps)
	t.Logf("%s: %d steps, each %d bytes and %v", what, steps, each, elapsed/time.Duration(steps))
	if each > mostBytes {
		t.Errorf("%s: each step allocated %d bytes, want at most %d", what, each, mostBytes)
	}
}

func TestSmallWritesAreCheapBesideManyComponents(t *testing.T) {
	count := 20_000 * *costScale
	layouts := map[string]int{"spread out": 20_000, "in one layer": chunk.Size * chunk.Size, "on one cell": 1}
	for layout, owners := range layouts {
		t.Run(layout, func(t *testing.T) {
			ownerOf := func(i int) voxel.Pos { return chunk.Index(i % owners).Local() }
			w := newWorld(t, &unsynced)
			update(t, w, func(tx *store.Tx) {
				check(t, tx.Fill(chunk.Bounds(), chest))
				for i := range count {
					check(t, tx.SetComponent(ownerOf(i), fmt.Sprint(i), i))
				}
			})
			check(t, w.Checkpoint())

			const steps, mostBytes = 200, 32 << 10
			corner := func(i int) voxel.Pos { return chunk.Index(chunk.Volume - 1 - i).Local() }
			cell := func(i int) voxel.Box { return voxel.Span(corner(i), corner(i)) }
			writes := map[string]func(*store.Tx, int) error{
				"SetComponent":    func(tx *store.Tx, i int) error { return tx.SetComponent(ownerOf(i), "new", i) },
				"DeleteComponent": func(tx *store.Tx, i int) error { return tx.DeleteComponent(ownerOf(i), fmt.Sprint(i)) },
				"Poke":            func(tx *store.Tx, i int) error { return tx.Poke(ownerOf(i), dirt) },
				"Fill":            func(tx *store.Tx, i int) error { return tx.Fill(voxel.Span(ownerOf(i), ownerOf(i)), dirt) },
				"WriteBox":        func(tx *store.Tx, i int) error { return tx.WriteBox(cell(i), []voxel.Cell{dirt}) },
			}
			for name, write := range writes {
				// Replacing a block must also delete each of its components.
				most := uint64(mostBytes + 256*count/max(owners, steps))
				wantErr(t, w.Update(func(tx *store.Tx) error {
					wantCheap(t, name+" in a Savepoint", steps, most, func(i int) {
						check(t, tx.Savepoint(func() error { return write(tx, i) }))
					})
					return errRollback
				}), errRollback)
			}
			wantCheap(t, "SetComponent in an Update", steps, mostBytes, func(i int) {
				update(t, w, func(tx *store.Tx) { check(t, tx.SetComponent(ownerOf(i), fmt.Sprint(i), -1)) })
			})
			update(t, w, func(tx *store.Tx) {
				wantCheap(t, "deleting all", count, 1<<10, func(i int) { check(t, tx.DeleteComponent(ownerOf(i), fmt.Sprint(i))) })
				equal(t, "components left", len(collect(t, tx.Components(chunk.Bounds()))), 0)
			})
		})
	}
}

func TestRegisteringABlockIsCheapBesideManyTypes(t *testing.T) {
	const types, steps, mostBytes = 65_000, 100, 32 << 10
	w := newWorld(t, &unsynced)
	update(t, w, func(tx *store.Tx) {
		for i := range types {
			register(t, tx, fmt.Sprint("old", i))
		}
	})
	check(t, w.Checkpoint())
	var tables []*schema.BlockTable
	wantCheap(t, "RegisterBlock and BlockTable", steps, mostBytes, func(i int) {
		update(t, w, func(tx *store.Tx) {
			register(t, tx, fmt.Sprint("new", i))
			table, err := tx.BlockTable()
			check(t, err)
			tables = append(tables, table)
		})
	})
	for i, table := range tables {
		_, hasNext := table.Lookup(fmt.Sprint("new", i+1))
		equal(t, "types", table.Len(), types+i+1)
		equal(t, "has a later name", hasNext, false)
	}
	wantCheap(t, "RegisterBlock under a View", steps, mostBytes, func(i int) {
		view(t, w, func(tx *store.Tx) {
			update(t, w, func(tx *store.Tx) { register(t, tx, fmt.Sprint("viewed", i)) })
			table, err := tx.BlockTable()
			check(t, err)
			equal(t, "types in the View", table.Len(), types+steps+i)
		})
	})
}
