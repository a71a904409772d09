package store_test

import (
	"image/color"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func register(t failer, tx *store.Tx, name string) voxel.BlockID {
	t.Helper()
	id, err := tx.RegisterBlock(schema.BlockType{Name: name})
	check(t, err)
	return id
}

func blocksOf(t failer, w *store.World) (blocks *schema.BlockTable) {
	t.Helper()
	check(t, w.View(func(tx *store.Tx) (err error) {
		blocks, err = tx.BlockTable()
		return err
	}))
	return blocks
}

func TestANewNameNeverGetsAnIDThatWasNamedOrStored(t *testing.T) {
	w, tap := newTapped(t, store.Options{})
	known := map[string]voxel.BlockID{}
	update(t, w, func(tx *store.Tx) {
		check(t, tx.Poke(voxel.Pos{}, voxel.Block(1)))
		check(t, tx.Fill(box(0, 0, 0, 2, 2, 2), voxel.Block(3)))
		check(t, tx.WriteBox(box(0, 0, 0, 1, 1, 1), []voxel.Cell{voxel.Block(5)}))
		check(t, tx.SetChunk(chunk.Pos{}, chunk.New(voxel.Block(6))))
		known["stone"], known["dirt"] = register(t, tx, "stone"), register(t, tx, "dirt")
	})
	update(t, w, func(tx *store.Tx) { check(t, tx.DeleteChunk(chunk.Pos{})) })
	equal(t, "first free ids", [2]voxel.BlockID{known["stone"], known["dirt"]}, [2]voxel.BlockID{2, 4})
	for _, w := range []*store.World{tap.crash(t, nil), reopen(t, w, nil)} {
		update(t, w, func(tx *store.Tx) {
			equal(t, "new id", register(t, tx, "sand"), 7)
			equal(t, "dirt", register(t, tx, "dirt"), known["dirt"])
			equal(t, "stone", register(t, tx, "stone"), known["stone"])
			equal(t, "air", register(t, tx, "air"), voxel.Air)
		})
	}
}

func TestRegisteringAgainKeepsWhatItLeavesUnset(t *testing.T) {
	want := schema.BlockType{ID: 9, Name: "lava", Color: color.RGBA{R: 255, A: 255}, Properties: components.Raw{0xc3}}
	w := newWorld(t, nil)
	update(t, w, func(tx *store.Tx) { check(t, errOf(tx.RegisterBlock(want))) })
	w = reopen(t, w, nil)
	update(t, w, func(tx *store.Tx) { equal(t, "id", register(t, tx, "lava"), 9) })
	got, _ := blocksOf(t, w).Type(9)
	equal(t, "type is unchanged", got.Equal(want), true)
	equal(t, "commits", w.Stats().Commits, 0)
}

func TestConflictingBlockTypesAreRefused(t *testing.T) {
	update(t, newWorld(t, nil), func(tx *store.Tx) {
		id := register(t, tx, "stone")
		check(t, tx.SetBlockType(schema.BlockType{ID: 2, Name: "mist", NotSurface: true}))
		check(t, tx.Poke(voxel.At(0, 1, 0), voxel.Block(id)))
		check(t, tx.Poke(voxel.At(0, 2, 0), voxel.Block(2)))
		check(t, tx.Poke(voxel.At(1, 0, 0), voxel.Block(50)))
		wantAll(t, []error{
			errOf(tx.RegisterBlock(schema.BlockType{ID: 8, Name: "stone"})),
			errOf(tx.RegisterBlock(schema.BlockType{ID: id, Name: "rock"})),
			errOf(tx.RegisterBlock(schema.BlockType{Name: "stone", NotSurface: true})),
			errOf(tx.RegisterBlock(schema.BlockType{Name: "mist"})),
			tx.SetBlockType(schema.BlockType{ID: 50, Name: "fog", NotSurface: true}),
		}, store.ErrBlockConflict)
		wantSurface(t, tx, 0, 0, heightmap.Surface{Y: 1, ID: id})
	})
}

func TestANameStaysWithItsFirstID(t *testing.T) {
	w, tap := newTapped(t, store.Options{})
	update(t, w, func(tx *store.Tx) {
		for _, b := range []schema.BlockType{{ID: 7, Name: "grass"}, {ID: 3, Name: "grass"}, {ID: 5, Name: "rock"}, {ID: 5, Name: "stone"}} {
			check(t, tx.SetBlockType(b))
		}
	})
	for _, w := range []*store.World{tap.crash(t, nil), reopen(t, w, nil)} {
		update(t, w, func(tx *store.Tx) {
			equal(t, "grass", register(t, tx, "grass"), 7)
			equal(t, "rock", register(t, tx, "rock"), 5)
			equal(t, "stone", register(t, tx, "stone"), 5)
		})
		renamed, _ := blocksOf(t, w).Type(5)
		equal(t, "name", renamed.Name, "stone")
	}
}

func TestChangingAReturnedBlockTableLeavesTheWorldAlone(t *testing.T) {
	w := newWorld(t, nil)
	update(t, w, func(tx *store.Tx) { register(t, tx, "stone") })
	held := blocksOf(t, w)
	check(t, held.Set(schema.BlockType{ID: 8, Name: "mine"}))
	update(t, w, func(tx *store.Tx) { register(t, tx, "dirt") })
	_, leaked := blocksOf(t, w).Lookup("mine")
	_, followed := held.Lookup("dirt")
	equal(t, "either saw the other's change", leaked || followed, false)
}
