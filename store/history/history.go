// Package history says who changed what in a world, shows the world as it was, and undoes
// what one player did.
//
// History is off until [Enable] turns it on. That setting is stored in the world, so every
// program that writes to the world then records history. An edit and its history are
// committed together. A game says who is acting with [store.Tx.SetActor]:
//
//	tx.SetActor("mallory")
//	tx.Poke(p, tnt)
//	...
//	report, err := history.Undo(tx, history.Filter{Actor: "mallory"}, nil)
//
// [Edits] and [Undo] work in one dimension, that of their Tx. The example of Undo covers a
// whole world. Records, such as players' inventories, have no history unless
// [Options.Records] lists them.
//
// A point in the past is a [store.Cursor]. Get one from an [Edit], from [store.Tx.Cursor], or
// from a time with [CursorAt]. [ViewAt] reads the world at that point, and [WorldAt] makes
// a world of it that can be copied or exported.
//
// If the history is damaged, reading the damaged part of the past returns [store.ErrCorrupt].
// The present can still be read and written.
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
	// ErrOff means that the world keeps no history, because [Enable] has not been called.
	ErrOff = history.ErrOff
	// ErrNotKept means that the history does not have what was asked for: a commit from before
	// its start, a component in [Options.SkipComponents], or a record outside [Options.Records].
	ErrNotKept = history.ErrNotKept
)

// Options say what history keeps. Nil is the zero value.
type Options struct {
	// MaxAge is how long edits are kept. They expire in the background, up to an hour
	// late. 0 is no limit.
	MaxAge time.Duration
	// MaxBytes is how much of the file the history may take before its oldest edits expire.
	// It is 1 GiB by default, and must be at least 64 KiB.
	MaxBytes int64
	// Records are the key prefixes of the records whose history is kept, such as "player/".
	// By default none is kept. The prefix "" keeps all.
	Records []string
	// SkipComponents are the names of components whose history is not kept, such as mobs
	// that move all the time.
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

// Enable turns history on in every dimension, starting with the writes that follow it. If
// history is already on, Enable replaces its options. It writes nothing if they are unchanged,
// so a game may call it at every start.
//
// It permanently raises the file to format 2, which the first release of voxeldb cannot open.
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

// CursorOf turns a commit number, such as one that a person has typed, into a cursor. If the
// world has not reached that commit, the error is [store.ErrUnknownCursor].
func CursorOf(tx *store.Tx, commit uint64) (store.Cursor, error) {
	if err := bridge.Fail(tx, nil); err != nil {
		return store.Cursor{}, err
	}
	c := cursorsOf(tx)(commit)
	return c, bridge.CheckCursor(tx, c.Epoch, c.Commit)
}

// Actors returns the sorted names of the actors who have edits in the history, in any dimension.
func Actors(tx *store.Tx) ([]string, error) {
	r, _, err := bridge.HistoryOf(tx)
	if err != nil {
		return nil, err
	}
	actors, err := r.Actors()
	return actors, bridge.Fail(tx, err)
}

// RenameActor credits the edits that one actor has made so far to another, and reports whether
// there were any. It takes several commits, so it must not be called inside an Update. If it is
// interrupted, call it again.
func RenameActor(ctx context.Context, w *store.World, from, to string) (found bool, err error) {
	if err := arg.CheckName(to); err != nil {
		return false, fmt.Errorf("actor %.64q: %w", to, err)
	}
	return rename(ctx, w, from, to)
}

// ForgetActor is like [RenameActor], but makes the actor's edits anonymous. The name stays
// in earlier backups, and may stay in the file's free pages until the file is compacted.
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
