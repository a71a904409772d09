// Package errs holds the sentinel errors that several layers return. Package
// store exports and documents them.
package errs

import (
	"errors"
	"fmt"
)

// The errors of the same names in packages store, backup and postgres.
var (
	ErrCorrupt        = errors.New("damaged data")
	ErrLocked         = errors.New("world is in use")
	ErrOutOfBounds    = errors.New("outside the world")
	ErrReadOnly       = errors.New("read-only")
	ErrClosed         = errors.New("world is closed")
	ErrTooLarge       = errors.New("too large")
	ErrOutcomeUnknown = errors.New("a sync failed, so the last write may or may not be on disk; reopen the world")
	ErrSnapshotTooOld = errors.New("view holds too much old data; open a new one, or raise SnapshotBytes")
	ErrBackground     = errors.New("background write failed")
	ErrReleased       = errors.New("released before it was loaded")
	ErrBehind         = errors.New("the subscriber has fallen behind; catch up with ChunksChangedSince")
	ErrNotWorld       = errors.New("not a voxeldb world")
	ErrNotBackup      = errors.New("not a voxeldb backup or world")
	ErrOlderFormat    = errors.New("written by an older voxeldb")
	ErrNewerFormat    = errors.New("written by a newer voxeldb")
	ErrDeposed        = errors.New("this is no longer the world's writer")
	ErrLeaseLapsed    = errors.New("the writer's lease has not been renewed in time")
)

// EndsWriting reports whether no write can succeed after err, until the world is reopened.
func EndsWriting(err error) bool {
	return errors.Is(err, ErrOutcomeUnknown) || errors.Is(err, ErrDeposed)
}

// NewerFormat returns the [ErrNewerFormat] for a version above the supported one.
func NewerFormat(version, supported uint32) error {
	return fmt.Errorf("%w: its format version is %d and this build reads up to %d; upgrade voxeldb", ErrNewerFormat, version, supported)
}

// HeldTooMuch returns the [ErrTooLarge] for exceeding the limit on what tokens hold.
func HeldTooMuch(limit int64) error {
	return fmt.Errorf("%w: tokens would hold more than %d bytes; release some, or raise HeldBytes", ErrTooLarge, limit)
}

// Corrupt returns an [ErrCorrupt] that says what is wrong.
func Corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrCorrupt, fmt.Errorf(format, args...))
}
