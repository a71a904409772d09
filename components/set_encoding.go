package components

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/voxeldb/voxeldb/components/internal/syntax"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/ordered"
)

const entryFields = 3 // owner, name and value

// encodedSize returns the number of bytes that [Set.AppendBinary] writes for e.
func (e Entry) encodedSize() int {
	return arraySize(entryFields) + headerSize(int(e.Owner), 128) +
		headerSize(len(e.Name), 32) + len(e.Name) + headerSize(len(e.Value), 0) + len(e.Value)
}

// headerSize returns the encoded size of the integer or length n. A number
// below fixLimit fits in the same byte as the type code.
func headerSize(n, fixLimit int) int {
	switch {
	case n < fixLimit:
		return 1
	case n <= math.MaxUint8:
		return 2
	case n <= math.MaxUint16:
		return 3
	}
	return 5
}

// arraySize returns the size of the header of an array, which has no 8-bit form.
func arraySize(n int) int {
	if n < 16 {
		return 1
	}
	return max(3, headerSize(n, 0))
}

// AppendBinary appends s as one msgpack value of at most [MaxSetBytes]: an
// array of [owner, name, value] arrays, ordered by owner and then name. The
// value is wrapped as binary data, and every header and integer outside it has
// its shortest form. The error is always nil.
func (s *Set) AppendBinary(dst []byte) ([]byte, error) {
	if s == nil {
		s = new(Set)
	}
	dst = slices.Grow(dst, arraySize(s.Len())+s.encoded)
	if s.Len() < 16 {
		dst = append(dst, msgpcode.FixedArrayLow|byte(s.Len()))
	} else {
		dst = appendWideHeader(dst, s.Len(), msgpcode.Array16)
	}
	for e := range s.members.All() {
		dst = append(dst, msgpcode.FixedArrayLow|entryFields)
		dst = appendHeader(dst, int(e.Owner), 128, 0, msgpcode.Uint16)
		dst = append(appendHeader(dst, len(e.Name), 32, msgpcode.FixedStrLow, msgpcode.Str16), e.Name...)
		dst = append(appendHeader(dst, len(e.Value), 0, 0, msgpcode.Bin16), e.Value...)
	}
	return dst, nil
}

// appendHeader appends the integer or length n in [headerSize] bytes. The codes
// of a type's 8-bit and 32-bit forms are on either side of code16. A
// msgpack.Encoder would make AppendBinary three times slower.
func appendHeader(dst []byte, n, fixLimit int, fixCode, code16 byte) []byte {
	switch {
	case n < fixLimit:
		return append(dst, fixCode|byte(n))
	case n <= math.MaxUint8:
		return append(dst, code16-1, byte(n))
	}
	return appendWideHeader(dst, n, code16)
}

func appendWideHeader(dst []byte, n int, code16 byte) []byte {
	if n <= math.MaxUint16 {
		return append(dst, code16, byte(n>>8), byte(n))
	}
	return append(dst, code16+1, byte(n>>24), byte(n>>16), byte(n>>8), byte(n))
}

// UnmarshalBinary replaces s with a copy of the set in data. Anything that
// [Set.AppendBinary] would not write for valid values gives an error that
// matches store.ErrCorrupt, and leaves s unchanged.
func (s *Set) UnmarshalBinary(data []byte) error {
	var decoded Set
	if err := decoded.read(data); err != nil {
		return errs.Corrupt("component set: %w", err)
	}
	*s = Set{members: decoded.members.Clone(), inLayer: decoded.inLayer, encoded: decoded.encoded}
	return nil
}

// read fills the empty set s. Each value gets memory of its own, so that one
// surviving component does not keep the bytes of all the others alive.
func (s *Set) read(data []byte) error {
	if len(data) > MaxSetBytes {
		return errSetTooLarge
	}
	list, rest := syntax.Next(data)
	if list.Kind != syntax.Array {
		return errors.New("not an array")
	}
	var members []member
	var last Entry // the zero Entry sorts before every valid one
	for i := range list.Bits {
		e, after, err := readEntry(rest, last.Name)
		if err != nil {
			return fmt.Errorf("entry %d: %w", i, err)
		}
		if member(last).Compare(member(e)) >= 0 {
			return fmt.Errorf("entry %d is out of order", i)
		}
		members = append(members, member(e))
		s.inLayer[e.Owner.layer()]++
		s.encoded += e.encodedSize()
		last, rest = e, after
	}
	s.members = ordered.Sorted(members)
	if want := arraySize(s.Len()) + s.encoded; len(data) != want {
		return fmt.Errorf("%d bytes long, but its entries take %d", len(data), want)
	}
	return nil
}

// readEntry splits an entry off b. If its name equals lastName, it reuses that string.
func readEntry(b []byte, lastName string) (e Entry, rest []byte, err error) {
	header, rest := syntax.Next(b)
	owner, rest := syntax.Next(rest)
	name, rest := syntax.Next(rest)
	value, rest := syntax.Next(rest)
	if header.Kind != syntax.Array || header.Bits != entryFields ||
		owner.Kind != syntax.Uint || owner.Bits > uint64(WholeChunk) ||
		name.Kind != syntax.String || value.Kind != syntax.Binary {
		return Entry{}, nil, errors.New("not an owner, a name and a value")
	}
	e = Entry{Owner: Owner(owner.Bits), Name: lastName}
	if string(name.Data) != lastName {
		e.Name = string(name.Data)
	}
	if err := arg.CheckName(e.Name); err != nil {
		return Entry{}, nil, err
	}
	if err := syntax.Validate(value.Data); err != nil {
		return Entry{}, nil, err
	}
	e.Value = slices.Clip(bytes.Clone(value.Data))
	return e, rest, nil
}
