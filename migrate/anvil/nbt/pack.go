package nbt

import (
	"fmt"
	"math"

	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/rawnbt"
)

// numberCodes are the msgpack formats of the numbers.
var numberCodes = [...]byte{
	kindByte: msgpcode.Int8, kindShort: msgpcode.Int16, kindInt: msgpcode.Int32, kindLong: msgpcode.Int64,
	kindFloat: msgpcode.Float, kindDouble: msgpcode.Double,
}

// Pack returns v as msgpack, in which the format of each value gives its type:
//
//	Byte, Short, Int, Long   int 8, int 16, int 32, int 64, however small the number
//	Float, Double            float 32, float 64
//	String, ByteArray        str, bin
//	List, Compound           array, map
//	IntArray, LongArray      a fixmap of "int[]" or "long[]" to an array
//
// A compound whose only key is one of those two is a map 16. The types last as
// long as the bytes do: they do not survive JSON or [components.Raw.Canonical].
func Pack(v Value) (components.Raw, error) {
	var p packer
	if p.pack(v, 0); p.err == nil {
		p.err = components.Raw(p.out).Validate()
	}
	if p.err != nil {
		return nil, fmt.Errorf("NBT as msgpack: %w", p.err)
	}
	return p.out, nil
}

type packer struct{ writer }

func (p *packer) pack(v Value, depth int) {
	switch v := v.(type) {
	case Byte, Short, Int, Long, Float, Double:
		p.out = append(p.out, numberCodes[v.kind()])
		p.number(v)
	case String:
		p.text(string(v))
	case ByteArray:
		p.wideHeader(len(v), msgpcode.Bin16)
		p.out = append(p.out, v...)
	case List:
		if !v.uniform() {
			p.err = errMixed
		}
		p.arrayHeader(len(v))
		for i := 0; p.enter(depth) && i < len(v); i++ {
			p.pack(v[i], depth+1)
		}
	case Compound:
		if len(v) == 1 && rawnbt.IsArrayKey(v[0].Name) {
			p.wideHeader(1, msgpcode.Map16)
		} else {
			p.header(len(v), msgpcode.FixedMapLow, msgpcode.FixedMapMask, msgpcode.Map16)
		}
		for i := 0; p.enter(depth) && i < len(v); i++ {
			p.text(v[i].Name)
			p.pack(v[i].Value, depth+1)
		}
	case IntArray:
		packArray(p, rawnbt.IntArrayKey, v, msgpcode.Int32, 4)
	case LongArray:
		packArray(p, rawnbt.LongArrayKey, v, msgpcode.Int64, 8)
	default:
		p.err = errNotValue
	}
}

func packArray[T int32 | int64](p *packer, key string, a []T, code byte, size int) {
	p.out = append(p.out, msgpcode.FixedMapLow|1)
	p.text(key)
	p.arrayHeader(len(a))
	for _, n := range a {
		p.out = append(p.out, code)
		p.uint(uint64(n), size)
	}
}

func (p *packer) text(s string) {
	p.header(len(s), msgpcode.FixedStrLow, msgpcode.FixedStrMask, msgpcode.Str16)
	p.out = append(p.out, s...)
}

func (p *packer) arrayHeader(n int) {
	p.header(n, msgpcode.FixedArrayLow, msgpcode.FixedArrayMask, msgpcode.Array16)
}

// header writes a length in the format fixed if it fits mask.
func (p *packer) header(n int, fixed, mask, code16 byte) {
	if n > int(mask) {
		p.wideHeader(n, code16)
		return
	}
	p.out = append(p.out, fixed|byte(n))
}

// wideHeader writes a length in a 16-bit format, or in the 32-bit one after it.
func (p *packer) wideHeader(n int, code16 byte) {
	code, size := code16, 2
	if n > math.MaxUint16 {
		code, size = code16+1, 4
	}
	p.out = append(p.out, code)
	p.uint(uint64(n), size)
}
