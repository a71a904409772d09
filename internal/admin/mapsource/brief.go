package mapsource

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv/pages"
	"github.com/voxeldb/voxeldb/store"
)

// A writer that finds readers tries the lock again every few milliseconds, for about three seconds. So the
// file is left free for a pause after each period of use, however many queries that period has, or however long one takes.
const (
	period = 400 * time.Millisecond
	pause  = 50 * time.Millisecond
)

// A pacer keeps the pauses between the periods.
type pacer struct{ periodEnd, released time.Time }

// wait returns once the file may be locked, with how long it may then be held.
func (p *pacer) wait() time.Duration {
	if left := time.Until(p.periodEnd); left > 0 && time.Since(p.released) < pause {
		return left
	}
	time.Sleep(pause - time.Since(p.released))
	p.periodEnd = time.Now().Add(period)
	return period
}

var errChanged = errors.New("the file changed while it was being read")

// A briefStore is a read-only [kv.Store] of one version of a file, which it opens and locks only while
// it is being read. Once it cannot get that version back, it fails for good.
type briefStore struct {
	path string

	mu      sync.Mutex
	pacer   *pacer
	version *version
	open    *boltkv.Store
	expiry  *time.Timer
	lost    error
}

func (s *briefStore) View(fn func(kv.Reader) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil && s.lost == nil {
		s.lost = s.reopen()
	}
	if s.lost != nil {
		return s.lost
	}
	return s.open.View(fn)
}

func (*briefStore) Apply(kv.Batch) error { return store.ErrReadOnly }

func (s *briefStore) Close() error {
	_ = s.release() // Whoever was reading has had that error.
	return nil
}

// hold locks the file, and checks that it has not changed.
func (s *briefStore) hold() error { return s.View(func(kv.Reader) error { return nil }) }

// release closes the file until the next View, and returns the error if s has failed.
func (s *briefStore) release() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open != nil {
		s.expiry.Stop()
		s.lost = cmp.Or(s.lost, s.open.Close())
		s.open, s.pacer.released = nil, time.Now()
	}
	return s.lost
}

func (s *briefStore) reopen() (err error) {
	allowed := s.pacer.wait()
	if s.version == nil { // Read before the lock and checked after it, this is that of the file that is opened.
		s.version, _ = versionOf(s.path) // Open has a better error.
	}
	if s.open, err = boltkv.Open(s.path, boltkv.Options{ReadOnly: true}); err != nil {
		return err
	}
	s.expiry = time.AfterFunc(allowed, func() { _ = s.release() }) // The error is kept.
	now, err := versionOf(s.path)
	if err == nil && !now.equal(s.version) {
		err = errChanged
	}
	return err
}

// A version tells whether a file has been written or replaced. It has bbolt's meta
// pages, as a modification time can be too coarse.
type version struct {
	info fs.FileInfo
	meta [2 * pages.DefaultPageSize]byte
}

func versionOf(path string) (_ *version, err error) {
	v := new(version)
	if v.info, err = os.Stat(path); err != nil || !v.info.Mode().IsRegular() { // Opening a pipe could block.
		return v, err
	}
	f, err := os.Open(path)
	if err != nil {
		return v, err
	}
	_, err = io.ReadFull(f, v.meta[:])
	return v, errors.Join(err, f.Close())
}

func (v *version) equal(other *version) bool {
	return other.info != nil && os.SameFile(v.info, other.info) && v.info.Size() == other.info.Size() &&
		v.info.ModTime().Equal(other.info.ModTime()) && v.meta == other.meta
}
