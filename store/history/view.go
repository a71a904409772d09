package history

import (
	"cmp"
	"fmt"
	"time"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/engine/history"
	"github.com/voxeldb/voxeldb/store"
)

// ViewAt runs fn on the world exactly as it was at a commit, and returns its error. Like any
// View, it blocks nobody. History that expires meanwhile stays readable until fn returns.
//
// Reading a record or a component whose history was not kept returns [ErrNotKept], never today's
// value, and listings leave it out. [store.Tx.Digest] returns ErrNotKept if anything may be
// missing for that reason. [store.Tx.ChunksChangedSince] and [store.Tx.RecordsChangedSince]
// may also list what changed only after the commit.
func ViewAt(w *store.World, at store.Cursor, fn func(*store.Tx) error) error {
	return bridge.ViewAt(w, at.Epoch, at.Commit, func(tx bridge.Tx) error { return fn(tx.(*store.Tx)) })
}

// CursorAt returns the newest commit at the time t. Commits are timed to the second, so it may
// be from later in the same second.
//
// If t is before the start of the history, CursorAt returns the zero cursor and [ErrNotKept].
// For "the last hour" of a younger history, use that zero cursor as [Filter.Since].
func CursorAt(tx *store.Tx, t time.Time) (store.Cursor, error) {
	r, _, err := bridge.HistoryOf(tx)
	if err != nil {
		return store.Cursor{}, err
	}
	if start := time.Unix(r.State.OldestTime, 0); t.Before(start) {
		err = fmt.Errorf("%s is %w, which starts at %s", t.Format(time.RFC3339), ErrNotKept, start.In(t.Location()).Format(time.RFC3339))
		return store.Cursor{}, bridge.Fail(tx, err)
	}
	commit, err := r.CommitAt(t.Unix())
	if err != nil {
		return store.Cursor{}, bridge.Fail(tx, err)
	}
	return cursorsOf(tx)(commit), nil
}

// NotKept says what [WorldAt] does about the records and components that history does not keep.
type NotKept uint8

const (
	// Refuse makes WorldAt return [ErrNotKept] if the world may have had any. It is the default.
	Refuse NotKept = iota
	// UseToday gives them the values that they have now.
	UseToday
	// LeaveOut makes them absent.
	LeaveOut
)

// WorldAtOptions say how [WorldAt] works. Nil is the zero value.
type WorldAtOptions struct {
	_ [0]func() // forbids == and unkeyed literals, so that fields can be added

	NotKept NotKept
}

// WorldAt returns the world as it was at a commit, so that it can be copied, backed up or
// exported. The result is a read-only fork of w with no history: see [store.World.Fork].
// It must be closed.
func WorldAt(w *store.World, at store.Cursor, opts *WorldAtOptions) (*store.World, error) {
	notKept := cmp.Or(opts, new(WorldAtOptions)).NotKept
	then, err := bridge.ForkAt(w, at.Epoch, at.Commit, func(r *history.Reader) (*history.Past, error) {
		if notKept > LeaveOut {
			return nil, fmt.Errorf("%d is not a value of NotKept", notKept)
		}
		p, err := r.At(at.Commit, notKept == UseToday)
		if err == nil && notKept == Refuse {
			err = p.CheckWhole()
		}
		return p, err
	})
	if err != nil {
		return nil, err
	}
	return then.(*store.World), nil
}
