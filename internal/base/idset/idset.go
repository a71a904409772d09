// Package idset is a set of block ids.
package idset

import (
	"bytes"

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
