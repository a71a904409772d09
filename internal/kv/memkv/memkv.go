// Package memkv is a [kv.Store] in memory, for memory worlds and for tests.
package memkv

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/ordered"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// maxKeySize is the limit that [kv.Batch.Put] states.
const maxKeySize = 32768

// A Store is a [kv.Store] without a file. It is safe for concurrent use.
type Store struct {
	mu      sync.RWMutex
	buckets map[string]*ordered.Set[entry]
	strict  bool
	closed  bool
}

var _ kv.Store = (*Store)(nil)

// An entry's bytes never change, so clones share them.
type entry struct{ key, value []byte }

func (e entry) Compare(other entry) int { return bytes.Compare(e.key, other.key) }

// New returns an empty store, which frees its contents when it is closed.
func New() *Store { return &Store{buckets: map[string]*ordered.Set[entry]{}} }

// NewStrict returns an empty store for tests. When a View ends, the slices that it was
// given are overwritten, so that code which keeps one fails. It can be cloned after Close.
func NewStrict() *Store {
	m := New()
	m.strict = true
	return m
}

// Clone returns an open, independent copy of m: what a crash at this moment
// would leave on disk.
func (m *Store) Clone() *Store {
	m.mu.Lock() // cloning a set changes who owns its nodes
	defer m.mu.Unlock()
	clone := New()
	clone.strict = m.strict
	for name, entries := range m.buckets {
		clone.buckets[name] = new(entries.Clone())
	}
	return clone
}

// View implements [kv.Store].
func (m *Store) View(fn func(kv.Reader) error) error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.closed {
		return errs.ErrClosed
	}
	r := reader{buckets: m.buckets, strict: m.strict}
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
		if m.buckets[op.Bucket] == nil {
			m.buckets[op.Bucket] = new(ordered.Set[entry])
		}
		apply(m.buckets[op.Bucket], op)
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
	if m.closed = true; !m.strict {
		m.buckets = nil
	}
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

func apply(entries *ordered.Set[entry], op kv.Op) {
	switch at := (entry{key: op.Key}); {
	case op.End != nil:
		for e, ok := entries.Ceiling(at); ok && bytes.Compare(e.key, op.End) < 0; e, ok = entries.Ceiling(at) {
			entries.Delete(e)
		}
	case op.Value == nil:
		entries.Delete(at)
	default:
		entries.Add(entry{bytes.Clone(op.Key), bytes.Clone(op.Value)})
	}
}
