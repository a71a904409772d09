package item

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/schema"
)

// A Dimension is the number of one of a world's dimensions, which leads the position
// in every spatial key.
type Dimension uint8

const (
	// Main is the dimension that every world has. Its name is empty, and its shape is
	// in the world's header.
	Main Dimension = 0
	// MaxDimensions is how many a world can have, Main included.
	MaxDimensions = math.MaxUint8 + 1
)

// DimensionsKey is the key of the [DimensionTable].
var DimensionsKey = Named(Dimensions, "dimensions")

// A DimensionEntry describes a dimension.
type DimensionEntry struct {
	Number Dimension
	Name   string
	Shape  schema.Shape
	// Created is the commit that made it. That tells it from earlier ones with its number.
	Created uint64
	// Dropped means that it no longer exists, but that some of its items may. Its name
	// is free, and its number is not.
	Dropped bool
}

// A DimensionTable lists the dimensions other than [Main]. It never changes. Nil is empty.
type DimensionTable struct {
	entries []DimensionEntry // by number
}

// All yields the entries in order of number, dropped ones included.
func (t *DimensionTable) All() iter.Seq[DimensionEntry] { return slices.Values(t.list()) }

func (t *DimensionTable) list() []DimensionEntry {
	if t == nil {
		return nil
	}
	return t.entries
}

func (t *DimensionTable) search(d Dimension) (int, bool) {
	return slices.BinarySearchFunc(t.list(), d, func(e DimensionEntry, d Dimension) int { return int(e.Number) - int(d) })
}

// Numbered returns the entry with a number, even a dropped one.
func (t *DimensionTable) Numbered(d Dimension) (DimensionEntry, bool) {
	if i, found := t.search(d); found {
		return t.entries[i], true
	}
	return DimensionEntry{}, false
}

// Named returns the entry with a name, unless it is dropped.
func (t *DimensionTable) Named(name string) (DimensionEntry, bool) {
	for _, e := range t.list() {
		if e.Name == name && !e.Dropped {
			return e, true
		}
	}
	return DimensionEntry{}, false
}

// Names returns, in order, the names of the dimensions that exist, starting with Main's.
func (t *DimensionTable) Names() []string {
	names := []string{""}
	for e := range t.All() {
		if !e.Dropped {
			names = append(names, e.Name)
		}
	}
	slices.Sort(names)
	return names
}

// FreeNumber returns the lowest number that no entry has, if there is one.
func (t *DimensionTable) FreeNumber() (Dimension, bool) {
	next := 1
	for e := range t.All() {
		if int(e.Number) != next {
			break
		}
		next++
	}
	return Dimension(next), next < MaxDimensions
}

// With returns a table in which e has replaced any entry with its number.
func (t *DimensionTable) With(e DimensionEntry) *DimensionTable {
	t = t.Without(e.Number)
	i, _ := t.search(e.Number)
	return &DimensionTable{slices.Insert(t.entries, i, e)}
}

// Without returns a table that has no entry with a number.
func (t *DimensionTable) Without(d Dimension) *DimensionTable {
	return &DimensionTable{slices.DeleteFunc(slices.Clone(t.list()), func(e DimensionEntry) bool { return e.Number == d })}
}

// entryBytes is more than an entry takes besides its name, in memory or stored.
const entryBytes = 72

// MemoryBytes estimates the memory that t holds.
func (t *DimensionTable) MemoryBytes() (bytes int) {
	for e := range t.All() {
		bytes += entryBytes + len(e.Name)
	}
	return bytes
}

// AppendBinary appends the stored form of t.
func (t *DimensionTable) AppendBinary(dst []byte) ([]byte, error) {
	for e := range t.All() {
		var dropped byte
		if e.Dropped {
			dropped = 1
		}
		dst = binary.AppendUvarint(append(dst, byte(e.Number), dropped), e.Created)
		dst = wire.AppendBytes(AppendShape(dst, e.Shape), e.Name)
	}
	return dst, nil
}

// UnmarshalBinary is the reverse of [DimensionTable.AppendBinary], for a new table.
func (t *DimensionTable) UnmarshalBinary(data []byte) error {
	r := wire.NewReader(data)
	for last := Main; r.Len() > 0; {
		e := DimensionEntry{Number: Dimension(r.Byte()), Dropped: r.Int(1) == 1, Created: r.Uvarint()}
		e.Shape, e.Name = ReadShape(r), string(r.Bytes())
		if _, taken := t.Named(e.Name); e.Number <= last || arg.CheckName(e.Name) != nil || taken && !e.Dropped {
			r.Fail()
		}
		t.entries, last = append(t.entries, e), e.Number
	}
	return r.Close("table of dimensions")
}

// AppendShape appends the stored form of a shape.
func AppendShape(dst []byte, s schema.Shape) []byte {
	for _, v := range [...]int{s.SizeX, s.SizeZ, s.MinY, s.MaxY} {
		dst = binary.BigEndian.AppendUint32(dst, uint32(v))
	}
	return dst
}

// ReadShape is the reverse of [AppendShape]. It fails r if the shape is not valid.
func ReadShape(r *wire.Reader) (s schema.Shape) {
	for _, v := range [...]*int{&s.SizeX, &s.SizeZ, &s.MinY, &s.MaxY} {
		*v = int(int32(r.Uint32()))
	}
	if s.Validate() != nil {
		r.Fail()
	}
	return s
}
