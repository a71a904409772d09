package history_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

// setValues gives one value to a kept and a skipped component, and to a kept and an unlisted record.
func setValues(t *testing.T, w *store.World, value string) store.Cursor {
	return act(t, w, "ada", func(tx *store.Tx) error {
		return errors.Join(tx.SetComponent(here, "items", value), tx.SetComponent(here, "mob", value), tx.SetRecord("player/ada", value), tx.SetRecord("time", value))
	})
}

// valuesOf lists the values of every component, and then of every record.
func valuesOf(t *testing.T, tx *store.Tx) (text string) {
	var value string
	for _, c := range collect(t, tx.Components(tx.Shape().Bounds())) {
		check(t, c.Value.Decode(&value))
		text += c.Name + "=" + value + " "
	}
	for _, r := range collect(t, tx.Records("")) {
		check(t, r.Value.Decode(&value))
		text += r.Key + "=" + value + " "
	}
	return text
}

func TestWhatWasNotKeptIsAnErrorAndIsNotListed(t *testing.T) {
	w := newWorld(t, new(clock), &modelOptions)
	then := setValues(t, w, "old")
	setValues(t, w, "new")
	// Keeping more from now on does not bring back what was missed.
	for _, o := range []*history.Options{&modelOptions, {Records: []string{""}}} {
		enable(t, w, o)
		viewAt(t, w, then, func(tx *store.Tx) {
			wantErr(t, storetest.Err(tx.Component(here, "mob", new(string))), history.ErrNotKept)
			wantErr(t, storetest.Err(tx.ChunkComponent(chunk.Of(here), "mob", new(string))), history.ErrNotKept)
			wantErr(t, storetest.Err(tx.Record("time", new(string))), history.ErrNotKept)
			wantErr(t, storetest.Err(tx.Digest(t.Context(), nil)), history.ErrNotKept)
			wantErr(t, tx.Poke(here, tnt), store.ErrReadOnly)
			storetest.Equal(t, "values", valuesOf(t, tx), "items=old player/ada=old ")
		})
	}
	then = setValues(t, w, "newer")
	digest := storetest.Digest(t, w)
	setValues(t, w, "newest")
	viewAt(t, w, then, func(tx *store.Tx) { storetest.Equal(t, "digest", must(tx.Digest(t.Context(), nil))(t), digest) })
}

func TestAWorldOfThePastIsRefusedUntilTheCallerChooses(t *testing.T) {
	w := newWorld(t, new(clock), &modelOptions)
	at := setValues(t, w, "old")
	setValues(t, w, "new")
	wantErr(t, storetest.Err(history.WorldAt(w, at, nil)), history.ErrNotKept)
	for choice, want := range map[history.NotKept]string{
		history.UseToday: "items=old mob=new player/ada=old time=new ",
		history.LeaveOut: "items=old player/ada=old ",
	} {
		then := must(history.WorldAt(w, at, &history.WorldAtOptions{NotKept: choice}))(t)
		view(t, then, func(tx *store.Tx) { storetest.Equal(t, "values", valuesOf(t, tx), want) })
		wantErr(t, editsErr(then, history.Filter{}), history.ErrOff)
		check(t, then.Close())
	}
}

func TestADeletedRecordThatWasNotKeptStillRefusesTheWholeWorld(t *testing.T) {
	w := newWorld(t, new(clock), nil)
	at := act(t, w, "ada", func(tx *store.Tx) error { return tx.SetRecord("player/ada", 1) })
	act(t, w, "ada", func(tx *store.Tx) error { return tx.DeleteRecord("player/ada") })
	wantErr(t, storetest.Err(history.WorldAt(w, at, nil)), history.ErrNotKept)
}

func TestCursorsAndTimesOutsideTheHistoryAreRefused(t *testing.T) {
	c := new(clock)
	w := storetest.Open(t, storetest.Path(t, "world.db"), c.options(store.Options{}))
	before := poke(t, w, "", here, stone)
	poke(t, w, "", here, dirt)
	enable(t, w, nil)
	now := cursorOf(t, w)
	wantErr(t, history.ViewAt(w, before, nil), history.ErrNotKept)
	wantErr(t, history.ViewAt(w, store.Cursor{Epoch: now.Epoch, Commit: now.Commit + 1}, nil), store.ErrUnknownCursor)
	wantErr(t, history.ViewAt(w, store.Cursor{Epoch: now.Epoch + 1, Commit: now.Commit}, nil), store.ErrUnknownCursor)
	wantErr(t, storetest.Err(cursorAt(w, c.now().Add(-time.Second))), history.ErrNotKept)
}

func TestUntilTheStartOfANewWorldMatchesNothing(t *testing.T) {
	w := newWorld(t, new(clock), nil)
	poke(t, w, "ada", here, stone)
	wantActors(t, w, history.Filter{Until: infoOf(t, w).Oldest})
}

func TestExpiryDoesNotAffectThePastThatIsOpen(t *testing.T) {
	c := new(clock)
	w := storetest.Open(t, storetest.Path(t, "world.db"), c.options(store.Options{CacheBytes: 1}))
	enable(t, w, &history.Options{MaxAge: time.Hour})
	at := poke(t, w, "ada", here, stone)
	poke(t, w, "ada", here, dirt)
	maintain(t, w)
	check(t, bridge.Checkpoint(t.Context(), w))
	then := must(history.WorldAt(w, at, nil))(t)
	viewAt(t, w, at, func(tx *store.Tx) {
		c.advance(2 * time.Hour)
		maintain(t, w)
		check(t, bridge.Checkpoint(t.Context(), w))
		wantErr(t, history.ViewAt(w, at, nil), history.ErrNotKept)
		storetest.WantCell(t, tx, here, stone)
	})
	wantCell(t, then, here, stone)
	check(t, then.Close())
}

func TestThePastHasADimensionThatWasDroppedAndReplaced(t *testing.T) {
	w := newWorld(t, new(clock), nil)
	nether := storetest.Dimension(t, w, "nether", modelShape)
	at := act(t, nether, "ada", func(tx *store.Tx) error {
		return errors.Join(tx.Fill(box(0, 0, 0, 40, 40, 8), stone), tx.SetComponent(here, "sign", "hot"))
	})
	digest := storetest.Digest(t, w)
	check(t, w.DropDimension("nether"))
	end := storetest.Dimension(t, w, "end", schema.Shape{})
	poke(t, end, "bob", here.Add(voxel.At(0, 500, 0)), dirt)
	wantActors(t, end, history.Filter{}, "bob")
	wantErr(t, history.ViewAt(end, at, nil), store.ErrNoDimension)
	viewAt(t, w, at, func(tx *store.Tx) {
		storetest.Equal(t, "digest", must(tx.Digest(t.Context(), nil))(t), digest)
		in := must(tx.In("nether"))(t)
		storetest.Equal(t, "surface", must(in.Surface(here.X, here.Z))(t).Y, 39)
		storetest.Equal(t, "edits", len(collect(t, history.Edits(in, history.Filter{}))), 40*40*8+1)
	})
}

// forgetDeletions deletes so many records that w forgets its earlier deletions.
func forgetDeletions(t *testing.T, w *store.World) {
	before := cursorOf(t, w)
	for _, value := range []item.Value{item.Raw{1}, nil} {
		check(t, w.Update(func(tx *store.Tx) error {
			for i := range 5000 {
				bridge.Put(tx, item.Named(item.Record, fmt.Sprint(i)), value)
			}
			return nil
		}))
	}
	check(t, bridge.Checkpoint(t.Context(), w))
	view(t, w, func(tx *store.Tx) { wantErr(t, firstErr(tx.RecordsChangedSince(before, "")), store.ErrUnknownCursor) })
}

func TestThePastHasAChunkWhoseDeletionIsForgotten(t *testing.T) {
	createAndDelete := func(w *store.World, cell voxel.Cell) store.Cursor {
		at := poke(t, w, "ada", here, cell)
		act(t, w, "ada", func(tx *store.Tx) error { return tx.DeleteChunk(chunk.Of(here)) })
		return at
	}
	wantChunk := func(w *store.World, at store.Cursor, cell voxel.Cell) {
		viewAt(t, w, at, func(tx *store.Tx) {
			storetest.WantCell(t, tx, here, cell)
			storetest.Equal(t, "chunks", len(collect(t, tx.Chunks(tx.Shape().Bounds()))), 1)
			storetest.Equal(t, "surface", must(tx.Surface(here.X, here.Z))(t).ID, cell.ID())
		})
	}
	c := new(clock)
	w := storetest.Open(t, storetest.Path(t, "world.db"), c.options(store.Options{CacheBytes: 1}))
	enable(t, w, nil)
	inTemplate := createAndDelete(w, stone)

	fork := must(w.Fork(&store.Options{CacheBytes: 1}))(t)
	inFork := createAndDelete(fork, dirt)
	forgetDeletions(t, fork)
	wantChunk(fork, inFork, dirt)
	check(t, fork.Close())

	forgetDeletions(t, w)
	wantChunk(w, inTemplate, stone)
}

func TestAForkGoesOnWithAHistoryOfItsOwn(t *testing.T) {
	w := newWorld(t, new(clock), nil)
	poke(t, w, "ada", here, stone)
	maintain(t, w)
	poke(t, w, "mallory", here, tnt)
	fork := must(w.Fork(nil))(t)
	undo(t, fork, "admin", byMallory, nil)
	maintain(t, fork)
	wantCell(t, fork, here, stone)
	wantActors(t, fork, history.Filter{}, "admin", "mallory", "ada")
	wantCellAt(t, fork, editsOf(t, fork, byMallory)[0].Cursor, here, tnt)
	check(t, fork.Close())
	wantActors(t, w, history.Filter{}, "mallory", "ada")
}
