// Package boltkv is a [kv.Store] in one bbolt file.
//
// bbolt trusts its file: damage makes it panic, overflow the stack or overwrite
// live pages. So reads go through package pages, over bbolt's mapping, and
// bbolt writes only to a file whose structure has been checked.
//
// Errors do not name the file. That is left to the caller.
package boltkv

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/voxeldb/voxeldb/internal/errs"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/flock"
)

// Options say how to open a file. The zero value is for reading and writing.
type Options struct {
	ReadOnly    bool          // shares the file with other readers
	LockTimeout time.Duration // how long to wait for the lock; 0 fails at once
	NoSync      bool          // for scratch files: neither Apply nor Close syncs
}

// A Store is an open, locked file. It is safe for concurrent use.
type Store struct {
	engine  engine
	writer  writer
	file    *os.File // bbolt's own, which it closes
	options Options

	mu     sync.RWMutex // shared by calls in progress
	closed bool
}

var _ kv.Store = (*Store)(nil)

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
	_ = s.writer.check.wait()

	if s.engine.stuck.Load() {
		return withoutPath(flock.Close(s.file))
	}
	trim := s.writer.wrote && s.writer.failure == nil
	var trimErr error
	if trim && runtime.GOOS != "windows" {
		trimErr = s.trim(s.file)
	}
	if s.options.ReadOnly {
		_ = flock.Unlock(s.file) // bbolt unlocks only a writer's file
	}
	closeErr := withoutPath(s.engine.db.Close())
	if trim && runtime.GOOS == "windows" {
		// A mapped file cannot shrink here. If somebody else has opened it
		// by now, it keeps its tail.
		if f, err := flock.Open(s.file.Name(), os.O_RDWR, flock.Exclusive, 0); err == nil {
			trimErr = s.trim(f)
			_ = flock.Close(f)
		}
	}
	if trimErr != nil {
		trimErr = fmt.Errorf("trim the file: %w", withoutPath(trimErr))
	}
	return errors.Join(trimErr, closeErr)
}

// trim cuts off the room that bbolt reserved past the last page of f.
func (s *Store) trim(f *os.File) error {
	state, size, err := readState(f)
	if err != nil || size == state.Meta().Size() {
		return err
	}
	if err := f.Truncate(state.Meta().Size()); err != nil || s.options.NoSync {
		return err
	}
	return f.Sync()
}
