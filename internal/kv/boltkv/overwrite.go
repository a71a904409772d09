package boltkv

import (
	"errors"
	"fmt"
	"os"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv/pages"
)

// reopen opens f a second time. Linux reports a failed write-back once to each open
// file description. If overwrites shared bbolt's, the sync of one could take the
// error that was meant for the other, which would then report success.
func reopen(f *os.File) (*os.File, error) {
	second, err := os.OpenFile(f.Name(), os.O_RDWR, 0)
	if err != nil {
		return nil, withoutPath(err)
	}
	want, errWant := f.Stat()
	got, errGot := second.Stat()
	if err = errors.Join(withoutPath(errWant), withoutPath(errGot)); err == nil && !os.SameFile(want, got) {
		err = errors.New("the file was replaced while it was being opened")
	}
	if err != nil {
		_ = second.Close() // nothing was written
		return nil, err
	}
	return second, nil
}

// OpenValue implements [kv.Overwriter]. It needs [Options.Overwrite].
func (s *Store) OpenValue(bucket string, key []byte) (kv.Value, error) {
	// An overwrite is as unsafe as a commit in a file whose structure is damaged, or
	// that a power cut could return to an earlier state.
	if err := s.Apply(nil); err != nil {
		return nil, err
	}
	if s.overwrites == nil {
		return nil, errors.New("the file was not opened for overwriting")
	}
	if err := s.SyncOpenedState(); err != nil {
		return nil, err
	}
	v := &extent{store: s}
	err := s.view(func(state *pages.File, mapping []byte) (err error) {
		if v.start, v.size, err = state.Locate(bucket, key); v.size > 0 {
			uncache(s.overwrites, mapping, v.start, v.size)
		}
		return err
	})
	if err != nil || v.size == 0 {
		return nil, err
	}
	return v, nil
}

// An extent is the range of the file that holds a value.
type extent struct {
	store       *Store
	start, size int64
}

func (e *extent) Size() int64 { return e.size }

func (e *extent) ReadAt(p []byte, offset int64) (int, error) {
	return e.transfer((*os.File).ReadAt, p, offset)
}

func (e *extent) WriteAt(p []byte, offset int64) (int, error) {
	n, err := e.transfer((*os.File).WriteAt, p, offset)
	e.store.written.Add(uint64(n))
	return n, err
}

func (e *extent) transfer(call func(*os.File, []byte, int64) (int, error), p []byte, offset int64) (n int, err error) {
	if offset < 0 || int64(len(p)) > e.size-offset {
		return 0, fmt.Errorf("%d bytes at %d lie outside a value of %d", len(p), offset, e.size)
	}
	err = e.withFile(func(f *os.File) (err error) {
		n, err = call(f, p, e.start+offset)
		return err
	})
	return n, err
}

func (e *extent) Sync() error { return e.withFile(syncData) }

func (e *extent) withFile(fn func(*os.File) error) error {
	e.store.mu.RLock()
	defer e.store.mu.RUnlock()
	if e.store.closed {
		return errs.ErrClosed
	}
	return withoutPath(fn(e.store.overwrites))
}
