package store

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/voxeldb/voxeldb/internal/engine"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/schema"
)

// Options say how to open a world. Nil and the zero value are safe defaults.
type Options struct {
	// Shape is the shape of a new world. If it is set, an existing world must match.
	Shape schema.Shape

	// ReadOnly shares the file with other readers, and never writes to it or
	// creates it. A world that crashed still shows every durable commit.
	ReadOnly bool

	// MustExist makes a missing world an error, instead of creating it.
	MustExist bool

	// LockTimeout is how long to wait for a world that is in use. By default
	// Open returns ErrLocked at once if the world has a writer. For a file that
	// has only readers, such as a map viewer, a writer waits 3 seconds or
	// LockTimeout, whichever is longer.
	LockTimeout time.Duration

	// SyncInterval, if positive, makes Update return without waiting for the
	// disk. A crash then keeps a prefix of the commits that includes everything
	// before the last Sync and, on a disk that keeps up, everything older than
	// the interval.
	SyncInterval time.Duration

	// WAL makes commits quicker. They are written to a write-ahead ring of 4 MiB
	// inside the file, which takes one sync instead of two and does not wait for a
	// checkpoint, unless the ring is full or the commit takes over 128 KiB. They are
	// as durable as without it. The one difference is in a world that was not closed:
	// if damage then destroys both copies of its last commits, it opens without them,
	// where it would otherwise be ErrCorrupt.
	//
	// The first commit with WAL raises the world to format 2 for good, which
	// releases that have no WAL refuse. The world can still be opened without it.
	// A read-only world ignores it.
	WAL bool

	// CacheBytes is the memory for chunks and other data, 256 MiB by default.
	// Writers wait when all of it is yet to be written back.
	CacheBytes int64

	// TxBytes is the memory that one Update may take, 1 GiB by default.
	TxBytes int64

	// SnapshotBytes is how much data that has since changed one View may keep
	// in memory, compressed, before it gets ErrSnapshotTooOld: 256 MiB by default.
	SnapshotBytes int64

	// HeldBytes is the memory that all tokens together may hold, on top of the
	// cache: 1 GiB by default. Acquiring more is ErrTooLarge, and so is an
	// Update that would make what they hold larger than that.
	HeldBytes int64

	// FeedBytes is the memory for recent commits that subscribers have yet to
	// read: 8 MiB by default, which is about half a million scattered pokes,
	// or half that while SubscribeBox keeps an index of them.
	FeedBytes int64

	// Generator, if set, fills absent chunks. A read-only world ignores it.
	Generator Generator

	// Logger hears of recoveries, background failures and leaked tokens. Nil is silent.
	Logger *slog.Logger

	ringBytes int              // replaces defaultRingBytes in tests
	now       func() time.Time // replaces time.Now in tests and benchmarks
	alias     string           // names a temporary copy, or a fork of the past, after its original
}

const (
	defaultCacheBytes    = 256 << 20
	defaultTxBytes       = 1 << 30
	defaultSnapshotBytes = 256 << 20
	defaultHeldBytes     = 1 << 30
	defaultFeedBytes     = 8 << 20
	// A larger ring would be spilled less often, but each spill would take longer.
	defaultRingBytes = 4 << 20
	// A longer journal would leave more free pages, which slow every commit.
	journalBytes = 16 << 20
)

func (o Options) validate() error {
	if min(o.CacheBytes, o.TxBytes, o.SnapshotBytes, o.HeldBytes, o.FeedBytes) < 0 || min(o.SyncInterval, o.LockTimeout) < 0 {
		return errors.New("options: sizes and durations cannot be negative")
	}
	return o.Shape.Validate()
}

func (o Options) config() engine.Config {
	ringBytes := 0
	if o.WAL {
		ringBytes = cmp.Or(o.ringBytes, defaultRingBytes)
	}
	return engine.Config{
		ReadOnly:      o.ReadOnly,
		SyncInterval:  o.SyncInterval,
		CacheBytes:    cmp.Or(o.CacheBytes, defaultCacheBytes),
		TxBytes:       cmp.Or(o.TxBytes, defaultTxBytes),
		SnapshotBytes: cmp.Or(o.SnapshotBytes, defaultSnapshotBytes),
		HeldBytes:     cmp.Or(o.HeldBytes, defaultHeldBytes),
		FeedBytes:     cmp.Or(o.FeedBytes, defaultFeedBytes),
		JournalBytes:  journalBytes,
		RingBytes:     ringBytes,
		Logger:        cmp.Or(o.Logger, slog.New(slog.DiscardHandler)),
		Accept:        func(h disk.Header) error { return checkShape(o.Shape, h.Shape) },
	}
}

// checkShape returns ErrWrongShape if a shape was asked for and is not the actual one.
func checkShape(asked, actual schema.Shape) error {
	if asked != (schema.Shape{}) && asked != actual {
		return fmt.Errorf("%w: the world has (%v), not (%v); leave the Shape option unset to accept it", ErrWrongShape, actual, asked)
	}
	return nil
}
