package components

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/components/internal/pack"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/base/errs"
)

const entryFields = 3 // owner, name and value

func (e Entry) encodedSize() int {
	return pack.ArraySize(entryFields) + pack.UintSize(uint32(e.Owner)) +
		pack.StringSize(len(e.Name)) + pack.BinarySize(len(e.Value))
}

// AppendBinary appends s as one msgpack value of at most [MaxSetBytes]: an
// array of [owner, name, value] arrays, ordered by owner and then name. The
// value is wrapped as binary data, and every header and integer outside it has
// its shortest form. The error is always nil.
func (s *Set) AppendBinary(dst []byte) ([]byte, error) {
	if s == nil {
		return pack.AppendArray(dst, 0), nil
	}
	dst = slices.Grow(dst, pack.ArraySize(s.count)+s.encoded)
	dst = pack.AppendArray(dst, s.count)
	for _, group := range &s.groups {
		for _, e := range group {
			dst = pack.AppendArray(dst, entryFields)
			dst = pack.AppendUint(dst, uint64(e.Owner))
			dst = pack.AppendString(dst, e.Name)
			dst = pack.AppendBinary(dst, e.Value)
		}
	}
	return dst, nil
}

// UnmarshalBinary replaces s with a copy of the set in data. Anything that
// [Set.AppendBinary] would not write for valid values gives an error that
// matches store.ErrCorrupt, and leaves s unchanged.
func (s *Set) UnmarshalBinary(data []byte) error {
	var decoded Set
	if err := decoded.read(data); err != nil {
		return errs.Corrupt("component set: %w", err)
	}
	s.groups, s.count, s.encoded = decoded.groups, decoded.count, decoded.encoded
	s.owned.Store(1<<groupCount - 1)
	return nil
}

// read fills the empty set s. Each value gets memory of its own, so that one
// surviving component does not keep the bytes of all the others alive.
func (s *Set) read(data []byte) error {
	if len(data) > MaxSetBytes {
		return errSetTooLarge
	}
	list, rest := pack.Next(data)
	if list.Kind != pack.Array {
		return errors.New("not an array")
	}
	var last Entry // sorts before any valid entry
	for i := range list.Bits {
		e, after, err := readEntry(rest, last.Name)
		if err != nil {
			return fmt.Errorf("entry %d: %w", i, err)
		}
		if compareEntries(last, e) >= 0 {
			return fmt.Errorf("entry %d is out of order", i)
		}
		g := e.Owner.group()
		s.groups[g] = append(s.groups[g], e)
		s.count++
		s.encoded += e.encodedSize()
		last, rest = e, after
	}
	if want := pack.ArraySize(s.count) + s.encoded; len(data) != want {
		return fmt.Errorf("%d bytes long, but its entries take %d", len(data), want)
	}
	return nil
}

// readEntry splits an entry off b. It shares lastName if that is its name too.
func readEntry(b []byte, lastName string) (e Entry, rest []byte, err error) {
	header, rest := pack.Next(b)
	owner, rest := pack.Next(rest)
	name, rest := pack.Next(rest)
	value, rest := pack.Next(rest)
	if header.Kind != pack.Array || header.Bits != entryFields ||
		owner.Kind != pack.Uint || owner.Bits > uint64(WholeChunk) ||
		name.Kind != pack.String || value.Kind != pack.Binary {
		return Entry{}, nil, errors.New("not an owner, a name and a value")
	}
	e = Entry{Owner: Owner(owner.Bits), Name: lastName}
	if string(name.Data) != lastName {
		e.Name = string(name.Data)
	}
	if err := arg.CheckName(e.Name); err != nil {
		return Entry{}, nil, err
	}
	if err := pack.Validate(value.Data); err != nil {
		return Entry{}, nil, err
	}
	e.Value = slices.Clip(bytes.Clone(value.Data))
	return e, rest, nil
}
