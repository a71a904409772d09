package pack

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// AppendNil appends nil.
func AppendNil(dst []byte) []byte { return append(dst, msgpcode.Nil) }

// AppendBool appends v.
func AppendBool(dst []byte, v bool) []byte {
	if v {
		return append(dst, msgpcode.True)
	}
	return append(dst, msgpcode.False)
}

// AppendUint appends v in its shortest form.
func AppendUint(dst []byte, v uint64) []byte {
	switch {
	case v <= math.MaxInt8:
		return append(dst, byte(v))
	case v <= math.MaxUint32:
		return appendSized(dst, msgpcode.Uint8, uint32(v))
	}
	return binary.BigEndian.AppendUint64(append(dst, msgpcode.Uint64), v)
}

// AppendInt appends v in its shortest form.
func AppendInt(dst []byte, v int64) []byte {
	switch {
	case v >= 0:
		return AppendUint(dst, uint64(v))
	case v >= -32:
		return append(dst, byte(v))
	case v >= math.MinInt8:
		return append(dst, msgpcode.Int8, byte(v))
	case v >= math.MinInt16:
		return binary.BigEndian.AppendUint16(append(dst, msgpcode.Int16), uint16(v))
	case v >= math.MinInt32:
		return binary.BigEndian.AppendUint32(append(dst, msgpcode.Int32), uint32(v))
	}
	return binary.BigEndian.AppendUint64(append(dst, msgpcode.Int64), uint64(v))
}

// AppendFloat32 appends v.
func AppendFloat32(dst []byte, v float32) []byte {
	return binary.BigEndian.AppendUint32(append(dst, msgpcode.Float), math.Float32bits(v))
}

// AppendFloat64 appends v.
func AppendFloat64(dst []byte, v float64) []byte {
	return binary.BigEndian.AppendUint64(append(dst, msgpcode.Double), math.Float64bits(v))
}

// AppendString appends s behind the shortest header.
func AppendString[T string | []byte](dst []byte, s T) []byte {
	if len(s) < 32 {
		return append(append(dst, msgpcode.FixedStrLow|byte(len(s))), s...)
	}
	return append(appendSized(dst, msgpcode.Str8, uint32(len(s))), s...)
}

// AppendBinary appends b behind the shortest header.
func AppendBinary(dst, b []byte) []byte {
	return append(appendSized(dst, msgpcode.Bin8, uint32(len(b))), b...)
}

// AppendArray appends the shortest header for n elements.
func AppendArray(dst []byte, n int) []byte {
	return appendCount(dst, msgpcode.FixedArrayLow, msgpcode.Array16, n)
}

// AppendMap appends the shortest header for n pairs.
func AppendMap(dst []byte, n int) []byte {
	return appendCount(dst, msgpcode.FixedMapLow, msgpcode.Map16, n)
}

// UintSize returns how many bytes [AppendUint] appends.
func UintSize(v uint32) int {
	if v <= math.MaxInt8 {
		return 1
	}
	return sizedLen(v)
}

// StringSize returns how many bytes [AppendString] appends for n bytes.
func StringSize(n int) int {
	if n < 32 {
		return 1 + n
	}
	return BinarySize(n)
}

// BinarySize returns how many bytes [AppendBinary] appends for n bytes.
func BinarySize(n int) int { return sizedLen(uint32(n)) + n }

// ArraySize returns how many bytes [AppendArray] appends.
func ArraySize(n int) int {
	if n < 16 {
		return 1
	}
	return max(3, sizedLen(uint32(n)))
}

func appendExt(dst []byte, typ byte, data []byte) []byte {
	if n := uint(len(data)); n <= 16 && bits.OnesCount(n) == 1 {
		dst = append(dst, msgpcode.FixExt1+byte(bits.TrailingZeros(n)))
	} else {
		dst = appendSized(dst, msgpcode.Ext8, uint32(n))
	}
	return append(append(dst, typ), data...)
}

// appendSized appends n behind one of three consecutive codes for 8, 16 and 32 bits.
func appendSized(dst []byte, code8 byte, n uint32) []byte {
	switch {
	case n <= math.MaxUint8:
		return append(dst, code8, byte(n))
	case n <= math.MaxUint16:
		return binary.BigEndian.AppendUint16(append(dst, code8+1), uint16(n))
	}
	return binary.BigEndian.AppendUint32(append(dst, code8+2), n)
}

func sizedLen(n uint32) int {
	switch {
	case n <= math.MaxUint8:
		return 2
	case n <= math.MaxUint16:
		return 3
	}
	return 5
}

func appendCount(dst []byte, fixed, code16 byte, n int) []byte {
	switch {
	case n < 16:
		return append(dst, fixed|byte(n))
	case n <= math.MaxUint16:
		return binary.BigEndian.AppendUint16(append(dst, code16), uint16(n))
	}
	return binary.BigEndian.AppendUint32(append(dst, code16+1), uint32(n))
}
