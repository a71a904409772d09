package store_test

import (
	"errors"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestWritingWhatIsAlreadyThereMakesNoCommit(t *testing.T) {
	area := box(-20, 0, -20, 70, 40, 70)
	path := closedWorld(t, func(tx *store.Tx) {
		check(t, errors.Join(tx.Fill(area, stone), tx.SetChunk(chunk.Pos{Y: 3}, rough(1)), tx.SetRecord("player", "ada")))
		check(t, tx.SetComponent(voxel.At(1, 1, 1), "sign", "here"))
	})
	rewriteBox := func(b voxel.Box) func(*store.Tx) error {
		return func(tx *store.Tx) error {
			cells := make([]voxel.Cell, b.Volume())
			return errors.Join(tx.ReadBox(b, cells), tx.WriteBox(b, cells))
		}
	}
	writes := map[string]func(*store.Tx) error{
		"a column":        rewriteBox(box(16, -64, 16, 32, 200, 32)),
		"whole chunks":    rewriteBox(box(0, 0, 0, 64, 160, 64)),
		"a fill":          func(tx *store.Tx) error { return tx.Fill(area, stone) },
		"a fill with air": func(tx *store.Tx) error { return tx.Fill(box(-50, 40, -50, 90, 96, 90), voxel.Empty) },
		"a chunk":         func(tx *store.Tx) error { return tx.SetChunk(chunk.Pos{Y: 3}, rough(1)) },
		"a record":        func(tx *store.Tx) error { return tx.SetRecord("player", "ada") },
	}
	for _, cacheBytes := range []int64{1, 0} {
		for name, write := range writes {
			w := openAt(t, path, &store.Options{CacheBytes: cacheBytes})
			check(t, errors.Join(w.Update(write), w.Update(write)))
			equal(t, "commits by "+name, w.Stats().Commits, 0)
			check(t, w.Close())
		}
	}
}

func TestOnlyTheChunksThatABoxChangesAreInTheFeed(t *testing.T) {
	w, b := newWorld(t, nil), box(0, 0, 0, 96, 32, 32)
	cells := make([]voxel.Cell, b.Volume())
	for i := range cells {
		cells[i] = stone
	}
	var before store.Cursor
	update(t, w, func(tx *store.Tx) { check(t, tx.WriteBox(b, cells)) })
	cells[b.Index(voxel.At(40, 5, 5))] = dirt
	update(t, w, func(tx *store.Tx) { before = tx.Cursor(); check(t, tx.WriteBox(b, cells)) })
	s, err := w.Subscribe(before)
	check(t, err)
	change, err := s.Next(t.Context())
	check(t, err)
	if len(change.Chunks) != 1 || change.Chunks[0].Pos != (chunk.Pos{X: 1}) {
		t.Errorf("the feed has %+v", change.Chunks)
	}
}

func TestPokesThatChangeNothingMakeNoCommit(t *testing.T) {
	const chunks = 300
	w := newWorld(t, nil)
	update(t, w, func(tx *store.Tx) { check(t, tx.Fill(box(0, 0, 0, 32*chunks, 20, 32), stone)) })
	w = reopen(t, w, nil)
	for range 3 { // the first loads the chunks, and later ones are queued
		update(t, w, func(tx *store.Tx) {
			for x := range chunks {
				check(t, errors.Join(tx.Poke(voxel.At(32*x, 19, 0), stone), tx.Poke(voxel.At(32*(chunks-1-x), 25, 0), voxel.Empty)))
			}
		})
	}
	equal(t, "commits", w.Stats().Commits, 0)
}
