package history_test

import (
	"errors"
	"testing"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/store/lattice"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestAPasteIsRecordedAsWhatItChanged(t *testing.T) {
	w, all := newWorld(t, new(clock), nil), box(0, 0, 0, 3, 1, 1)
	same, signed, replaced := voxel.At(0, 0, 0), voxel.At(1, 0, 0), voxel.At(2, 0, 0)
	var copied *store.Clipboard
	act(t, w, "ada", func(tx *store.Tx) (err error) {
		check(t, errors.Join(tx.Fill(all, chest), tx.SetComponent(same, "items", "gold")))
		copied, err = tx.Copy(all)
		return errors.Join(err, tx.SetComponent(signed, "text", "mine"), tx.Poke(replaced, stone), tx.SetComponent(replaced, "text", "rock"))
	})
	before := storetest.Digest(t, w)
	act(t, w, "bob", func(tx *store.Tx) error { return tx.Paste(copied, all.Min, nil) })
	storetest.WantEdits(t, w, history.Filter{Actor: "bob"}, "bob (1,0,0) 3>3 -text", "bob (2,0,0) 1>3 -text")
	act(t, w, "op", func(tx *store.Tx) error { return storetest.Err(history.Undo(tx, history.Filter{Actor: "bob"}, nil)) })
	storetest.Equal(t, "digest after undoing the paste", storetest.Digest(t, w), before)
}

func TestDespawningALatticeChunkIsOneEditForABlockAndItsComponents(t *testing.T) {
	w, p := newWorld(t, new(clock), nil), voxel.At(1, 1, 1)
	built := act(t, w, "ada", func(tx *store.Tx) error { return errors.Join(tx.Poke(p, chest), tx.SetComponent(p, "items", "gold")) })
	c, _, err := lattice.New(w, nil).Chunk(lattice.Global(p))
	check(t, err)
	check(t, c.Despawn())
	storetest.WantEdits(t, w, history.Filter{Since: built}, " (1,1,1) 3>0 -items")
}
