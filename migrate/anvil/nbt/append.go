package nbt

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/migrate/internal/mutf8"
)

var (
	errNotValue = errors.New("a value is nil, or not of an NBT type")
	errMixed    = errors.New("a list mixes types")
)

// AppendBinary appends c as the unnamed root of a document that [Parse] reads. It
// refuses a nil value, a list of mixed types, a string that takes more than 65535
// bytes, and nesting beyond [MaxDepth].
func (c Compound) AppendBinary(dst []byte) ([]byte, error) {
	w := writer{out: append(dst, byte(kindCompound), 0, 0)}
	if w.value(c, 0); w.err != nil {
		return dst, fmt.Errorf("NBT: %w", w.err)
	}
	return w.out, nil
}

// A writer appends the binary form. Its output is of no use once err is set.
type writer struct {
	out []byte
	err error
}

func (w *writer) uint(v uint64, size int) {
	for shift := 8 * (size - 1); shift >= 0; shift -= 8 {
		w.out = append(w.out, byte(v>>shift))
	}
}

// number writes v and returns true if v is a number. NBT and msgpack encode a number's
// bytes alike.
func (w *writer) number(v Value) bool {
	switch v := v.(type) {
	case Byte:
		w.uint(uint64(v), 1)
	case Short:
		w.uint(uint64(v), 2)
	case Int:
		w.uint(uint64(v), 4)
	case Long:
		w.uint(uint64(v), 8)
	case Float:
		w.uint(uint64(math.Float32bits(float32(v))), 4)
	case Double:
		w.uint(math.Float64bits(float64(v)), 8)
	default:
		return false
	}
	return true
}

// enter reports whether a list or compound may be written within depth others.
func (w *writer) enter(depth int) bool {
	if depth >= MaxDepth {
		w.err = errTooDeep
	}
	return w.err == nil
}

func (w *writer) value(v Value, depth int) {
	switch v := v.(type) {
	case ByteArray:
		w.uint(uint64(len(v)), 4)
		w.out = append(w.out, v...)
	case String:
		w.string(string(v))
	case List:
		w.list(v, depth)
	case Compound:
		w.compound(v, depth)
	case IntArray:
		w.uint(uint64(len(v)), 4)
		w.out, _ = binary.Append(w.out, binary.BigEndian, []int32(v)) // It fails only for other types.
	case LongArray:
		w.uint(uint64(len(v)), 4)
		w.out, _ = binary.Append(w.out, binary.BigEndian, []int64(v))
	default:
		if !w.number(v) {
			w.err = errNotValue
		}
	}
}

func (w *writer) string(s string) {
	start := len(w.out)
	w.out = mutf8.Append(append(w.out, 0, 0), s)
	n := len(w.out) - start - 2
	if n > math.MaxUint16 {
		w.err = fmt.Errorf("%w: a string of %d bytes; the limit is %d", errs.ErrTooLarge, n, math.MaxUint16)
	}
	binary.BigEndian.PutUint16(w.out[start:], uint16(n))
}

func (w *writer) list(l List, depth int) {
	if !l.uniform() {
		w.err = errMixed
	}
	if !w.enter(depth) {
		return
	}
	k := kindEnd
	if len(l) > 0 {
		k = l[0].kind()
	}
	w.uint(uint64(k), 1)
	w.uint(uint64(len(l)), 4)
	for _, v := range l {
		w.value(v, depth+1)
	}
}

func (w *writer) compound(c Compound, depth int) {
	if !w.enter(depth) {
		return
	}
	for _, f := range c {
		if f.Value == nil {
			w.err = errNotValue
			return
		}
		w.uint(uint64(f.Value.kind()), 1)
		w.string(f.Name)
		w.value(f.Value, depth+1)
	}
	w.uint(uint64(kindEnd), 1)
}
