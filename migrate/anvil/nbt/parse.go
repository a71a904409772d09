package nbt

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/migrate/internal/mutf8"
)

// Parse returns the root of an uncompressed document in the Java Edition's binary
// form. It ignores the root's name and whatever follows the root, and checks each
// length against data before it allocates. Byte arrays share data's memory.
func Parse(data []byte) (Compound, error) {
	p := parser{cursor: cursor{data: data}, strings: map[string]Value{}}
	if k := kind(p.uint(1)); k != kindCompound {
		p.fail("the root has type %d, and is not a compound", k)
	}
	p.string()
	root := p.compound(1)
	if p.err != nil {
		return nil, fmt.Errorf("NBT %w", p.err)
	}
	return root, nil
}

type parser struct {
	cursor
	fields  []Field          // of the compounds that are open
	strings map[string]Value // by their encoding: most are repeated
}

// leastBytes is the shortest payload of each kind.
var leastBytes = [...]int{
	kindByte: 1, kindShort: 2, kindInt: 4, kindLong: 8, kindFloat: 4, kindDouble: 8,
	kindByteArray: 4, kindString: 2, kindList: 5, kindCompound: 1, kindIntArray: 4, kindLongArray: 4,
}

// value reads a payload that lies within depth lists and compounds.
func (p *parser) value(k kind, depth int) Value {
	switch k {
	case kindByte:
		return Byte(p.uint(1))
	case kindShort:
		return Short(p.uint(2))
	case kindInt:
		return Int(p.uint(4))
	case kindLong:
		return Long(p.uint(8))
	case kindFloat:
		return Float(math.Float32frombits(uint32(p.uint(4))))
	case kindDouble:
		return Double(math.Float64frombits(p.uint(8)))
	case kindByteArray:
		return ByteArray(p.take(p.length()))
	case kindString:
		return p.string()
	case kindList:
		return p.list(depth + 1)
	case kindCompound:
		return p.compound(depth + 1)
	case kindIntArray:
		data := p.take(4 * int64(p.holds(p.length(), 4)))
		a := make(IntArray, len(data)/4)
		for i := range a {
			a[i] = int32(binary.BigEndian.Uint32(data[4*i:]))
		}
		return a
	case kindLongArray:
		data := p.take(8 * int64(p.holds(p.length(), 8)))
		a := make(LongArray, len(data)/8)
		for i := range a {
			a[i] = int64(binary.BigEndian.Uint64(data[8*i:]))
		}
		return a
	}
	p.fail("unknown type %d", k)
	return nil
}

func (p *parser) length() int64 { return int64(int32(p.uint(4))) }

func (p *parser) string() Value {
	const maxRemembered = 1024
	data := p.take(int64(p.uint(2)))
	s, found := p.strings[string(data)]
	if !found {
		encoded := string(data)
		s = String(mutf8.DecodeLenient(encoded))
		if len(p.strings) < maxRemembered {
			p.strings[encoded] = s
		}
	}
	return s
}

func (p *parser) list(depth int) List {
	k, n := kind(p.uint(1)), p.length()
	switch {
	case depth > MaxDepth:
		p.fail("%w", errTooDeep)
		return nil
	case n == 0:
		return List{}
	case k == kindEnd || k > kindLongArray:
		p.fail("a list of unknown type %d", k)
		return nil
	}
	l := make(List, p.admit(p.holds(n, leastBytes[k])))
	for i := 0; i < len(l) && p.err == nil; i++ {
		l[i] = p.value(k, depth)
	}
	return l
}

func (p *parser) compound(depth int) Compound {
	if depth > MaxDepth {
		p.fail("%w", errTooDeep)
	}
	start := len(p.fields)
	for k := kind(p.uint(1)); k != kindEnd; k = kind(p.uint(1)) {
		p.admit(1)
		name, _ := p.string().(String)
		v := p.value(k, depth)
		p.fields = append(p.fields, Field{string(name), v})
	}
	c := slices.Clone(p.fields[start:])
	p.fields = p.fields[:start]
	if c == nil {
		return Compound{}
	}
	return c
}
