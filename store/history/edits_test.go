package history_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/store/lattice"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestBlocksMatchWhatACellWasOrBecame(t *testing.T) {
	w := newWorld(t, new(clock), nil)
	poke(t, w, "placed", here, chest)
	act(t, w, "filled", func(tx *store.Tx) error { return tx.SetComponent(here, "items", "gold") })
	poke(t, w, "replaced", here, stone)
	poke(t, w, "dug", here, voxel.Empty)
	poke(t, w, "mined", far, tnt)
	wantActors(t, w, history.Filter{Blocks: []voxel.BlockID{chest.ID()}}, "replaced", "filled", "placed")
	wantActors(t, w, history.Filter{Blocks: []voxel.BlockID{stone.ID(), tnt.ID()}}, "mined", "dug", "replaced")
}

func TestGeneratedTerrainAndLightAreListedOnlyIfAsked(t *testing.T) {
	w := newGeneratedWorld(t)
	poke(t, w, "ada", voxel.Pos{}, dirt)
	poke(t, w, "sun", voxel.Pos{}, dirt.WithSunlight(15))
	wantActors(t, w, history.Filter{}, "ada")
	wantActors(t, w, history.Filter{Light: true}, "sun", "ada")
	edits := editsOf(t, w, history.Filter{Generated: true})
	storetest.Equal(t, "edits", len(edits), 1+64)
	for _, e := range edits[1:] {
		if !e.Generated || e.Before != voxel.Empty || e.After != stone {
			t.Fatalf("got %+v, want generated stone", e)
		}
	}
}

func TestEditsLeaveOutTheWritesOfTheirOwnTx(t *testing.T) {
	w := newWorld(t, new(clock), nil)
	act(t, w, "ada", func(tx *store.Tx) error {
		check(t, tx.Poke(here, stone))
		storetest.Equal(t, "edits", len(collect(t, history.Edits(tx, history.Filter{}))), 0)
		return nil
	})
}

func TestScatteredPokesKeepTheirActors(t *testing.T) {
	w := newWorld(t, new(clock), nil)
	const chunks, players = 100, 50
	want := map[voxel.Pos]string{}
	// From the second round on the chunks are at hand, so their pokes are queued.
	for round := range 4 {
		act(t, w, "", func(tx *store.Tx) error {
			for i := range chunks {
				p, actor := voxel.At(32*i, 0, round), fmt.Sprint("player", i/3%players)
				if i%3 == 0 {
					check(t, tx.SetActor(actor))
				}
				check(t, tx.Poke(p, stone))
				if want[p] = actor; i%7 == 0 {
					wantErr(t, tx.Savepoint(func() error {
						return errors.Join(tx.SetActor("mallory"), tx.Poke(voxel.At(32*(chunks-1-i), 1, 0), tnt), errRollBack)
					}), errRollBack)
				}
			}
			return nil
		})
	}
	for range 2 {
		edits := editsOf(t, w, history.Filter{})
		storetest.Equal(t, "edits", len(edits), len(want))
		for _, e := range edits {
			storetest.Equal(t, fmt.Sprint("actor at ", e.Pos), e.Actor, want[e.Pos])
		}
		storetest.Equal(t, "edits of one player", len(editsOf(t, w, history.Filter{Actor: "player7"})), 3*4)
		maintain(t, w)
	}
}

func TestACallThatFailsRecordsNothing(t *testing.T) {
	c := new(clock)
	w := storetest.Open(t, storetest.Path(t, "world.db"), c.options(store.Options{Shape: modelShape, TxBytes: 256 << 10}))
	enable(t, w, &history.Options{Records: []string{""}})
	act(t, w, "ada", func(tx *store.Tx) error {
		large := make([]byte, 100<<10) // it fits the transaction, but not with its history
		cells := make([]voxel.Cell, 256*32*32)
		for i := range cells {
			cells[i] = voxel.Block(voxel.BlockID(i%251 + 1))
		}
		wantErr(t, tx.WriteBox(box(0, 0, 0, 256, 32, 32), cells), store.ErrTooLarge)
		wantErr(t, tx.SetComponent(here, "items", large), store.ErrTooLarge)
		wantErr(t, tx.SetRecord("map", slices.Concat(large, large)), store.ErrTooLarge)
		wantErr(t, tx.Fill(box(0, 60, 0, 4, 70, 4), stone), store.ErrOutOfBounds)
		return tx.Poke(here, stone)
	})
	wantActors(t, w, history.Filter{Records: []string{""}}, "ada")
}

func TestTheLatticeIsRecorded(t *testing.T) {
	w := newWorld(t, new(clock), nil)
	g := lattice.Global(here)
	act(t, w, "mallory", func(tx *store.Tx) error { return lattice.In(tx).SetBlock(g, lattice.Block{ID: 4}) })
	wantActors(t, w, around(here), "mallory")
	undo(t, w, "ada", byMallory, nil)
	view(t, w, func(tx *store.Tx) {
		storetest.Equal(t, "block", must(lattice.In(tx).HasBlock(g))(t), false)
		storetest.Equal(t, "chunk", must(lattice.In(tx).HasChunk(g))(t), false)
	})
}
