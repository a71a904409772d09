// Package history says who changed what in a world, shows the world as it was, and undoes
// what one player did.
//
// History is off until [Enable] turns it on. It is then a property of the world, which
// every program that writes to it keeps. An edit and its history land together or not at
// all. A game says who is acting with [store.Tx.SetActor].
//
//	tx.SetActor("mallory")
//	tx.Poke(p, tnt)
//	...
//	report, err := history.Undo(tx, history.Filter{Actor: "mallory"}, nil)
//
// Damage to the history is a [store.ErrCorrupt] for the past that needs it. It never stops
// the present from being read or written.
package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/engine/history"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/store"
)

// Errors, for [errors.Is].
var (
	// ErrOff means that the world keeps no history.
	ErrOff = history.ErrOff
	// ErrNotKept means that something was asked of the past which the history does not have:
	// a commit from before its start, a skipped component or an unlisted record.
	ErrNotKept = history.ErrNotKept
)

// Options say what history keeps. Nil is the zero value.
type Options struct {
	// MaxAge is how long edits are kept. They expire in the background, up to an hour
	// late. 0 is no limit.
	MaxAge time.Duration
	// MaxBytes is how much of the file history may take before the oldest expires: 1 GiB
	// by default, and at least 64 KiB.
	MaxBytes int64
	// Records are the prefixes of the records to keep history of. There are none by
	// default, and "" is all.
	Records []string
	// SkipComponents are the names of components to keep no history of, such as moving mobs.
	SkipComponents []string
}

const (
	defaultMaxBytes = 1 << 30
	leastMaxBytes   = 64 << 10
	mostNames       = 32 << 10 // bytes, of both lists together
)

func (o Options) validate() error {
	bytes := 0
	for _, name := range slices.Concat(o.Records, o.SkipComponents) {
		bytes += 3 + len(name)
	}
	switch {
	case o.MaxAge < 0:
		return errors.New("history: MaxAge cannot be negative")
	case o.MaxBytes < leastMaxBytes:
		return fmt.Errorf("history: MaxBytes is %d, and must be at least %d", o.MaxBytes, leastMaxBytes)
	case bytes > mostNames:
		return fmt.Errorf("history: %w: Records and SkipComponents take more than %d bytes", store.ErrTooLarge, mostNames)
	}
	return nil
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// Enable turns history on from this call, or replaces its options. If they are as they
// were it writes nothing, so a game may call it at every start. It raises the world to
// format 2 for good, which releases that have no history refuse.
func Enable(tx *store.Tx, opts *Options) error {
	o := *cmp.Or(opts, new(Options))
	o.MaxBytes = cmp.Or(o.MaxBytes, defaultMaxBytes)
	return bridge.ChangeHistory(tx, func(k *history.Keeper, d *draft.Draft, commit uint64) error {
		if err := o.validate(); err != nil {
			return err
		}
		return k.Enable(d, commit, o.MaxAge, o.MaxBytes, past.Rule{Records: sortedSet(o.Records), SkipComponents: sortedSet(o.SkipComponents)})
	})
}

// Disable turns history off, and forgets all of it. Its space is freed in the background.
func Disable(tx *store.Tx) error { return bridge.ChangeHistory(tx, (*history.Keeper).Disable) }

// Info describes a world's history.
type Info struct {
	Options
	Oldest     store.Cursor // the first commit that [ViewAt] can show
	OldestTime time.Time    // the first time that [CursorAt] knows
	Bytes      int64        // about how much of the file it takes
}

// Stat describes the history, or returns [ErrOff].
func Stat(tx *store.Tx) (Info, error) {
	r, _, err := bridge.HistoryOf(tx)
	if err != nil {
		return Info{}, err
	}
	s, rule := r.State, r.State.Rule()
	return Info{Options{s.MaxAge, s.MaxBytes, rule.Records, rule.SkipComponents}, cursorsOf(tx)(s.Oldest), time.Unix(s.OldestTime, 0), r.Bytes()}, nil
}

// cursorsOf returns a function that gives the cursor of a commit.
func cursorsOf(tx *store.Tx) func(commit uint64) store.Cursor {
	epochs := bridge.SnapshotOf(tx).Export().Epochs
	return func(commit uint64) store.Cursor { return store.Cursor{Epoch: epochs.EpochOf(commit), Commit: commit} }
}

// CursorOf returns the cursor of the commit with a number, such as one that a person has
// typed. If the world has not reached it, the error is [store.ErrUnknownCursor].
func CursorOf(tx *store.Tx, commit uint64) (store.Cursor, error) {
	if err := bridge.Fail(tx, nil); err != nil {
		return store.Cursor{}, err
	}
	c := cursorsOf(tx)(commit)
	return c, bridge.CheckCursor(tx, c.Epoch, c.Commit)
}

// Actors returns, in order, the names of those who have edits in the history, in any dimension.
func Actors(tx *store.Tx) ([]string, error) {
	r, _, err := bridge.HistoryOf(tx)
	if err != nil {
		return nil, err
	}
	actors, err := r.Actors()
	return actors, bridge.Fail(tx, err)
}

// RenameActor gives one actor's edits so far to another, and reports whether there were
// any. It takes several commits, so it must not be called inside an Update. If it is
// cut short, call it again.
func RenameActor(ctx context.Context, w *store.World, from, to string) (found bool, err error) {
	if err := arg.CheckName(to); err != nil {
		return false, fmt.Errorf("actor %.64q: %w", to, err)
	}
	return rename(ctx, w, from, to)
}

// ForgetActor is [RenameActor] to no name, which leaves the edits anonymous. The name stays
// in earlier backups, and may stay in the file's free pages until that is compacted.
func ForgetActor(ctx context.Context, w *store.World, name string) (found bool, err error) {
	return rename(ctx, w, name, "")
}

func rename(ctx context.Context, w *store.World, from, to string) (found bool, err error) {
	if err := arg.CheckName(from); err != nil {
		return false, fmt.Errorf("actor %.64q: %w", from, err)
	}
	if from == to {
		return false, fmt.Errorf("actor %.64q already has that name", from)
	}
	keeper, err := bridge.KeeperOf(w)
	if err != nil {
		return false, err
	}
	if found, err = keeper.RenameActor(ctx, from, to); err != nil {
		err = errs.Advise(fmt.Errorf("%s: %w", bridge.Describe(w), err))
	}
	return found, err
}
