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

// The two modes.
const (
	Shared    Mode = iota // excludes Exclusive
	Exclusive             // excludes both
)

const retryInterval = 10 * time.Millisecond

// Open opens path with the flags of [os.OpenFile] and locks it. If the lock is
// still taken after timeout, the error is [errs.ErrLocked].
//
// The file returned is the one that path names once the lock is held, even if
// another was renamed over it in the meantime.
func Open(path string, flag int, mode Mode, timeout time.Duration) (*os.File, error) {
	deadline := time.Now().Add(timeout)
	for {
		f, err := os.OpenFile(path, flag, 0o666)
		if err != nil {
			return nil, err
		}
		current := false
		if err = lock(f, mode, deadline); err == nil {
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

func lock(f *os.File, mode Mode, deadline time.Time) error {
	for {
		err := tryLock(f, mode)
		left := time.Until(deadline)
		if !errors.Is(err, errs.ErrLocked) || left <= 0 {
			return err
		}
		time.Sleep(min(left, retryInterval))
	}
}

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
