package store

import (
	"cmp"
	"fmt"
	"time"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/engine/history"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

func init() {
	bridge.HistoryOf = func(t bridge.Tx) (*history.Reader, item.DimensionEntry, error) {
		tx := t.(*Tx)
		r, err := tx.history()
		return r, item.DimensionEntry{Number: tx.dimension, Shape: tx.shape, Created: tx.created}, tx.fail(err)
	}
	bridge.Drafted = func(t bridge.Tx) (*draft.Draft, error) {
		tx := t.(*Tx)
		if err := tx.prepareWrite(); err != nil {
			return nil, tx.fail(err)
		}
		return tx.draft, nil
	}
	bridge.ChangeHistory = func(t bridge.Tx, change func(*history.Keeper, *draft.Draft, uint64) error) error {
		tx := t.(*Tx)
		return tx.write(func() error {
			defer tx.forgetReads()
			return change(tx.db.history, tx.draft, tx.pin.Commit()+1)
		})
	}
	bridge.CheckCursor = func(t bridge.Tx, epoch, commit uint64) error {
		tx := t.(*Tx)
		return tx.fail(tx.db.checkPast(Cursor{epoch, commit}, tx.pin.Commit()))
	}
	bridge.Fail = func(t bridge.Tx, err error) error { return t.(*Tx).fail(cmp.Or(t.(*Tx).readable(), err)) }

	bridge.KeeperOf = func(w bridge.World) (*history.Keeper, error) {
		world := w.(*World)
		err := world.err()
		if err == nil && world.readOnly {
			err = ErrReadOnly
		}
		return world.history, named(world.path, err)
	}
	bridge.ViewAt = func(w bridge.World, epoch, commit uint64, fn func(bridge.Tx) error) error {
		return w.(*World).viewAt(Cursor{epoch, commit}, func(tx *Tx) error { return fn(tx) })
	}
	bridge.ForkAt = func(w bridge.World, epoch, commit uint64, open func(*history.Reader) (*history.Past, error)) (bridge.World, error) {
		return w.(*World).forkAt(Cursor{epoch, commit}, open)
	}
	bridge.SetClock = func(o bridge.Options, now func() time.Time) { o.(*Options).now = now }
}

// history returns the history up to the commit that tx reads.
func (tx *Tx) history() (*history.Reader, error) {
	switch err := tx.readable(); {
	case err != nil:
		return nil, err
	case tx.past != nil:
		return tx.past.Reader(), nil
	}
	return history.NewReader(tx.snap)
}

// checkPast is checkCursor, but also accepts what cursorAt gives for a commit whose epoch is forgotten.
func (db *database) checkPast(c Cursor, head uint64) error {
	if c.Commit <= head && db.cursorAt(c.Commit) == c {
		return nil
	}
	return db.checkCursor(c, head)
}

func (w *World) checkExistedAt(c Cursor, head uint64) error {
	if c.Commit < w.dimension.Created {
		return fmt.Errorf("%w %.64q at commit %d: it was created by commit %d", ErrNoDimension, w.DimensionName(), c.Commit, w.dimension.Created)
	}
	return w.checkPast(c, head)
}

// viewAt is a View of an earlier commit. It is a View of the newest, read through its history.
func (w *World) viewAt(c Cursor, fn func(*Tx) error) error {
	return w.View(func(now *Tx) error {
		r, err := now.history()
		var then *history.Past
		if err = cmp.Or(err, w.checkExistedAt(c, now.pin.Commit())); err == nil {
			then, err = r.At(c.Commit, false)
		}
		if err != nil {
			return now.fail(err)
		}
		tx := w.begin(then.Snapshot(), nil)
		tx.past = then
		defer tx.end()
		return fn(tx)
	})
}

// forkAt returns a read-only fork of an earlier commit.
func (w *World) forkAt(c Cursor, open func(*history.Reader) (*history.Past, error)) (*World, error) {
	return w.fork(Options{ReadOnly: true, alias: fmt.Sprintf("%s as of commit %d", w.path, c.Commit)}, func(now *snapshot.Snapshot) (*snapshot.Snapshot, error) {
		r, err := history.NewReader(now)
		var then *history.Past
		if err = cmp.Or(err, w.checkExistedAt(c, now.Pin.Commit())); err == nil {
			then, err = open(r)
		}
		if err != nil {
			return nil, err
		}
		return then.Snapshot(), nil
	})
}
