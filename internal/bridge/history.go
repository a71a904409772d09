package bridge

import (
	"time"

	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/engine/history"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// Operations for package store/history. A cursor is passed as its epoch and its commit.
var (
	// HistoryOf returns the history up to the commit that a transaction reads, and its dimension.
	HistoryOf func(Tx) (*history.Reader, item.DimensionEntry, error)
	// Drafted returns the draft of an Update, with every write so far in it.
	Drafted func(Tx) (*draft.Draft, error)
	// ChangeHistory runs a change of the history's options as one write of an Update.
	ChangeHistory func(tx Tx, change func(k *history.Keeper, d *draft.Draft, commit uint64) error) error
	// CheckCursor returns ErrUnknownCursor unless a commit leads up to the one that a transaction reads.
	CheckCursor func(tx Tx, epoch, commit uint64) error
	// Fail returns why a transaction can no longer read, or else err, in the name of its world.
	Fail func(tx Tx, err error) error

	// KeeperOf returns what maintains the history of a world that can be written.
	KeeperOf func(World) (*history.Keeper, error)
	// ViewAt runs a View of an earlier commit.
	ViewAt func(w World, epoch, commit uint64, fn func(Tx) error) error
	// ForkAt returns a read-only fork of an earlier commit, which open finds in the history.
	ForkAt func(w World, epoch, commit uint64, open func(*history.Reader) (*history.Past, error)) (World, error)
	// SetStart makes Build, given these *store.WriteOptions, start from a commit other than 0.
	SetStart func(o Options, commit uint64)
	// SetClock replaces time.Now as the source of the times in a world's history.
	SetClock func(Options, func() time.Time)
)
