package store_test

import (
	"fmt"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestComponentsAreListedAndDeletedByNameAcrossTheSeam(t *testing.T) {
	w := newWorld(t, &store.Options{Shape: schema.Shape{SizeX: 256, SizeZ: 256}})
	b, left, right, outside := box(-4, 0, 0, 4, 4, 4), voxel.At(-1, 0, 0), voxel.At(1, 0, 0), voxel.At(4, 0, 0)
	update(t, w, func(tx *store.Tx) {
		for _, p := range []voxel.Pos{left, right, outside} {
			check(t, tx.SetComponent(p, "tick", "soon"))
			check(t, tx.SetComponent(p, "ticket", "kept"))
		}
		check(t, tx.SetChunkComponent(chunk.Pos{}, "tick", "kept"))
	})
	view(t, w, func(tx *store.Tx) {
		found := map[voxel.Pos]string{}
		for _, c := range collect(t, tx.ComponentsNamed(b, "tick")) {
			found[c.Pos] += fmt.Sprintf("%s=%s", c.Name, c.Value[1:])
			clear(c.Value) // it is the caller's own
		}
		equal(t, "listed", fmt.Sprint(found), fmt.Sprint(map[voxel.Pos]string{left: "tick=soon", right: "tick=soon"}))
		wantComponent(t, tx, left, "tick", "soon")
		_, err := tx.DeleteComponentsNamed(b, "tick")
		wantErr(t, err, store.ErrReadOnly)
	})
	update(t, w, func(tx *store.Tx) {
		_, err := tx.DeleteComponentsNamed(b, "")
		equal(t, "an empty name is refused", err != nil, true)
		_, err = tx.DeleteComponentsNamed(box(0, 0, 0, 257, 1, 1), "tick")
		wantErr(t, err, store.ErrOutOfBounds)
		n, err := tx.DeleteComponentsNamed(b, "tick")
		check(t, err)
		equal(t, "deleted", n, 2)
	})
	view(t, reopen(t, w, nil), func(tx *store.Tx) {
		equal(t, "left in the box", len(collect(t, tx.ComponentsNamed(b, "tick"))), 0)
		equal(t, "of another name", len(collect(t, tx.Components(b))), 2)
		equal(t, "of the chunk", len(collect(t, tx.ChunkComponents(b))), 1)
		wantComponent(t, tx, outside, "tick", "soon")
	})
}

func TestComponentsOfOtherNamesCostNoAllocations(t *testing.T) {
	allocations := func(others int) (listing, deleting float64) {
		w := newWorld(t, nil)
		update(t, w, func(tx *store.Tx) {
			check(t, tx.SetComponent(voxel.Pos{}, "tick", 1))
			for i := range others {
				check(t, tx.SetComponent(chunk.Index(i).Local(), "chest", "items"))
			}
		})
		update(t, w, func(tx *store.Tx) {
			listing = testing.AllocsPerRun(10, func() {
				equal(t, "listed", len(collect(t, tx.ComponentsNamed(chunk.Bounds(), "tick"))), 1)
			})
			deleting = testing.AllocsPerRun(10, func() {
				wantErr(t, tx.Savepoint(func() error {
					n, err := tx.DeleteComponentsNamed(chunk.Bounds(), "tick")
					check(t, err)
					equal(t, "deleted", n, 1)
					return errRollback
				}), errRollback)
			})
		})
		return listing, deleting
	}
	fewListing, fewDeleting := allocations(10)
	listing, deleting := allocations(20_000)
	equal(t, "allocations to list", listing, fewListing)
	const deeperTree = 10 // a deletion copies the nodes on its path
	if deleting > fewDeleting+deeperTree {
		t.Errorf("deleting makes %v allocations among many others, and %v among few", deleting, fewDeleting)
	}
}
