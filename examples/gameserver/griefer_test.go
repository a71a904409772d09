package main

import (
	"io"
	"path/filepath"
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

var must = storetest.Check

func TestUndoingTheGrieferKeepsThePlayersWork(t *testing.T) {
	world, err := open(config{path: filepath.Join(t.TempDir(), "world.db"), cacheMiB: 16})
	must(t, err)
	defer func() { must(t, world.Close()) }()
	players, err := join(t.Context(), world, 3)
	must(t, err)
	defer leave(players)
	playTicks := func(n int, griefed bool) (dug int) {
		for range n {
			must(t, tick(world, players, griefed))
			for _, p := range players {
				must(t, p.view.Wait(t.Context()))
			}
		}
		for _, p := range players {
			dug += p.Dug
		}
		return dug
	}
	auditWorld := func() error { return world.View(func(tx *store.Tx) error { return audit(tx, io.Discard) }) }

	dug := playTicks(800, true)
	if auditWorld() == nil {
		t.Fatal("the griefer burnt no chest")
	}
	griefed := chunksOf(t, world)
	report, err := undoGriefer(world, io.Discard)
	must(t, err)
	if report.Conflicted == 0 {
		t.Error("no player dug where the griefer had been")
	}
	repaired, burnt := chunksOf(t, world), 0
	for p, c := range griefed {
		burnt += checkRepair(t, p, c, repaired[p])
	}
	if burnt == 0 || burnt != report.Cells {
		t.Errorf("%d cells were burnt, and the report has %d", burnt, report.Cells)
	}

	if playTicks(50, false) <= dug {
		t.Error("nobody dug after the undo")
	}
	must(t, auditWorld())
	must(t, world.View(func(tx *store.Tx) error {
		actors, err := history.Actors(tx)
		if want := []string{griefer, moderator, "player/000", "player/001", "player/002"}; !slices.Equal(actors, want) {
			t.Errorf("the actors are %q, want %q", actors, want)
		}
		return err
	}))
}

func chunksOf(t *testing.T, world *store.World) map[chunk.Pos]*chunk.Chunk {
	chunks := map[chunk.Pos]*chunk.Chunk{}
	must(t, world.View(func(tx *store.Tx) error {
		for p, err := range tx.Chunks(shape.Bounds()) {
			must(t, err)
			chunks[p], _, err = tx.Chunk(p)
			must(t, err)
		}
		return nil
	}))
	return chunks
}

// checkRepair checks that ash is terrain again, that lava is a chest again, and that
// nothing else has changed. It returns how many cells were burnt.
func checkRepair(t *testing.T, p chunk.Pos, griefed, repaired *chunk.Chunk) (burnt int) {
	generated := store.NewChunk{Pos: p, Cells: new(chunk.Chunk)}
	must(t, generate(t.Context(), &generated))
	for i := range chunk.Index(chunk.Volume) {
		want := griefed.At(i)
		switch want.ID() {
		case ash:
			want, burnt = generated.Cells.At(i), burnt+1
		case lava:
			want, burnt = voxel.Block(chest), burnt+1
		}
		if got := repaired.At(i); got != want {
			t.Fatalf("cell %v was %v and is %v after the undo, want %v", p.Origin().Add(i.Local()), griefed.At(i), got, want)
		}
	}
	return burnt
}
