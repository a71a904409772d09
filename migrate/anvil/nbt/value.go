// Package nbt holds Minecraft's typed values, and converts them from and to the
// game's binary form and the msgpack that an imported world stores.
//
// The msgpack is plain enough to decode into a struct or to print as JSON. Use
// [Unpack] when the exact NBT types matter.
package nbt

import "slices"

// A Value is one of the twelve types below. It is never nil.
type Value interface{ kind() kind }

// The types of NBT.
type (
	// A Byte is also NBT's boolean.
	Byte int8
	// A Short is a 16-bit integer.
	Short int16
	// An Int is a 32-bit integer.
	Int int32
	// A Long is a 64-bit integer.
	Long int64
	// A Float is a 32-bit number.
	Float float32
	// A Double is a 64-bit number.
	Double float64
	// A ByteArray is binary data.
	ByteArray []byte
	// A String is UTF-8. An unpaired surrogate or a malformed byte stays as it was.
	String string
	// A List is values of one type. An empty list has no type.
	List []Value
	// A Compound is named values, in their stored order.
	Compound []Field
	// An IntArray differs from a List of Int only in its type.
	IntArray []int32
	// A LongArray differs from a List of Long only in its type.
	LongArray []int64
)

// A Field is one member of a [Compound].
type Field struct {
	Name  string
	Value Value
}

// Get returns the value of the last field of that name, or nil if there is none.
func (c Compound) Get(name string) Value {
	for _, f := range slices.Backward(c) {
		if f.Name == name {
			return f.Value
		}
	}
	return nil
}

// A kind is the number of a type in the binary form.
type kind byte

const (
	kindEnd kind = iota
	kindByte
	kindShort
	kindInt
	kindLong
	kindFloat
	kindDouble
	kindByteArray
	kindString
	kindList
	kindCompound
	kindIntArray
	kindLongArray
)

func (Byte) kind() kind      { return kindByte }
func (Short) kind() kind     { return kindShort }
func (Int) kind() kind       { return kindInt }
func (Long) kind() kind      { return kindLong }
func (Float) kind() kind     { return kindFloat }
func (Double) kind() kind    { return kindDouble }
func (ByteArray) kind() kind { return kindByteArray }
func (String) kind() kind    { return kindString }
func (List) kind() kind      { return kindList }
func (Compound) kind() kind  { return kindCompound }
func (IntArray) kind() kind  { return kindIntArray }
func (LongArray) kind() kind { return kindLongArray }

// uniform reports whether l's values are all of one type.
func (l List) uniform() bool {
	return !slices.ContainsFunc(l, func(v Value) bool { return v == nil || v.kind() != l[0].kind() })
}
