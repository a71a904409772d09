package backup_test

import (
	"context"
	"errors"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestRestoringAnAreaUndoesGriefingAndNothingElse(t *testing.T) {
	o := &store.Options{Shape: schema.Tiny}
	build := func(tx *store.Tx) error {
		return errors.Join(st.FillRough(st.Box(-2, 0, 0, 2, 1, 1))(tx), tx.SetChunkComponent(chunk.Pos{}, "biome", "plain"),
			tx.Poke(voxel.At(-40, 5, 5), chest), tx.SetComponent(voxel.At(-40, 5, 5), "inventory", "gold"),
			tx.Poke(voxel.At(3, 5, 5), chest), tx.SetComponent(voxel.At(3, 5, 5), "inventory", "iron"))
	}
	elsewhere := func(tx *store.Tx) error {
		return errors.Join(tx.Poke(voxel.At(-41, 5, 5), chest), tx.SetComponent(voxel.At(-41, 5, 5), "inventory", "new"), tx.SetRecord("player", 1))
	}
	grief := func(tx *store.Tx) error {
		return errors.Join(tx.SetComponent(voxel.At(-40, 5, 5), "inventory", "nothing"), tx.SetComponent(voxel.At(-39, 5, 5), "text", "ha"),
			tx.Fill(st.Box(0, 0, 0, 9, 32, 9), voxel.Empty), tx.DeleteChunk(chunk.Pos{X: -1}),
			tx.SetChunkComponent(chunk.Pos{}, "biome", "waste"), tx.Fill(st.Box(0, 32, 0, 9, 60, 9), stone))
	}
	want := st.FileDigest(t, st.Make(t, o, func(tx *store.Tx) error { return errors.Join(build(tx), elsewhere(tx)) }))
	for _, fromWorld := range []bool{false, true} {
		w := st.Open(t, st.Make(t, o, build), nil)
		links := linksOf(take(t, w, "full", nil))
		if fromWorld {
			links = backup.Files(restore(t, links))
		}
		st.Check(t, errors.Join(w.Update(grief), w.Update(elsewhere)))
		before := w.Stats().Commits
		st.Check(t, st.Err(backup.RestoreBox(t.Context(), links, w, st.Box(-40, 0, 0, 40, 64, 32), nil)))
		st.Equal(t, "commits", w.Stats().Commits, before+1)
		st.Equal(t, "digest", st.Digest(t, w), want)
		st.Check(t, w.View(func(tx *store.Tx) error {
			top, err := tx.Surface(3, 5)
			st.Equal(t, "surface", top, heightmap.Surface{Y: 31, ID: st.Rough(2).Peek(voxel.At(3, 31, 5)).ID()})
			return err
		}))
		st.WantErr(t, st.Err(backup.RestoreBox(t.Context(), links, w, st.Box(0, -1, 0, 1, 1, 1), nil)), store.ErrOutOfBounds)
	}
}

func TestRestoredBlocksAreMatchedByName(t *testing.T) {
	name := func(tx *store.Tx, names ...string) (err error) {
		for _, name := range names {
			err = errors.Join(err, st.Err(tx.RegisterBlock(schema.BlockType{Name: name, NotSurface: name == "mist"})))
		}
		return err
	}
	source := st.Make(t, nil, func(tx *store.Tx) error {
		return errors.Join(name(tx, "stone", "mist", "unused"), tx.SetBlockType(schema.BlockType{ID: 50, Name: "chest"}),
			tx.WriteBox(st.Box(0, 0, 0, 4, 1, 1), []voxel.Cell{voxel.Block(1).WithMeta(7), voxel.Block(2), voxel.Block(4), voxel.Block(50)}),
			tx.SetComponent(voxel.At(3, 0, 0), "inventory", "gold"))
	})
	w := st.Open(t, st.Make(t, &store.Options{Shape: schema.Tiny}, func(tx *store.Tx) error { return name(tx, "chest", "sand", "stone") }), nil)
	st.Check(t, st.Err(backup.RestoreBox(t.Context(), backup.Files(source), w, st.Box(0, 0, 0, 4, 1, 1), nil)))
	st.Check(t, w.Close())
	st.Read(t, w.Path(), func(tx *store.Tx) {
		// Mist is new, and must not take the unnamed id 4.
		for x, want := range []voxel.Cell{voxel.Block(3).WithMeta(7), voxel.Block(5), voxel.Block(4), voxel.Block(1)} {
			st.WantCell(t, tx, voxel.At(x, 0, 0), want)
		}
		st.WantText(t, tx, voxel.At(3, 0, 0), "inventory", "gold")
		blocks, err := tx.BlockTable()
		st.Check(t, err)
		st.Equal(t, "types", blocks.Len(), 4)
		st.Equal(t, "mist is surface", blocks.IsSurface(5), false)
	})
}

func TestRestoringPartOfNewLandLeavesNoHole(t *testing.T) {
	w := newWorld(t, &store.Options{Generator: func(_ context.Context, c *store.NewChunk) error {
		return errors.Join(c.Cells.Fill(chunk.Bounds(), stone), c.SetComponent(voxel.At(1, 1, 1), "fossil", "fern"))
	}})
	links := linksOf(take(t, w, "full", nil))
	st.Check(t, w.Update(func(tx *store.Tx) error { return tx.Fill(st.Box(0, 0, 0, 9, 9, 9), chest) }))
	st.Check(t, errors.Join(st.Err(backup.RestoreBox(t.Context(), links, w, st.Box(0, 0, 0, 5, 5, 5), nil)), w.Close()))
	st.Read(t, w.Path(), func(tx *store.Tx) {
		st.WantCell(t, tx, voxel.At(4, 4, 4), stone)
		st.WantCell(t, tx, voxel.At(5, 5, 5), chest)
		st.WantText(t, tx, voxel.At(1, 1, 1), "fossil", "fern")
	})
}

func TestABoxAllTheWayRoundRestoresTheChunkWhereItMeetsItself(t *testing.T) {
	w := newWorld(t, &store.Options{Shape: schema.Shape{SizeX: 256}})
	biome := func(name string) func(*store.Tx) error {
		return func(tx *store.Tx) error { return tx.SetChunkComponent(chunk.Pos{}, "biome", name) }
	}
	st.Check(t, w.Update(biome("plain")))
	full := take(t, w, "full", nil)
	st.Check(t, errors.Join(w.Update(biome("waste")), st.Err(backup.RestoreBox(t.Context(), linksOf(full), w, st.Box(10, 0, 0, 266, 32, 32), nil))))
	st.Equal(t, "digest", st.Digest(t, w), full.digest)
}
