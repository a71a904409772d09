package bind

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/voxeldb/voxeldb/components/internal/pack"
)

// maxPooled is the largest buffer that is worth keeping between calls.
const maxPooled = 64 << 10

var encoders = sync.Pool{New: func() any { return new(encoder) }}

type encoder struct {
	codec *Codec
	buf   []byte
	held  int // bytes of map keys that are encoded but not yet in buf
}

// Encode returns v as one valid msgpack value.
func (c *Codec) Encode(v any) (b []byte, err error) {
	if v == nil {
		return pack.AppendNil(nil), nil
	}
	defer catch(&err)
	e := encoders.Get().(*encoder)
	*e = encoder{codec: c, buf: e.buf[:0]}
	err = e.value(reflect.ValueOf(v), c.planOf(reflect.TypeOf(v)), 0)
	if err == nil {
		err = e.room(0)
	}
	if err == nil {
		b = bytes.Clone(e.buf)
	}
	if cap(e.buf) <= maxPooled {
		encoders.Put(e)
	}
	return b, err
}

// room checks that n more bytes fit. Every value takes a byte or more, so this
// also bounds the time spent on a graph that shares its nodes.
func (e *encoder) room(n int) error {
	if n > pack.MaxBytes-len(e.buf)-e.held {
		return pack.ErrTooLong
	}
	return nil
}

// enter checks that an array or map of n values fits at depth.
func (e *encoder) enter(n, depth int) error {
	if depth >= pack.MaxDepth {
		return pack.ErrTooDeep
	}
	return e.room(n)
}

// value writes v, which lies inside depth arrays and maps.
func (e *encoder) value(v reflect.Value, p *plan, depth int) error {
	if err := e.room(1); err != nil {
		return err
	}
	for hops := 0; p.kind == reflect.Pointer || p.kind == reflect.Interface; hops++ {
		switch {
		case v.IsNil():
			e.buf = pack.AppendNil(e.buf)
			return nil
		case hops == maxHops:
			return errPointerChain
		case p.encode == asError:
			return e.string(v.Interface().(error).Error())
		case p.kind == reflect.Pointer:
			v, p = v.Elem(), p.elem
		default:
			v = v.Elem()
			p = e.codec.planOf(v.Type())
		}
	}
	if (p.kind == reflect.Slice || p.kind == reflect.Map) && v.IsNil() {
		e.buf = pack.AppendNil(e.buf)
		return nil
	}
	switch p.encode {
	case asBytes:
		if err := e.room(v.Len()); err != nil {
			return err
		}
		if p.kind == reflect.Array {
			v = addressable(v)
		}
		e.buf = pack.AppendBinary(e.buf, v.Bytes())
		return nil
	case asRaw:
		return e.raw(v.Bytes(), depth)
	case asTime:
		when, _ := reflect.TypeAssert[time.Time](v)
		e.buf = pack.AppendTime(e.buf, when)
		return nil
	case byHook:
		return e.hook(v, depth)
	}
	return e.kind(v, p, depth)
}

func (e *encoder) kind(v reflect.Value, p *plan, depth int) error {
	switch p.kind {
	case reflect.Bool:
		e.buf = pack.AppendBool(e.buf, v.Bool())
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		e.buf = pack.AppendInt(e.buf, v.Int())
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		e.buf = pack.AppendUint(e.buf, v.Uint())
	case reflect.Float32:
		e.buf = pack.AppendFloat32(e.buf, float32(v.Float()))
	case reflect.Float64:
		e.buf = pack.AppendFloat64(e.buf, v.Float())
	case reflect.String:
		return e.string(v.String())
	case reflect.Slice, reflect.Array:
		return e.elements(v, p, depth)
	case reflect.Map:
		return e.pairs(v, p, depth)
	case reflect.Struct:
		return e.fields(v, p, depth)
	default:
		return fmt.Errorf("a %v cannot be stored", p.typ)
	}
	return nil
}

func (e *encoder) string(s string) error {
	if err := e.room(len(s)); err != nil {
		return err
	}
	e.buf = pack.AppendString(e.buf, s)
	return nil
}

func (e *encoder) raw(b []byte, depth int) error {
	if err := e.room(len(b)); err != nil {
		return err
	}
	scanner := pack.Scanner{Outer: depth}
	if err := scanner.Scan(b); err != nil {
		return err
	}
	e.buf = append(e.buf, b...)
	return nil
}

func (e *encoder) elements(v reflect.Value, p *plan, depth int) error {
	n := v.Len()
	if err := e.enter(n, depth); err != nil {
		return err
	}
	e.buf = pack.AppendArray(e.buf, n)
	for i := range n {
		if err := e.value(v.Index(i), p.elem, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// pairs writes a map in key order.
func (e *encoder) pairs(v reflect.Value, p *plan, depth int) error {
	n := v.Len()
	if err := e.enter(n, depth); err != nil {
		return err
	}
	e.buf = pack.AppendMap(e.buf, n)

	type pair struct {
		from, to int // of the key, in keys
		value    reflect.Value
	}
	pairs := make([]pair, 0, 8)
	start := len(e.buf)
	key := reflect.New(p.key.typ).Elem()
	for it := v.MapRange(); it.Next(); {
		from := len(e.buf) - start
		key.SetIterKey(it)
		if err := e.value(key, p.key, depth+1); err != nil {
			return err
		}
		pairs = append(pairs, pair{from, len(e.buf) - start, it.Value()})
	}
	keys := append(make([]byte, 0, 128), e.buf[start:]...)
	e.buf, e.held = e.buf[:start], e.held+len(keys)
	compare := func(a, b pair) int { return pack.CompareKeys(keys[a.from:a.to], keys[b.from:b.to]) }
	slices.SortFunc(pairs, compare)

	for i, pair := range pairs {
		if i > 0 && compare(pairs[i-1], pair) == 0 {
			return fmt.Errorf("two keys of a %v encode alike, so one would be lost", p.typ)
		}
		e.buf, e.held = append(e.buf, keys[pair.from:pair.to]...), e.held-(pair.to-pair.from)
		if err := e.value(pair.value, p.elem, depth+1); err != nil {
			return err
		}
	}
	return nil
}
