// Package rawnbt reads and edits NBT inside the msgpack that an imported world stores.
//
// Package nbt decodes a whole value, and refuses it if any part is not NBT. A game may have
// written anything into a component, so this package looks only at the parts that are asked
// for, and keeps the bytes of the rest.
package rawnbt

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// The keys under which arrays are wrapped in a map, to tell them from lists.
const (
	IntArrayKey  = "int[]"
	LongArrayKey = "long[]"
)

// IsArrayKey reports whether name is [IntArrayKey] or [LongArrayKey].
func IsArrayKey(name string) bool { return name == IntArrayKey || name == LongArrayKey }

// A Tag is one value of NBT, packed as valid msgpack, or nil. Its numbers have fixed
// widths, so they are changed in place, and every other byte stays as it was.
type Tag []byte

// A Compound is the fields of a [Tag]. Their values share its memory.
type Compound []Field

// A Field is one member of a [Compound].
type Field struct {
	Name  string
	Value Tag
}

// split returns the values inside t, of which the header gives the number. It returns
// false if t has another kind of header.
func (t Tag) split(header func(*msgpack.Decoder) (int, error), perEntry int) (values []Tag, ok bool) {
	in, decoder := bytes.NewReader(t), msgpack.GetDecoder()
	defer msgpack.PutDecoder(decoder)
	decoder.Reset(in)
	entries, err := header(decoder)
	for i := 0; err == nil && i < entries*perEntry; i++ {
		start := len(t) - in.Len()
		err = decoder.Skip()
		values = append(values, slices.Clip(t[start:len(t)-in.Len()]))
	}
	if err != nil || entries < 0 {
		return nil, false
	}
	return values, true
}

// List returns the items of a list.
func (t Tag) List() ([]Tag, bool) { return t.split((*msgpack.Decoder).DecodeArrayLen, 1) }

// Compound returns the fields of a compound.
func (t Tag) Compound() (c Compound, ok bool) {
	values, ok := t.split((*msgpack.Decoder).DecodeMapLen, 2)
	c = make(Compound, len(values)/2)
	for i := range c {
		if c[i].Value = values[2*i+1]; msgpack.Unmarshal(values[2*i], &c[i].Name) != nil {
			return nil, false
		}
	}
	return c, ok
}

// Fields returns nothing unless t is a compound.
func (t Tag) Fields() Compound {
	c, _ := t.Compound()
	return c
}

// Items returns the items of a list or of an array of numbers, and otherwise nothing.
func (t Tag) Items() []Tag {
	if c := t.Fields(); len(c) == 1 && IsArrayKey(c[0].Name) {
		t = c[0].Value
	}
	items, _ := t.List()
	return items
}

// Get returns the last value of that name, or nil.
func (c Compound) Get(name string) Tag {
	for _, f := range slices.Backward(c) {
		if f.Name == name {
			return f.Value
		}
	}
	return nil
}

// Set replaces the value that Get returns, or adds one.
func (c *Compound) Set(name string, value Tag) {
	for i, f := range slices.Backward(*c) {
		if f.Name == name {
			(*c)[i].Value = value
			return
		}
	}
	*c = append(*c, Field{name, value})
}

// Pack returns c in new memory.
func (c Compound) Pack() Tag {
	var out bytes.Buffer // Writing to it never fails.
	encoder := msgpack.NewEncoder(&out)
	_ = encoder.EncodeMapLen(len(c))
	for _, f := range c {
		_ = encoder.EncodeString(f.Name)
		out.Write(f.Value)
	}
	return out.Bytes()
}

// PackList returns a list of the items, in new memory.
func PackList(items []Tag) Tag {
	var out bytes.Buffer
	_ = msgpack.NewEncoder(&out).EncodeArrayLen(len(items))
	for _, item := range items {
		out.Write(item)
	}
	return out.Bytes()
}

func (t Tag) is(code byte) bool { return len(t) > 0 && t[0] == code }

// Coordinate returns the cell that an Int or a Double is in, if that fits in 32 bits.
func (t Tag) Coordinate() (n int, ok bool) {
	switch {
	case t.is(msgpcode.Int32):
		return int(int32(binary.BigEndian.Uint32(t[1:]))), true
	case t.is(msgpcode.Double):
		f := math.Floor(math.Float64frombits(binary.BigEndian.Uint64(t[1:])))
		return int(f), math.MinInt32 <= f && f <= math.MaxInt32
	}
	return 0, false
}

// Add adds n to an Int or a Double, unless the sum would not be a coordinate.
func (t Tag) Add(n int) (ok bool) {
	old, ok := t.Coordinate()
	sum := int64(old) + int64(n)
	switch {
	case n == 0:
	case !ok || sum != int64(int32(sum)):
		return false
	case t.is(msgpcode.Int32):
		binary.BigEndian.PutUint32(t[1:], uint32(sum))
	default:
		binary.BigEndian.PutUint64(t[1:], math.Float64bits(math.Float64frombits(binary.BigEndian.Uint64(t[1:]))+float64(n)))
	}
	return true
}

// AddHalves adds to each half of a Long that holds two 32-bit numbers.
func (t Tag) AddHalves(high, low int) (ok bool) {
	if ok = t.is(msgpcode.Int64); ok {
		binary.BigEndian.PutUint32(t[1:], binary.BigEndian.Uint32(t[1:])+uint32(high))
		binary.BigEndian.PutUint32(t[5:], binary.BigEndian.Uint32(t[5:])+uint32(low))
	}
	return ok
}

// Empty reports whether t is only lists and compounds with nothing in them, to a depth.
func (t Tag) Empty(depth int) bool {
	values, isList := t.List()
	c, isCompound := t.Compound()
	for _, f := range c {
		values = append(values, f.Value)
	}
	return (isList || isCompound) && !slices.ContainsFunc(values, func(v Tag) bool { return depth == 0 || !v.Empty(depth-1) })
}
