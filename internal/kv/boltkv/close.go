package boltkv

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/files/flock"
)

// Close waits for calls in progress, cuts off the unused end of the file if
// anything was written, and releases the lock.
func (s *Store) Close() error {
	s.writer.check.cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errs.ErrClosed
	}
	s.closed = true
	_ = s.writer.check.wait() // only writes need the result
	if s.overwrites != nil {
		_ = s.overwrites.Close() // each write that matters has been synced
	}

	switch {
	case s.guarded.unusable.Load():
		return withoutPath(flock.Close(s.file)) // closing bbolt would hang, so its mapping is leaked
	case s.options.ReadOnly:
		_ = flock.Unlock(s.file) // bbolt unlocks only a writer's file
		return withoutPath(s.guarded.db.Close())
	case runtime.GOOS == "windows":
		return s.closeThenTrim()
	case s.writer.wrote:
		return errors.Join(s.trim(s.file), withoutPath(s.guarded.db.Close()))
	default:
		return withoutPath(s.guarded.db.Close())
	}
}

// closeThenTrim is for Windows, where bbolt pads every file that it maps for
// writing, and a mapped file cannot shrink.
func (s *Store) closeThenTrim() error {
	if err := s.guarded.db.Close(); err != nil {
		return withoutPath(err)
	}
	f, err := flock.Open(s.file.Name(), os.O_RDWR, flock.Exclusive, 0)
	if err != nil {
		return nil // another process has opened the file, so it stays untrimmed
	}
	return errors.Join(s.trim(f), withoutPath(flock.Close(f)))
}

// trim cuts off the room that bbolt reserved past the last page of f.
func (s *Store) trim(f *os.File) error {
	if s.writer.failure != nil {
		return nil // after a failed commit, it is not known which page is the last
	}
	state, size, err := readState(f)
	if err != nil {
		return err
	}
	keep := state.Meta().Size()
	if !s.writer.wrote {
		keep = max(keep, s.sizeAtOpen)
	}
	if size <= keep {
		return nil
	}
	if err = f.Truncate(keep); err == nil && !s.options.NoSync {
		err = f.Sync()
	}
	if err != nil {
		return fmt.Errorf("trim the file: %w", withoutPath(err))
	}
	return nil
}
