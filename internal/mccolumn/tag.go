package mccolumn

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// A tag is one value of NBT, packed as valid msgpack, or nil. Its numbers have fixed
// widths, so they are changed in place, and every other byte stays as it was.
type tag []byte

// A compound is the fields of a tag. Their values share its memory.
type compound []field

type field struct {
	name  string
	value tag
}

// split returns the values inside t, of which the header gives the number. It returns
// false if t has another kind of header.
func (t tag) split(header func(*msgpack.Decoder) (int, error), perEntry int) (values []tag, ok bool) {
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

// list returns the items of a list.
func (t tag) list() ([]tag, bool) { return t.split((*msgpack.Decoder).DecodeArrayLen, 1) }

// compound returns the fields of a compound.
func (t tag) compound() (c compound, ok bool) {
	values, ok := t.split((*msgpack.Decoder).DecodeMapLen, 2)
	c = make(compound, len(values)/2)
	for i := range c {
		if c[i].value = values[2*i+1]; msgpack.Unmarshal(values[2*i], &c[i].name) != nil {
			return nil, false
		}
	}
	return c, ok
}

// fields returns nothing unless t is a compound.
func (t tag) fields() compound {
	c, _ := t.compound()
	return c
}

// items returns the items of a list or of an array of numbers, and otherwise nothing.
func (t tag) items() []tag {
	if c := t.fields(); len(c) == 1 && (c[0].name == "int[]" || c[0].name == "long[]") {
		t = c[0].value
	}
	items, _ := t.list()
	return items
}

// get returns the last value of that name, or nil.
func (c compound) get(name string) tag {
	for _, f := range slices.Backward(c) {
		if f.name == name {
			return f.value
		}
	}
	return nil
}

// set replaces the value that get returns, or adds one.
func (c *compound) set(name string, value tag) {
	for i, f := range slices.Backward(*c) {
		if f.name == name {
			(*c)[i].value = value
			return
		}
	}
	*c = append(*c, field{name, value})
}

func (c compound) pack() tag {
	var out bytes.Buffer // Writing to it never fails.
	encoder := msgpack.NewEncoder(&out)
	_ = encoder.EncodeMapLen(len(c))
	for _, f := range c {
		_ = encoder.EncodeString(f.name)
		out.Write(f.value)
	}
	return out.Bytes()
}

func packList(items []tag) tag {
	var out bytes.Buffer
	_ = msgpack.NewEncoder(&out).EncodeArrayLen(len(items))
	for _, item := range items {
		out.Write(item)
	}
	return out.Bytes()
}

func (t tag) is(code byte) bool { return len(t) > 0 && t[0] == code }

// coordinate returns the cell that an Int or a Double is in, if that fits in 32 bits.
func (t tag) coordinate() (n int, ok bool) {
	switch {
	case t.is(msgpcode.Int32):
		return int(int32(binary.BigEndian.Uint32(t[1:]))), true
	case t.is(msgpcode.Double):
		f := math.Floor(math.Float64frombits(binary.BigEndian.Uint64(t[1:])))
		return int(f), math.MinInt32 <= f && f <= math.MaxInt32
	}
	return 0, false
}

// add adds n to an Int or a Double, unless the sum would not be a coordinate.
func (t tag) add(n int) (ok bool) {
	old, ok := t.coordinate()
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

// addColumns adds to a Long that is the position of a column: z in the high half, and x in the low.
func (t tag) addColumns(by Pos) (ok bool) {
	if ok = t.is(msgpcode.Int64); ok {
		binary.BigEndian.PutUint32(t[1:], binary.BigEndian.Uint32(t[1:])+uint32(by.Z))
		binary.BigEndian.PutUint32(t[5:], binary.BigEndian.Uint32(t[5:])+uint32(by.X))
	}
	return ok
}

// empty reports whether t is only lists and compounds with nothing in them, to a depth.
func (t tag) empty(depth int) bool {
	values, isList := t.list()
	c, isCompound := t.compound()
	for _, f := range c {
		values = append(values, f.value)
	}
	return (isList || isCompound) && !slices.ContainsFunc(values, func(v tag) bool { return depth == 0 || !v.empty(depth-1) })
}
