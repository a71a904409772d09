// Package flock takes the advisory lock that bbolt takes on its file.
//
// A lock belongs to an open file, so two opens in one process exclude each
// other just as two processes do, and it ends when its process dies.
package flock

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// A Mode says which other locks a lock excludes.
type Mode int

// The modes.
const (
	Shared    Mode = iota // excludes all but Shared
	Exclusive             // excludes all

	// ExclusiveAfterReaders is Exclusive, but waits at least [ReaderWait] for a file that
	// has only Shared locks. So a reader that holds a file briefly does not fail its writer.
	ExclusiveAfterReaders
)

// ReaderWait is how long [ExclusiveAfterReaders] waits for readers, if its timeout is shorter.
const ReaderWait = 3 * time.Second

const (
	retryInterval = 10 * time.Millisecond
	// readerRetryInterval is short, because a busy reader may leave only short gaps.
	readerRetryInterval = time.Millisecond
)

// Open opens path with the flags of [os.OpenFile] and locks it. If the lock is
// still taken after timeout, the error is [errs.ErrLocked].
//
// The file returned is the one that path names once the lock is held, even if
// another was renamed over it in the meantime.
func Open(path string, flag int, mode Mode, timeout time.Duration) (*os.File, error) {
	start := time.Now()
	for {
		f, err := os.OpenFile(path, flag, 0o666)
		if err != nil {
			return nil, err
		}
		current := false
		if err = lock(f, mode, start, timeout); err == nil {
			current, err = isFileAt(path, f)
		}
		if current {
			return f, nil
		}
		_ = Close(f)
		if err != nil {
			return nil, err
		}
	}
}

// Close unlocks and closes f. Closing alone would leave the lock to a mapping
// of f, or to a child process that is just starting.
func Close(f *os.File) error {
	_ = Unlock(f) // If this fails, closing the file releases the lock.
	return f.Close()
}

func lock(f *os.File, mode Mode, start time.Time, timeout time.Duration) error {
	for {
		err := tryLock(f, mode)
		if !errors.Is(err, errs.ErrLocked) {
			return err
		}
		limit, interval := timeout, retryInterval
		if mode == ExclusiveAfterReaders && hasNoWriter(f) {
			limit, interval = max(timeout, ReaderWait), readerRetryInterval
		}
		left := limit - time.Since(start)
		if left <= 0 {
			return err
		}
		time.Sleep(min(left, interval))
	}
}

// hasNoWriter reports whether nobody has an exclusive lock on f, which the caller has not locked.
func hasNoWriter(f *os.File) bool { return tryLock(f, Shared) == nil && Unlock(f) == nil }

// isFileAt reports whether f is still the file at path.
func isFileAt(path string, f *os.File) (bool, error) {
	held, err := f.Stat()
	if err != nil {
		return false, err
	}
	named, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil && os.SameFile(held, named), err
}
