package history_test

import (
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

// damage makes an item of the history unreadable.
func damage(t *testing.T, w *store.World, k item.Key) {
	var junk item.Value = item.Bytes{0xC1}
	if k == past.TailKey {
		junk = nil
	}
	check(t, w.Update(func(tx *store.Tx) error { bridge.Put(tx, k, junk); return nil }))
}

func TestADamagedSegmentCostsOnlyThePastThatNeedsIt(t *testing.T) {
	c := new(clock)
	w := newWorld(t, c, &history.Options{MaxAge: 24 * time.Hour})
	at := poke(t, w, "ada", here, stone)
	poke(t, w, "ada", here, dirt)
	maintain(t, w)
	damage(t, w, keysOf(t, w, past.Segments)[0])
	c.advance(2 * time.Hour)
	after := poke(t, w, "bob", far, stone)
	poke(t, w, "bob", here, chest)
	maintain(t, w)

	viewAt(t, w, at, func(tx *store.Tx) {
		wantErr(t, storetest.Err(tx.Peek(here)), store.ErrCorrupt)
		storetest.WantCell(t, tx, far, voxel.Empty)
	})
	wantErr(t, editsErr(w, around(here)), store.ErrCorrupt)
	wantActors(t, w, around(far), "bob")
	wantCellAt(t, w, after, here, dirt)

	c.advance(25 * time.Hour)
	maintain(t, w)
	poke(t, w, "eve", here, tnt)
	maintain(t, w)
	wantActors(t, w, around(here), "eve") // the damage has expired
}

func TestALostTailLeavesAGapThatNothingReadsAcross(t *testing.T) {
	c := new(clock)
	w := newWorld(t, c, nil)
	wall := box(0, 0, 0, 16, 16, 16)
	before := act(t, w, "ada", func(tx *store.Tx) error { return tx.Fill(wall, stone) })
	maintain(t, w)
	start := c.now()
	c.advance(time.Minute)
	poke(t, w, "mallory", here, tnt)
	damage(t, w, past.TailKey)
	c.advance(time.Minute)
	after := poke(t, w, "bob", far, dirt)
	poke(t, w, "bob", far, chest)

	for range 2 {
		wantErr(t, history.ViewAt(w, before, nil), store.ErrCorrupt)
		wantCellAt(t, w, after, far, dirt)
		wantActors(t, w, history.Filter{Since: after}, "bob")
		wantErr(t, w.Update(func(tx *store.Tx) error { return storetest.Err(history.Undo(tx, byMallory, nil)) }), store.ErrCorrupt)
		wantErr(t, storetest.Err(cursorAt(w, start)), store.ErrCorrupt)
		wantCellAt(t, w, must(cursorAt(w, c.now()))(t), far, chest)
		// Neither can the last to touch the cell be named, nor what the fill made of it.
		for _, until := range []store.Cursor{{}, before} {
			view(t, w, func(tx *store.Tx) {
				for e, err := range history.Edits(tx, history.Filter{Box: around(here).Box, Until: until}) {
					if wantErr(t, err, store.ErrCorrupt); err == nil {
						t.Fatalf("got %+v", e)
					}
				}
			})
		}
		maintain(t, w)
	}
}

func TestNoEditFromBeforeAGapPassesForTheNewest(t *testing.T) {
	w := newWorld(t, new(clock), nil)
	before := poke(t, w, "ada", here, stone)
	maintain(t, w)
	poke(t, w, "mallory", here, tnt)
	damage(t, w, past.TailKey)
	view(t, w, func(tx *store.Tx) {
		for _, err := range history.Edits(tx, history.Filter{}) {
			wantErr(t, err, store.ErrCorrupt)
		}
	})
	wantActors(t, w, history.Filter{Until: before}, "ada")
}

func TestADamagedRunCostsOnlyItsOwnTimes(t *testing.T) {
	c := new(clock)
	w := newWorld(t, c, &history.Options{MaxAge: 24 * time.Hour})
	var times []time.Time
	for id := range voxel.BlockID(5) {
		c.advance(2 * time.Hour)
		poke(t, w, "ada", here, voxel.Block(id+1))
		maintain(t, w)
		times = append(times, c.now())
	}
	damage(t, w, keysOf(t, w, past.Runs)[2])
	for _, i := range []int{0, 3, 4} {
		wantCellAt(t, w, must(cursorAt(w, times[i]))(t), here, voxel.Block(voxel.BlockID(i+1)))
	}
	wantErr(t, storetest.Err(cursorAt(w, times[2])), store.ErrCorrupt)
	wantErr(t, editsErr(w, history.Filter{}), store.ErrCorrupt)

	c.advance(23 * time.Hour)
	maintain(t, w)
	wantActors(t, w, history.Filter{}, "ada")
}

func TestADamagedStateStopsOnlyTheHistoryUntilItIsEnabledAgain(t *testing.T) {
	w := newWorld(t, new(clock), nil)
	poke(t, w, "ada", here, stone)
	maintain(t, w)
	damage(t, w, past.StateKey)
	poke(t, w, "bob", here, dirt)
	wantCell(t, w, here, dirt)
	wantErr(t, editsErr(w, history.Filter{}), store.ErrCorrupt)
	enable(t, w, nil)
	poke(t, w, "eve", here, chest)
	maintain(t, w)
	wantActors(t, w, history.Filter{}, "eve")
}
