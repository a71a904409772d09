package store

import (
	"cmp"
	"fmt"

	"github.com/voxeldb/voxeldb/internal/engine/history"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
)

// Package store/history reaches the past through these, by way of the bridge.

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
