// Package memkv is a [kv.Store] in memory, for tests.
package memkv

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// maxKeySize is the limit that [kv.Batch.Put] states.
const maxKeySize = 32768

// A Store is a [kv.Store] without a file. It is safe for concurrent use.
type Store struct {
	mu      sync.RWMutex
	buckets map[string][]entry // each sorted by key
	closed  bool
}

var _ kv.Store = (*Store)(nil)

// An entry's bytes never change, so clones share them.
type entry struct{ key, value []byte }

// New returns an empty store.
func New() *Store { return &Store{buckets: map[string][]entry{}} }

// Clone returns an open, independent copy of m: what a crash at this moment
// would leave on disk. It works after Close too.
func (m *Store) Clone() *Store {
	m.mu.RLock()
	defer m.mu.RUnlock()
	clone := New()
	for name, entries := range m.buckets {
		clone.buckets[name] = slices.Clone(entries)
	}
	return clone
}

// View implements [kv.Store]. When fn returns, the slices that it was given are
// overwritten, so that code which keeps one fails its tests.
func (m *Store) View(fn func(kv.Reader) error) error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.closed {
		return errs.ErrClosed
	}
	r := reader{buckets: m.buckets}
	defer r.invalidate()
	return fn(&r)
}

// Apply implements [kv.Store].
func (m *Store) Apply(b kv.Batch) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return errs.ErrClosed
	}
	for _, op := range b {
		if err := validate(op); err != nil {
			return fmt.Errorf("bucket %q: %w", op.Bucket, err)
		}
	}
	for _, op := range b {
		m.buckets[op.Bucket] = apply(m.buckets[op.Bucket], op)
	}
	return nil
}

// Close implements [kv.Store].
func (m *Store) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return errs.ErrClosed
	}
	m.closed = true
	return nil
}

func validate(op kv.Op) error {
	switch {
	case op.End != nil || op.Value == nil:
		return nil
	case op.Bucket == "" || len(op.Key) == 0:
		return errors.New("bucket name and key required")
	case len(op.Key) > maxKeySize:
		return fmt.Errorf("%w: a key of %d bytes", errs.ErrTooLarge, len(op.Key))
	default:
		return nil
	}
}

func apply(entries []entry, op kv.Op) []entry {
	start, found := search(entries, op.Key)
	end := start
	if found {
		end++
	}
	switch {
	case op.End != nil:
		end, _ = search(entries, op.End)
		return slices.Delete(entries, start, max(start, end))
	case op.Value == nil:
		return slices.Delete(entries, start, end)
	default:
		return slices.Replace(entries, start, end, entry{bytes.Clone(op.Key), bytes.Clone(op.Value)})
	}
}

func search(entries []entry, key []byte) (int, bool) {
	return slices.BinarySearchFunc(entries, key, func(e entry, key []byte) int { return bytes.Compare(e.key, key) })
}
