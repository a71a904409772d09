package nbt

import (
	"bytes"
	"fmt"
	"math"

	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/rawnbt"
)

// Unpack returns the value that [Pack] made r from, sharing no memory with r. A
// msgpack format that stands for no NBT type is an error.
func Unpack(r components.Raw) (Value, error) {
	if err := r.Validate(); err != nil {
		return nil, err
	}
	u := unpacker{cursor{data: r}}
	v := u.value()
	if u.err != nil {
		return nil, fmt.Errorf("msgpack is not packed NBT: %w", u.err)
	}
	return v, nil
}

// An unpacker reads valid msgpack, so lengths and depth are within bounds.
type unpacker struct{ cursor }

func (u *unpacker) value() Value {
	switch code := byte(u.uint(1)); {
	case code == msgpcode.Int8:
		return Byte(u.uint(1))
	case code == msgpcode.Int16:
		return Short(u.uint(2))
	case code == msgpcode.Int32:
		return Int(u.uint(4))
	case code == msgpcode.Int64:
		return Long(u.uint(8))
	case code == msgpcode.Float:
		return Float(math.Float32frombits(uint32(u.uint(4))))
	case code == msgpcode.Double:
		return Double(math.Float64frombits(u.uint(8)))
	case msgpcode.IsString(code):
		return String(u.take(u.length(code, msgpcode.FixedStrMask)))
	case msgpcode.IsBin(code):
		return ByteArray(bytes.Clone(u.take(u.length(code, 0))))
	case msgpcode.IsFixedArray(code), code == msgpcode.Array16, code == msgpcode.Array32:
		return u.list(int(u.length(code, msgpcode.FixedArrayMask)))
	case code == msgpcode.FixedMapLow|1:
		return u.unwrap(u.compound(1))
	case msgpcode.IsFixedMap(code), code == msgpcode.Map16, code == msgpcode.Map32:
		return u.compound(int(u.length(code, msgpcode.FixedMapMask)))
	default:
		u.fail("format 0x%02x has no NBT type", code)
		return nil
	}
}

// length reads the length that code announces, or has under mask.
func (u *unpacker) length(code, mask byte) int64 {
	switch code {
	case msgpcode.Str8, msgpcode.Bin8:
		return int64(u.uint(1))
	case msgpcode.Str16, msgpcode.Bin16, msgpcode.Array16, msgpcode.Map16:
		return int64(u.uint(2))
	case msgpcode.Str32, msgpcode.Bin32, msgpcode.Array32, msgpcode.Map32:
		return int64(u.uint(4))
	}
	return int64(code & mask)
}

func (u *unpacker) list(n int) List {
	l := make(List, n)
	for i := 0; i < n && u.err == nil; i++ {
		l[i] = u.value()
	}
	if !l.uniform() {
		u.fail("%w", errMixed)
	}
	return l
}

func (u *unpacker) compound(n int) Compound {
	c := make(Compound, n)
	for i := 0; i < n && u.err == nil; i++ {
		name, ok := u.value().(String)
		if !ok {
			u.fail("a key is not a string")
		}
		c[i] = Field{string(name), u.value()}
	}
	return c
}

// unwrap returns the array that a compound of one field stands for, or else c.
func (u *unpacker) unwrap(c Compound) Value {
	switch c[0].Name {
	case rawnbt.IntArrayKey:
		return IntArray(elements[Int, int32](u, c[0]))
	case rawnbt.LongArrayKey:
		return LongArray(elements[Long, int64](u, c[0]))
	}
	return c
}

func elements[From Int | Long, To int32 | int64](u *unpacker, f Field) []To {
	l, ok := f.Value.(List)
	a := make([]To, len(l))
	for i := 0; i < len(l) && ok; i++ {
		var n From
		n, ok = l[i].(From)
		a[i] = To(n)
	}
	if !ok {
		u.fail("%q holds something else", f.Name)
	}
	return a
}
