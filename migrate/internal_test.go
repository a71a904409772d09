package migrate

import (
	"errors"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// Each fault changes the new world after its summary was taken.
func TestARewriteThatLosesOrAltersAnythingFailsItsCheck(t *testing.T) {
	path := st.Make(t, nil, func(tx *store.Tx) error {
		return errors.Join(tx.Poke(voxel.Pos{}, voxel.Block(1)), tx.SetComponent(voxel.At(5, 0, 0), "a", 1), tx.SetRecord("a", 1))
	})
	w := st.Open(t, path, nil)
	st.Check(t, st.Err(w.Dimension("nether", nil)))
	want, err := summarize(t.Context(), w, 0, func(_, _ int64) {})
	st.Check(t, err)
	for i, fault := range []func(*store.Tx) error{
		nil,
		func(tx *store.Tx) error { return tx.DeleteChunk(chunk.Pos{}) },
		func(tx *store.Tx) error { return tx.Poke(voxel.Pos{}, voxel.Block(1).WithSunlight(1)) },
		func(tx *store.Tx) error { return tx.WriteBox(st.Box(0, 0, 0, 2, 1, 1), []voxel.Cell{0, 1}) },
		func(tx *store.Tx) error { return tx.SetComponent(voxel.At(5, 0, 0), "a", 2) },
		func(tx *store.Tx) error { return tx.SetRecord("a", 2) },
		func(tx *store.Tx) error { return tx.SetBlockType(schema.BlockType{ID: 1, Name: "a"}) },
		func(tx *store.Tx) error {
			nether, err := tx.In("nether")
			st.Check(t, err)
			return errors.Join(tx.DeleteChunk(chunk.Pos{}), nether.Poke(voxel.Pos{}, voxel.Block(1)), nether.SetComponent(voxel.At(5, 0, 0), "a", 1))
		},
	} {
		copied := st.Path(t, "copy.db")
		st.Check(t, st.Err(w.CopyTo(t.Context(), copied, nil)))
		result, verdict := st.Open(t, copied, nil), error(nil)
		if i > 0 {
			st.Check(t, result.Update(fault))
			verdict = ErrMismatch
		}
		st.WantErr(t, want.check(t.Context(), result, func(_, _ int64) {}), verdict)
	}
	st.Check(t, w.DropDimension("nether"))
	st.WantErr(t, want.check(t.Context(), w, noProgress), ErrMismatch)
}
