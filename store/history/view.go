package history

import (
	"cmp"
	"fmt"
	"time"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/engine/history"
	"github.com/voxeldb/voxeldb/store"
)

// ViewAt runs fn on the world exactly as it was at a commit, and returns its error. It
// is a View of the newest commit underneath: it blocks nobody, and expiry does not affect it.
//
// Asking for what was not kept is an [ErrNotKept], never today's value, and listings leave
// such things out. So [store.Tx.Digest] is refused if the world may have had any. The lists of
// what changed since a cursor may also name things that changed only later.
func ViewAt(w *store.World, at store.Cursor, fn func(*store.Tx) error) error {
	return bridge.ViewAt(w, at.Epoch, at.Commit, func(tx bridge.Tx) error { return fn(tx.(*store.Tx)) })
}

// CursorAt returns the commit that was the newest at a time. Commits are timed to the second, so
// that includes those in the rest of t's second. Before the history starts it is [ErrNotKept].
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
	// Refuse returns [ErrNotKept] if the world may have had any.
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

// WorldAt returns the world as it was at a commit, as a read-only fork with no history:
// see [store.World.Fork]. It can be copied, backed up or exported like any world, and has a
// new identity. It must be closed.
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
