package store_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A callLog records which OnCommit functions ran.
type callLog struct{ text string }

func (l *callLog) onCommit(t *testing.T, tx *store.Tx, name string) {
	t.Helper()
	check(t, tx.OnCommit(func() { l.text += name }))
}

func recovered(fn func()) (value any) {
	defer func() { value = recover() }()
	fn()
	return nil
}

func TestOnCommitSeesTheCommitAndMayUseTheWorld(t *testing.T) {
	for _, o := range []store.Options{{}, {WAL: true}, {SyncInterval: time.Hour}} {
		w, p := newWorld(t, &o), voxel.At(1, 2, 3)
		var log callLog
		update(t, w, func(tx *store.Tx) {
			log.onCommit(t, tx, "a")
			check(t, tx.OnCommit(func() {
				wantCell(t, w, p, stone)
				wantErr(t, tx.OnCommit(func() {}), store.ErrClosed)
				update(t, w, func(writesNothing *store.Tx) { log.onCommit(t, writesNothing, "b") })
				check(t, w.Close())
			}))
			log.onCommit(t, tx, "c")
			check(t, tx.Poke(p, stone))
			equal(t, "calls before the commit", log.text, "")
		})
		equal(t, "calls", log.text, "abc")
	}
}

func TestOnCommitIsUndoneByASavepointInAnyDimension(t *testing.T) {
	w := newWorld(t, nil)
	_, err := w.Dimension("nether", nil)
	check(t, err)
	var log callLog
	update(t, w, func(tx *store.Tx) {
		nether, err := tx.In("nether")
		check(t, err)
		log.onCommit(t, nether, "a")
		wantErr(t, nether.Savepoint(func() error {
			log.onCommit(t, tx, "X")
			check(t, tx.Savepoint(func() error { log.onCommit(t, nether, "Y"); return nil }))
			return errRollback
		}), errRollback)
		check(t, tx.Savepoint(func() error {
			log.onCommit(t, nether, "b")
			equal[any](t, "panic", recovered(func() {
				_ = tx.Savepoint(func() error { log.onCommit(t, nether, "Z"); panic("stop") })
			}), "stop")
			return nil
		}))
		log.onCommit(t, tx, "c")
	})
	equal(t, "calls", log.text, "abc")
}

func TestOnCommitNeverRunsWithoutACommit(t *testing.T) {
	w, disk := newTapped(t, store.Options{})
	var log callLog
	write := func(end func() error) error {
		return w.Update(func(tx *store.Tx) error {
			log.onCommit(t, tx, "X")
			check(t, tx.Poke(voxel.Pos{}, stone))
			return end()
		})
	}
	wantErr(t, write(func() error { return errRollback }), errRollback)
	equal[any](t, "panic", recovered(func() { _ = write(func() error { panic("stop") }) }), "stop")
	view(t, w, func(tx *store.Tx) { wantErr(t, tx.OnCommit(func() { log.text += "V" }), store.ErrReadOnly) })
	update(t, w, func(tx *store.Tx) { equal(t, "nil is refused", tx.OnCommit(nil) != nil, true) })
	for _, failure := range []error{syscall.ENOSPC, store.ErrOutcomeUnknown} {
		disk.intercept(func(kv.Batch, func() error) error { return failure })
		wantErr(t, write(func() error { return nil }), failure)
	}
	equal(t, "calls", log.text, "")
}

func TestAPanicInOnCommitCostsNeitherTheCommitNorTheOtherCalls(t *testing.T) {
	w := newWorld(t, nil)
	var log callLog
	equal[any](t, "panic", recovered(func() {
		update(t, w, func(tx *store.Tx) {
			log.onCommit(t, tx, "a")
			check(t, tx.OnCommit(func() { panic("stop") }))
			log.onCommit(t, tx, "b")
			check(t, tx.Poke(voxel.Pos{}, stone))
		})
	}), "stop")
	equal(t, "calls", log.text, "ab")
	wantCell(t, w, voxel.Pos{}, stone)
	check(t, w.Poke(voxel.Pos{}, dirt))
}
