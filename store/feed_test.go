package store_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func cursorOf(t failer, w *store.World) (c store.Cursor) {
	view(t, w, func(tx *store.Tx) { c = tx.Cursor() })
	return c
}

func subscribe(t failer, w *store.World) *store.Subscription {
	s, err := w.Subscribe(cursorOf(t, w))
	check(t, err)
	return s
}

func wantChanges(t *testing.T, s *store.Subscription, want ...store.Change) {
	t.Helper()
	var got []store.Change
	for {
		c, found, err := s.Poll()
		if check(t, err); !found {
			break
		}
		c.Cursor.Epoch = 0
		got = append(got, c)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("changes (-want +got):\n%s", diff)
	}
}

func TestTheFeedDescribesCommitsAndNothingRolledBack(t *testing.T) {
	w, tap := newTapped(t, store.Options{Shape: schema.Tiny})
	start := cursorOf(t, w)
	update(t, w, func(tx *store.Tx) {
		check(t, tx.Poke(voxel.At(-1, 2, 3), chest))
		check(t, tx.SetComponent(voxel.At(-1, 2, 3), "inventory", "gold"))
		check(t, tx.Fill(box(0, 0, 0, 9, 1, 1), stone))
		_ = tx.Savepoint(func() error { return errors.Join(tx.Poke(voxel.At(500, 0, 0), dirt), errRollback) })
		check(t, tx.SetRecord("player", make([]byte, 1<<20)))
		register(t, tx, "sand")
	})
	wantErr(t, w.Update(func(tx *store.Tx) error { return errors.Join(pokeAt(600)(tx), errRollback) }), errRollback)
	tap.intercept(fullDisk)
	equal(t, "a failed commit", w.Update(pokeAt(700)) != nil, true)
	tap.intercept(nil)
	check(t, w.Update(pokeAt(20)))
	update(t, w, func(tx *store.Tx) { check(t, tx.DeleteChunk(chunk.Pos{})) })

	all, err := w.Subscribe(start)
	check(t, err)
	wantChanges(t, all,
		store.Change{Cursor: store.Cursor{Commit: 1}, Records: []string{"player"}, BlockTable: true, Chunks: []store.ChunkChange{
			{Pos: chunk.Pos{X: 31}, Cells: []voxel.Box{box(1023, 2, 3, 1024, 3, 4)}, Components: true},
			{Cells: []voxel.Box{box(0, 0, 0, 9, 1, 1)}},
		}},
		store.Change{Cursor: store.Cursor{Commit: 2}, Chunks: []store.ChunkChange{{Cells: []voxel.Box{box(20, 0, 0, 21, 1, 1)}}}},
		store.Change{Cursor: store.Cursor{Commit: 3}, Chunks: []store.ChunkChange{{Cells: []voxel.Box{chunk.Bounds()}, Deleted: true}}})

	near, err := w.SubscribeBox(start, box(-4, 0, 0, 4, 4, 4))
	check(t, err)
	wantChanges(t, near,
		store.Change{Cursor: store.Cursor{Commit: 1}, Chunks: []store.ChunkChange{
			{Pos: chunk.Pos{X: -1}, Cells: []voxel.Box{box(-1, 2, 3, 0, 3, 4)}, Components: true},
			{Cells: []voxel.Box{box(0, 0, 0, 4, 1, 1)}},
		}},
		store.Change{Cursor: store.Cursor{Commit: 3}, Chunks: []store.ChunkChange{{Cells: []voxel.Box{box(0, 0, 0, 4, 4, 4)}, Deleted: true}}})
}

func TestSubscribersGetEveryCommitInOrderOnceItIsVisible(t *testing.T) {
	for _, interval := range []time.Duration{0, time.Millisecond} {
		w := newWorld(t, &store.Options{SyncInterval: interval})
		const writers, each = 4, 100
		var writing, reading sync.WaitGroup
		for writer := range writers {
			writing.Go(func() {
				for i := range each {
					check(t, w.Update(pokeAt(writer*each+i)))
				}
			})
			s := subscribe(t, w)
			reading.Go(func() {
				for next := s.Cursor().Commit + 1; next <= writers*each; next++ {
					c, err := s.Next(t.Context())
					check(t, err)
					equal(t, "commit", c.Cursor.Commit, next)
					wantCell(t, w, c.Chunks[0].Cells[0].Min, stone)
				}
			})
		}
		writing.Wait()
		reading.Wait()

		s := subscribe(t, w)
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		wantErr(t, errOf(s.Next(ctx)), context.Canceled)
		reading.Go(func() { wantErr(t, errOf(s.Next(t.Context())), store.ErrClosed) })
		check(t, w.Close())
		reading.Wait()
	}
}

func changedSince(t failer, w *store.World, c store.Cursor) (xs []int) {
	view(t, w, func(tx *store.Tx) {
		for _, p := range collect(t, tx.ChunksChangedSince(c, w.Shape().Bounds())) {
			xs = append(xs, p.X)
		}
	})
	slices.Sort(xs)
	return xs
}

func TestASlowSubscriberIsToldAndCatchesUp(t *testing.T) {
	o := &store.Options{FeedBytes: 200}
	w := newWorld(t, o)
	setRough(t, w, 8, 0)
	s := subscribe(t, w)
	for _, write := range []func(*store.Tx) error{
		func(tx *store.Tx) error { return tx.Poke(voxel.At(32, 0, 0), voxel.Block(99)) },
		func(tx *store.Tx) error { return tx.SetComponent(voxel.At(32, 0, 0), "a", 1) },
		func(tx *store.Tx) error { return tx.SetComponent(voxel.At(96, 0, 0), "a", 1) },
		func(tx *store.Tx) error { return tx.DeleteChunk(chunk.Pos{X: 5}) },
		func(tx *store.Tx) error { return tx.SetRecord("player", 1) },
	} {
		check(t, w.Update(write))
	}
	wantErr(t, errOf3(s.Poll()), store.ErrBehind)
	for range 2 {
		equal(t, "changed chunks", fmt.Sprint(changedSince(t, w, s.Cursor())), "[1 3 5]")
		equal(t, "changed since now", len(changedSince(t, w, cursorOf(t, w))), 0)
		view(t, w, func(tx *store.Tx) {
			equal(t, "changed records", fmt.Sprint(collect(t, tx.RecordsChangedSince(s.Cursor(), ""))), "[player]")
		})
		w = reopen(t, w, o)
	}
}

func TestCursorsFromLostOrForeignHistoryAreRefused(t *testing.T) {
	w, tap := newTapped(t, store.Options{SyncInterval: time.Hour})
	check(t, errors.Join(w.Update(pokeAt(0)), w.Sync()))
	kept := cursorOf(t, w)
	check(t, w.Update(pokeAt(32)))
	lost, crashed := cursorOf(t, w), tap.crash(t, nil)
	other := newWorld(t, nil)
	check(t, other.Update(pokeAt(0)))
	for x := range 3 {
		for _, c := range []store.Cursor{lost, cursorOf(t, other), {}, {Epoch: kept.Epoch, Commit: 99}} {
			wantErr(t, errOf(crashed.Subscribe(c)), store.ErrUnknownCursor)
			view(t, crashed, func(tx *store.Tx) { wantErr(t, errIn(tx.RecordsChangedSince(c, "")), store.ErrUnknownCursor) })
		}
		check(t, crashed.Update(pokeAt(64+x))) // the lost number is used again
	}
	equal(t, "changed since the shared commit", fmt.Sprint(changedSince(t, crashed, kept)), "[2]")
}

func TestACursorOlderThanForgottenDeletionsIsRefused(t *testing.T) {
	w, path := newWorld(t, nil), tempPath(t)
	setRough(t, w, 2, 0)
	before := cursorOf(t, w)
	update(t, w, func(tx *store.Tx) { check(t, tx.DeleteChunk(chunk.Pos{})) })
	after := cursorOf(t, w)
	check(t, errors.Join(w.Update(pokeAt(64)), errOf(w.CopyTo(t.Context(), path, nil))))
	compacted := openAt(t, path, nil)
	equal(t, "changed since the deletion", fmt.Sprint(changedSince(t, compacted, after)), "[2]")
	view(t, compacted, func(tx *store.Tx) {
		wantErr(t, errIn(tx.ChunksChangedSince(before, w.Shape().Bounds())), store.ErrUnknownCursor)
	})
}

func TestACursorSurvivesJSONAndRecords(t *testing.T) {
	want := store.Cursor{Epoch: 1<<64 - 2, Commit: 42}
	text, err := json.Marshal(want)
	check(t, err)
	equal(t, "JSON", string(text), `"42@fffffffffffffffe"`)
	var fromJSON, fromRecord store.Cursor
	update(t, newWorld(t, nil), func(tx *store.Tx) {
		check(t, errors.Join(json.Unmarshal(text, &fromJSON), tx.SetRecord("seen", want), errOf(tx.Record("seen", &fromRecord))))
	})
	equal(t, "cursors", [2]store.Cursor{fromJSON, fromRecord}, [2]store.Cursor{want, want})
	for _, bad := range []string{"", "42", "42@f", "-1@fffffffffffffffe", "42@fffffffffffffffe and more"} {
		equal(t, bad+" is refused", fromJSON.UnmarshalText([]byte(bad)) != nil && fromJSON == want, true)
	}
}
