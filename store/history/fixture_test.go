package history_test

import (
	"context"
	"iter"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	stone, dirt, chest, tnt = voxel.Block(1), voxel.Block(2), voxel.Block(3), voxel.Block(4)

	check, wantErr, box = storetest.Check, storetest.WantErr, storetest.Box
)

// A clock moves only when it is told to.
type clock struct{ seconds atomic.Int64 }

func (c *clock) now() time.Time          { return time.Unix(1_800_000_000+c.seconds.Load(), 0) }
func (c *clock) advance(d time.Duration) { c.seconds.Add(int64(d / time.Second)) }

func (c *clock) options(o store.Options) *store.Options {
	bridge.SetClock(&o, c.now)
	return &o
}

// newWorld returns a world with history, whose commits do not wait for the disk.
func newWorld(t testing.TB, c *clock, o *history.Options) *store.World {
	t.Helper()
	w := storetest.Open(t, storetest.Path(t, "world.db"), c.options(store.Options{SyncInterval: time.Hour}))
	enable(t, w, o)
	return w
}

// act makes one commit as an actor.
func act(t testing.TB, w *store.World, actor string, fn func(*store.Tx) error) store.Cursor {
	t.Helper()
	check(t, w.Update(func(tx *store.Tx) error {
		check(t, tx.SetActor(actor))
		return fn(tx)
	}))
	return cursorOf(t, w)
}

func poke(t testing.TB, w *store.World, actor string, p voxel.Pos, cell voxel.Cell) store.Cursor {
	t.Helper()
	return act(t, w, actor, func(tx *store.Tx) error { return tx.Poke(p, cell) })
}

func view(t testing.TB, w *store.World, fn func(*store.Tx)) {
	t.Helper()
	check(t, w.View(func(tx *store.Tx) error { fn(tx); return nil }))
}

func viewAt(t testing.TB, w *store.World, at store.Cursor, fn func(*store.Tx)) {
	t.Helper()
	check(t, history.ViewAt(w, at, func(tx *store.Tx) error { fn(tx); return nil }))
}

func cursorOf(t testing.TB, w *store.World) (c store.Cursor) {
	view(t, w, func(tx *store.Tx) { c = tx.Cursor() })
	return c
}

func infoOf(t testing.TB, w *store.World) (info history.Info) {
	t.Helper()
	view(t, w, func(tx *store.Tx) { info = must(history.Stat(tx))(t) })
	return info
}

func editsOf(t testing.TB, w *store.World, f history.Filter) (edits []history.Edit) {
	t.Helper()
	view(t, w, func(tx *store.Tx) { edits = collect(t, history.Edits(tx, f)) })
	return edits
}

func undo(t testing.TB, w *store.World, actor string, f history.Filter, o *history.UndoOptions) (r history.Report) {
	t.Helper()
	act(t, w, actor, func(tx *store.Tx) (err error) {
		r, err = history.Undo(tx, f, o)
		return err
	})
	return r
}

func wantCell(t testing.TB, w *store.World, p voxel.Pos, want voxel.Cell) {
	t.Helper()
	view(t, w, func(tx *store.Tx) { storetest.WantCell(t, tx, p, want) })
}

// maintain does now what would otherwise be done in the background.
func maintain(t testing.TB, w *store.World) {
	t.Helper()
	check(t, must(bridge.KeeperOf(w))(t).Maintain(context.Background()))
}

func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return v
	}
}

func collect[T any](t testing.TB, seq iter.Seq2[T, error]) (all []T) {
	t.Helper()
	for v, err := range seq {
		check(t, err)
		all = append(all, v)
	}
	return all
}

func firstErr[T any](seq iter.Seq2[T, error]) error {
	for _, err := range seq {
		if err != nil {
			return err
		}
	}
	return nil
}

// Two cells in different chunks, and the filter of a griefer.
var (
	here, far = voxel.At(3, 4, 5), voxel.At(100, 4, 5)
	byMallory = history.Filter{Actor: "mallory"}
)

func around(p voxel.Pos) history.Filter { return history.Filter{Box: new(voxel.Span(p, p))} }

func enable(t testing.TB, w *store.World, o *history.Options) {
	t.Helper()
	check(t, w.Update(func(tx *store.Tx) error { return history.Enable(tx, o) }))
}

func newGeneratedWorld(t testing.TB) *store.World {
	w := storetest.Open(t, storetest.Path(t, "world.db"), &store.Options{Generator: generate, SyncInterval: time.Hour})
	enable(t, w, nil)
	return w
}

// wantActors fails the test unless these made the edits that a filter matches, from the newest.
func wantActors(t testing.TB, w *store.World, f history.Filter, want ...string) {
	t.Helper()
	var got []string
	for _, e := range editsOf(t, w, f) {
		got = append(got, e.Actor)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the edits are by %q, want %q", got, want)
	}
}

func editsErr(w *store.World, f history.Filter) error {
	return w.View(func(tx *store.Tx) error { return firstErr(history.Edits(tx, f)) })
}

func cursorAt(w *store.World, when time.Time) (c store.Cursor, err error) {
	err = w.View(func(tx *store.Tx) error {
		c, err = history.CursorAt(tx, when)
		return err
	})
	return c, err
}

func wantCellAt(t testing.TB, w *store.World, at store.Cursor, p voxel.Pos, want voxel.Cell) {
	t.Helper()
	viewAt(t, w, at, func(tx *store.Tx) { storetest.WantCell(t, tx, p, want) })
}

func keysOf(t testing.TB, w *store.World, r item.Range) (keys []item.Key) {
	t.Helper()
	view(t, w, func(tx *store.Tx) { keys = collect(t, bridge.SnapshotOf(tx).Keys(r)) })
	return keys
}
