// Package feed keeps the most recent commits for subscribers to read at their
// own pace. A subscriber is only a commit number, so a slow one costs nothing.
package feed

import (
	"sync"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/journal"
)

// A Feed is safe for concurrent use.
type Feed struct {
	capacity int64

	mu      sync.Mutex
	records []journal.Record  // the commits up to last
	indexes map[uint64]*index // of some of them
	last    uint64
	bytes   int64         // of both; a new index may exceed the capacity until the next commit
	more    chan struct{} // closed at the next commit; nil if nobody waits
	closed  bool
}

// New returns a feed that keeps about capacity bytes of the commits after last.
func New(capacity int64, last uint64) *Feed {
	return &Feed{capacity: capacity, last: last, indexes: map[uint64]*index{}}
}

// forgotten returns the last commit that f does not have.
func (f *Feed) forgotten() uint64 { return f.last - uint64(len(f.records)) }

func cost(rec journal.Record) int64 {
	const overhead = 48
	return overhead + int64(cap(rec))
}

// Publish adds the next commit, and forgets the oldest ones to make room.
func (f *Feed) Publish(rec journal.Record) {
	const worthStripping = 64 << 10
	if len(rec) > worthStripping {
		rec = rec.Outline()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.records, f.bytes = append(f.records, rec), f.bytes+cost(rec)
	f.last++
	for f.bytes > f.capacity && len(f.records) > 1 {
		f.bytes -= cost(f.records[0])
		f.records[0] = nil
		f.records = f.records[1:]
		if ix := f.indexes[f.forgotten()]; ix != nil {
			f.bytes -= ix.bytes
			delete(f.indexes, f.forgotten())
		}
	}
	f.wake()
}

func (f *Feed) wake() {
	if f.more != nil {
		close(f.more)
		f.more = nil
	}
}

// After returns the commit that follows the given one or, if there is none yet,
// a channel that is closed when it is worth asking again.
func (f *Feed) After(commit uint64) (journal.Record, <-chan struct{}, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case commit < f.forgotten():
		return nil, nil, errs.ErrBehind
	case commit < f.last:
		return f.records[len(f.records)-int(f.last-commit)], nil, nil
	case f.closed:
		return nil, nil, errs.ErrClosed
	case f.more == nil:
		f.more = make(chan struct{})
	}
	return nil, f.more, nil
}

// Close makes After return ErrClosed to those who have read everything.
func (f *Feed) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	f.wake()
}
