// Package tail holds the newest part of a world's history: what each recent commit
// recorded, in the order of the commits. Package past describes the rest.
package tail

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/wire"
)

// A Commit is the history of one commit.
type Commit struct {
	Number uint64
	Time   int64  // in seconds since 1970
	Ops    []byte // as a past.Recorder wrote them
}

// Append appends the stored form of c.
func (c Commit) Append(dst []byte) []byte {
	return wire.AppendBytes(binary.AppendVarint(binary.AppendUvarint(dst, c.Number), c.Time), c.Ops)
}

// ReadCommit is the reverse of [Commit.Append]. It copies the ops.
func ReadCommit(r *wire.Reader) Commit {
	return Commit{r.Uvarint(), r.Varint(), bytes.Clone(r.Bytes())}
}

// A List has every commit after After that recorded anything. Clones share their
// commits, so adding one takes constant time. Nil is, for reading, empty.
type List struct {
	After  uint64
	Time   int64 // of the last commit that was added, even if it has been dropped
	newest *node
	bytes  int
}

type node struct {
	Commit
	older *node
}

// Clone returns a list that can be changed without changing l.
func (l *List) Clone() *List {
	if l == nil {
		return new(List)
	}
	return new(*l)
}

// Empty reports whether l has no commits.
func (l *List) Empty() bool { return l == nil || l.newest == nil }

// Add adds the next commit, and takes over its ops.
func (l *List) Add(c Commit) {
	const nodeBytes = 64
	l.newest, l.Time, l.bytes = &node{c, l.newest}, max(l.Time, c.Time), l.bytes+nodeBytes+len(c.Ops)
}

// DropThrough removes the commits up to a number.
func (l *List) DropThrough(number uint64) {
	kept := l.Since(number)
	*l = List{After: max(l.After, number), Time: l.Time}
	for _, c := range kept {
		l.Add(c)
	}
}

// Since returns the commits after a number, oldest first.
func (l *List) Since(number uint64) []Commit {
	var commits []Commit
	for c := range l.backward() {
		if c.Number <= number {
			break
		}
		commits = append(commits, c)
	}
	slices.Reverse(commits)
	return commits
}

func (l *List) backward() iter.Seq[Commit] {
	return func(yield func(Commit) bool) {
		if l == nil {
			return
		}
		for n := l.newest; n != nil; n = n.older {
			if !yield(n.Commit) {
				return
			}
		}
	}
}

// MemoryBytes estimates the memory that l holds.
func (l *List) MemoryBytes() int {
	if l == nil {
		return 0
	}
	return l.bytes
}

// AppendBinary appends the stored form of l.
func (l *List) AppendBinary(dst []byte) ([]byte, error) {
	dst = binary.AppendVarint(binary.AppendUvarint(slices.Grow(dst, l.bytes), l.After), l.Time)
	for _, c := range l.Since(0) {
		dst = c.Append(dst)
	}
	return dst, nil
}

// UnmarshalBinary is the reverse of [List.AppendBinary].
func (l *List) UnmarshalBinary(data []byte) error {
	r := wire.NewReader(data)
	*l = List{After: r.Uvarint(), Time: r.Varint()}
	for r.Len() > 0 {
		l.Add(ReadCommit(r))
	}
	return r.Close("tail of the history")
}
