package store

import (
	"errors"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// Errors from opening a world, for [errors.Is]. A missing file is [io/fs.ErrNotExist].
var (
	// ErrLocked means that the world is already open, in any process, in a way
	// that excludes this one.
	ErrLocked = errs.ErrLocked
	// ErrNotWorld means that the file is empty, or is not a voxeldb world.
	ErrNotWorld = errs.ErrNotWorld
	// ErrNotSchematic means that a file was not written by [Clipboard.Save].
	ErrNotSchematic = errors.New("not a voxeldb schematic")
	// ErrNewerFormat means that a later version of voxeldb wrote the file.
	ErrNewerFormat = errs.ErrNewerFormat
	// ErrOlderFormat is never returned, because every older format is read and written.
	ErrOlderFormat = errs.ErrOlderFormat
	// ErrWrongShape means that the world's shape is not [Options.Shape].
	ErrWrongShape = errors.New("wrong shape")
)

// Errors from using a world, for [errors.Is].
var (
	// ErrCorrupt means that stored data is damaged, stale or missing.
	ErrCorrupt = errs.ErrCorrupt
	// ErrOutOfBounds means that a write reached outside the world's shape, or
	// that a box is wider than a wrapped world.
	ErrOutOfBounds = errs.ErrOutOfBounds
	// ErrReadOnly means a write in a View, or to a world opened with [Options.ReadOnly].
	ErrReadOnly = errs.ErrReadOnly
	// ErrClosed means that the world has been closed, that a dimension has been dropped
	// or its handle closed, or that a Tx was used after its function had returned.
	ErrClosed = errs.ErrClosed
	// ErrTooLarge means that a limit was exceeded: [Options.TxBytes], or one of
	// those in package components.
	ErrTooLarge = errs.ErrTooLarge
	// ErrSnapshotTooOld means that a View exceeded [Options.SnapshotBytes].
	ErrSnapshotTooOld = errs.ErrSnapshotTooOld
	// ErrBlockConflict means that a block type contradicts the block table, or
	// the blocks that are already stored.
	ErrBlockConflict = errors.New("conflicts with the world's blocks")
	// ErrNoDimension means that the world has no dimension of some name. Its text lists
	// those that there are.
	ErrNoDimension = errors.New("unknown dimension")
	// ErrReleased means that every token let go of something before it was loaded.
	ErrReleased = errs.ErrReleased
	// ErrBehind means that a subscription's next commit is no longer remembered.
	ErrBehind = errs.ErrBehind
	// ErrUnknownCursor means that a cursor names a commit that a crash lost, or
	// another world's, or is
	// older than the world's memory of deletions. Read everything afresh.
	ErrUnknownCursor = errors.New("unknown cursor")
	// ErrOutcomeUnknown means that a sync failed, so that a commit may or may not
	// be on disk. The world refuses writes until it is reopened.
	ErrOutcomeUnknown = errs.ErrOutcomeUnknown
	// ErrBackground means that a checkpoint or a deferred sync failed. It wraps
	// the cause. The Update that returns it did not run; the work is retried.
	ErrBackground = errs.ErrBackground
)

// A closedError is an ErrClosed that does not claim that the world is closed.
type closedError string

func (e closedError) Error() string { return string(e) }
func (closedError) Unwrap() error   { return ErrClosed }

const (
	errTxDone       closedError = "transaction used after its function returned"
	errHandleClosed closedError = "this handle on the dimension has been closed"
	errDropped      closedError = "the dimension has been dropped"
)
