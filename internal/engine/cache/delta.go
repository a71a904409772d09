package cache

import (
	"iter"
	"sort"
	"sync/atomic"

	"github.com/voxeldb/voxeldb/internal/format/journal"
)

// A Delta is the edits that some commits made to one item, in order. It never
// changes, and the zero value is empty.
type Delta struct {
	origin uint64 // what the marks count their commits from
	start  uint32 // where the first mark's edits start
	marks  []mark
	edits  journal.Edits
}

// A mark says which commit made the edits that end at an offset.
type mark struct{ commit, end uint32 }

// Empty reports whether d has no edits.
func (d Delta) Empty() bool { return len(d.marks) == 0 }

// Edits returns all of d's edits.
func (d Delta) Edits() journal.Edits { return d.edits[d.start:d.offset(len(d.marks))] }

// All yields each commit with its edits.
func (d Delta) All() iter.Seq2[uint64, journal.Edits] {
	return func(yield func(uint64, journal.Edits) bool) {
		for i, m := range d.marks {
			if !yield(d.origin+uint64(m.commit), d.edits[d.offset(i):m.end]) {
				return
			}
		}
	}
}

// After returns the edits that were made after a commit.
func (d Delta) After(commit uint64) Delta {
	n := d.count(commit)
	d.start, d.marks = d.offset(n), d.marks[n:]
	return d
}

func (d Delta) upTo(commit uint64) Delta {
	d.marks = d.marks[:d.count(commit)]
	return d
}

// last returns the last commit in d, or 0 if it is empty.
func (d Delta) last() uint64 {
	if d.Empty() {
		return 0
	}
	return d.origin + uint64(d.marks[len(d.marks)-1].commit)
}

// count returns how many of the marks are at or before a commit.
func (d Delta) count(commit uint64) int {
	if d.last() <= commit {
		return len(d.marks)
	}
	return sort.Search(len(d.marks), func(i int) bool { return d.origin+uint64(d.marks[i].commit) > commit })
}

// offset returns where the edits of mark i start.
func (d Delta) offset(i int) uint32 {
	if i == 0 {
		return d.start
	}
	return d.marks[i-1].end
}

// A deltaLog is a Delta that grows. Commits append to it under the cache's lock,
// and readers take no lock. Its arrays have a fixed length: to grow, it is copied.
// Checkpoints empty it long before its 32-bit commits and offsets could overflow.
type deltaLog struct {
	count  atomic.Uint32 // of the marks in use
	used   uint32        // how many bytes of edits are in use; guarded by the cache's lock
	origin uint64
	marks  []mark
	edits  journal.Edits
}

// newDeltaLog returns a log of d with room for more commits, the first of which
// is next and has that many bytes of edits. It returns nil if all that is nothing.
func newDeltaLog(d Delta, next uint64, bytes int) *deltaLog {
	if d.Empty() && bytes == 0 {
		return nil
	}
	l := &deltaLog{origin: next}
	if !d.Empty() {
		l.origin = d.origin + uint64(d.marks[0].commit)
	}
	const leastMarks, leastBytes = 4, 4 * journal.PokeBytes
	marks, bytes := len(d.marks), len(d.Edits())+bytes
	l.marks = make([]mark, leastMarks+2*marks)
	l.edits = make(journal.Edits, leastBytes+bytes+len(d.Edits()))
	l.used = uint32(copy(l.edits, d.Edits()))
	for i, m := range d.marks {
		l.marks[i] = mark{uint32(d.origin + uint64(m.commit) - l.origin), m.end - d.start}
	}
	l.count.Store(uint32(marks))
	return l
}

// delta returns what l, which may be nil, holds now.
func (l *deltaLog) delta() Delta {
	if l == nil {
		return Delta{}
	}
	return Delta{origin: l.origin, marks: l.marks[:l.count.Load()], edits: l.edits}
}

// after returns a copy of the edits that were made after a commit, or nil if there are none.
func (l *deltaLog) after(commit uint64) *deltaLog { return newDeltaLog(l.delta().After(commit), 0, 0) }

// bytes returns the length of the edits in l, which may be nil.
func (l *deltaLog) bytes() int {
	if l == nil {
		return 0
	}
	return int(l.used)
}

func (l *deltaLog) hasRoom(edits journal.Edits) bool {
	return l != nil && int(l.count.Load()) < len(l.marks) && l.bytes()+len(edits) <= len(l.edits)
}

// withRoom returns l, or a copy that has room for one more commit.
func (l *deltaLog) withRoom(commit uint64, edits journal.Edits) *deltaLog {
	if l.hasRoom(edits) {
		return l
	}
	return newDeltaLog(l.delta(), commit, len(edits))
}

// append adds a commit's edits, for which there must be room.
func (l *deltaLog) append(commit uint64, edits journal.Edits) {
	n := l.count.Load()
	l.used += uint32(copy(l.edits[l.used:], edits))
	l.marks[n] = mark{uint32(commit - l.origin), l.used}
	l.count.Store(n + 1)
}

func (l *deltaLog) memoryBytes() int {
	if l == nil {
		return 0
	}
	const header, markBytes = 64, 8
	return header + markBytes*len(l.marks) + len(l.edits)
}
