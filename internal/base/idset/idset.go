// Package idset is a set of block ids.
package idset

import (
	"bytes"
	"encoding/binary"
	"iter"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/voxel"
)

// Bytes is the size of a Set.
const Bytes = 1 << 16 / 8

// A Set has one bit for each id. Nil is empty for reading.
type Set [Bytes]byte

// Has reports whether id is in s.
func (s *Set) Has(id voxel.BlockID) bool { return s != nil && s[id/8]&(1<<(id%8)) != 0 }

// Put adds or removes id.
func (s *Set) Put(id voxel.BlockID, member bool) {
	if s[id/8] &^= 1 << (id % 8); member {
		s[id/8] |= 1 << (id % 8)
	}
}

// Merge adds the ids of other to s.
func (s *Set) Merge(other *Set) {
	for i := 0; i < Bytes; i += 8 {
		binary.NativeEndian.PutUint64(s[i:], binary.NativeEndian.Uint64(s[i:])|binary.NativeEndian.Uint64(other[i:]))
	}
}

// Blocks yields the ids in s other than air, in order.
func (s *Set) Blocks() iter.Seq[voxel.BlockID] {
	return func(yield func(voxel.BlockID) bool) {
		for id := voxel.Air + 1; id != voxel.Air; id++ {
			if s.Has(id) && !yield(id) {
				return
			}
		}
	}
}

// Clone returns a copy of s.
func (s *Set) Clone() *Set {
	clone := new(Set)
	if s != nil {
		*clone = *s
	}
	return clone
}

// MemoryBytes returns the memory that s holds.
func (s *Set) MemoryBytes() int { return Bytes }

// AppendBinary appends the bits of s, without trailing zero bytes.
func (s *Set) AppendBinary(dst []byte) ([]byte, error) {
	return append(dst, bytes.TrimRight(s[:], "\x00")...), nil
}

// UnmarshalBinary replaces s with what AppendBinary encoded.
func (s *Set) UnmarshalBinary(data []byte) error {
	if len(data) > Bytes {
		return errs.Corrupt("malformed set of block ids")
	}
	clear(s[copy(s[:], data):])
	return nil
}
