// Package syntax works on encoded msgpack, without Go types: it splits a value
// into tokens, validates it, sorts its maps, and converts it to and from JSON.
// It reads tokens in place, because the library's Decoder copies what it reads
// and trusts the lengths that it finds.
package syntax

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// A Kind is a type of msgpack value, whatever its width.
type Kind uint8

// The kinds. An integer is Uint or Negative by its value, not by its encoding.
const (
	Invalid Kind = iota
	Nil
	Bool
	Uint
	Negative
	Float32
	Float64
	String
	Binary
	Ext
	Array
	Map
)

// String names k for an error message.
func (k Kind) String() string {
	return [...]string{
		"invalid data", "nil", "a bool", "an integer", "an integer", "a float", "a float",
		"a string", "binary data", "an extension", "an array", "a map",
	}[k]
}

// A Token is a scalar, or the header of an array or map.
type Token struct {
	Kind Kind
	// Bits is 1 for true, an integer in two's complement, a float's bits, the
	// type of an Ext, or the number of elements or pairs that follow.
	Bits uint64
	// Data is the content of a String, Binary or Ext. It aliases the input.
	Data []byte
}

// Float returns the value of a Float32 or Float64.
func (t Token) Float() float64 {
	if t.Kind == Float32 {
		return float64(math.Float32frombits(uint32(t.Bits)))
	}
	return math.Float64frombits(t.Bits)
}

// The extension types that the library reserves.
const (
	TimeExt   = 0xff // type -1, a timestamp
	InternExt = 0x80 // type -128, a reference to an earlier string
)

// Time returns the instant in UTC, if t is a well-formed timestamp.
func (t Token) Time() (time.Time, bool) {
	if t.Kind != Ext || t.Bits != TimeExt {
		return time.Time{}, false
	}
	var sec, nsec uint64
	switch len(t.Data) {
	case 4:
		sec = uint64(binary.BigEndian.Uint32(t.Data))
	case 8: // 30 bits of nanoseconds, then 34 bits of seconds
		both := binary.BigEndian.Uint64(t.Data)
		sec, nsec = both&(1<<34-1), both>>34
	case 12:
		sec, nsec = binary.BigEndian.Uint64(t.Data[4:]), uint64(binary.BigEndian.Uint32(t.Data))
	default:
		return time.Time{}, false
	}
	return time.Unix(int64(sec), int64(nsec)).UTC(), nsec < 1e9
}

// children returns the number of keys and values in the array or map that t opens.
func (t Token) children() uint64 {
	switch t.Kind {
	case Array:
		return t.Bits
	case Map:
		return 2 * t.Bits
	}
	return 0
}

// A layout describes the tokens that start with a given byte. A token's value
// or length is in the next width bytes, or is number if width is 0.
type layout struct {
	kind          Kind
	width, number uint8
}

var layouts = func() (l [256]layout) {
	inline := func(k Kind, first, last byte) {
		for c := int(first); c <= int(last); c++ {
			l[c] = layout{kind: k, number: byte(c) - first}
		}
	}
	doubling := func(k Kind, first, last byte, width uint8) {
		for c := first; c <= last; c++ {
			l[c] = layout{kind: k, width: width << (c - first)}
		}
	}
	inline(Uint, 0, msgpcode.PosFixedNumHigh)
	inline(Negative, msgpcode.NegFixedNumLow, 0xff)
	inline(Map, msgpcode.FixedMapLow, msgpcode.FixedMapHigh)
	inline(Array, msgpcode.FixedArrayLow, msgpcode.FixedArrayHigh)
	inline(String, msgpcode.FixedStrLow, msgpcode.FixedStrHigh)
	inline(Nil, msgpcode.Nil, msgpcode.Nil)
	inline(Bool, msgpcode.False, msgpcode.True)
	doubling(Uint, msgpcode.Uint8, msgpcode.Uint64, 1)
	doubling(Negative, msgpcode.Int8, msgpcode.Int64, 1)
	doubling(Float32, msgpcode.Float, msgpcode.Float, 4)
	doubling(Float64, msgpcode.Double, msgpcode.Double, 8)
	doubling(String, msgpcode.Str8, msgpcode.Str32, 1)
	doubling(Binary, msgpcode.Bin8, msgpcode.Bin32, 1)
	doubling(Ext, msgpcode.Ext8, msgpcode.Ext32, 1)
	doubling(Array, msgpcode.Array16, msgpcode.Array32, 2)
	doubling(Map, msgpcode.Map16, msgpcode.Map32, 2)
	for c := msgpcode.FixExt1; c <= msgpcode.FixExt16; c++ {
		l[c] = layout{kind: Ext, number: 1 << (c - msgpcode.FixExt1)}
	}
	return l
}()

// Next splits the first token off b. If b does not start with a whole token,
// the kind is Invalid and rest is b.
func Next(b []byte) (t Token, rest []byte) {
	if len(b) == 0 {
		return Token{}, b
	}
	l := layouts[b[0]]
	kind, n := l.kind, uint64(l.number)
	if kind == Invalid || len(b) <= int(l.width) {
		return Token{}, b
	}
	switch l.width {
	case 1:
		n = uint64(b[1])
	case 2:
		n = uint64(binary.BigEndian.Uint16(b[1:]))
	case 4:
		n = uint64(binary.BigEndian.Uint32(b[1:]))
	case 8:
		n = binary.BigEndian.Uint64(b[1:])
	}
	rest = b[1+l.width:]

	switch kind {
	case Negative:
		i := int64(int8(b[0]))
		if l.width > 0 {
			unused := 64 - 8*l.width
			i = int64(n) << unused >> unused
		}
		if i >= 0 {
			kind = Uint
		}
		n = uint64(i)
	case String, Binary:
		if n > uint64(len(rest)) {
			return Token{}, b
		}
		return Token{Kind: kind, Data: rest[:n:n]}, rest[n:]
	case Ext:
		if n >= uint64(len(rest)) {
			return Token{}, b
		}
		return Token{Kind: Ext, Bits: uint64(rest[0]), Data: rest[1 : n+1 : n+1]}, rest[n+1:]
	}
	return Token{Kind: kind, Bits: n}, rest
}

// Split splits the first value off b, which must start with a valid value.
func Split(b []byte) (value, rest []byte) {
	rest = b
	for pending := uint64(1); pending > 0; pending-- {
		var t Token
		t, rest = Next(rest)
		pending += t.children()
	}
	return b[:len(b)-len(rest)], rest
}
