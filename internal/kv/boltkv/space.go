package boltkv

import (
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/kv"
)

var _ kv.Measurer = (*Store)(nil)

// Space implements [kv.Measurer]. It reads the file, because bbolt loads no freelist
// for a read-only open.
func (s *Store) Space() (space kv.Space, err error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.closed {
		return space, errs.ErrClosed
	}
	// A commit may grow the file or overwrite a page while it is being read.
	const attempts = 5
	for range attempts {
		if space, err = s.readSpace(); err == nil {
			break
		}
	}
	return space, err
}

func (s *Store) readSpace() (kv.Space, error) {
	state, size, err := readState(s.file)
	if err != nil {
		return kv.Space{}, err
	}
	free, err := state.FreeBytes()
	return kv.Space{FileBytes: size, FreeBytes: free}, err
}

// BytesWritten implements [kv.WriteCounter]. It counts overwrites, and the pages of
// the commits that succeeded.
func (s *Store) BytesWritten() uint64 { return s.written.Load() }
