package bind

import (
	"cmp"
	"fmt"
	"io"
	"reflect"
	"sync"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/voxeldb/voxeldb/components/internal/syntax"
)

// maxPooled is the largest buffer that is worth keeping between calls.
const maxPooled = 64 << 10

// An encoder is the guard around the library's Encoder, and holds its output.
type encoder struct {
	codec *Codec
	lib   *msgpack.Encoder // writes to out
	out   syntax.Buffer
	maps  []int // the offsets in out of the Go maps that need sorting
}

var encoders = sync.Pool{New: func() any {
	e := new(encoder)
	e.lib = newLibraryEncoder(&e.out)
	return e
}}

func newLibraryEncoder(w io.Writer) *msgpack.Encoder {
	lib := msgpack.NewEncoder(w).SetSortMapKeys(true)
	lib.UseCompactInts(true)
	return lib
}

// Encode returns v as one valid msgpack value.
func (c *Codec) Encode(v any) ([]byte, error) {
	if v == nil {
		return msgpack.Marshal(nil)
	}
	return c.encode(reflect.ValueOf(v), c.infoOf(reflect.TypeOf(v)))
}

func (c *Codec) encode(v reflect.Value, info *typeInfo) (b []byte, err error) {
	defer catch(&err)
	e := encoders.Get().(*encoder)
	e.codec, e.out.Bytes, e.maps = c, e.out.Bytes[:0], e.maps[:0]
	if err := e.value(v, info, 0); err != nil {
		return nil, err
	}
	b, err = syntax.SortMaps(e.out.Bytes, e.maps)
	if cap(e.out.Bytes) <= maxPooled {
		encoders.Put(e)
	}
	return b, err
}

// value writes v, which lies inside depth arrays and maps. Every value takes at
// least one byte, so the size limit also bounds the time spent on shared nodes.
func (e *encoder) value(v reflect.Value, info *typeInfo, depth int) error {
	for n := 0; info.kind == reflect.Pointer || info.kind == reflect.Interface; n++ {
		switch {
		case v.IsNil():
			return e.lib.EncodeNil()
		case n == maxPointers:
			return errPointerChain
		case info.typ == errorType:
			return e.lib.EncodeValue(v)
		case info.kind == reflect.Pointer:
			v, info = v.Elem(), info.elem
		default:
			v, info = v.Elem(), e.codec.infoOf(v.Elem().Type())
		}
	}
	switch {
	case (info.kind == reflect.Slice || info.kind == reflect.Map) && v.IsNil():
		return e.lib.EncodeNil()
	case info.isRaw:
		scanner := syntax.Scanner{Outer: depth}
		return cmp.Or(scanner.Scan(v.Bytes()), msgpack.RawMessage(v.Bytes()).EncodeMsgpack(e.lib))
	case info.marshals:
		return e.custom(addressable(v), depth)
	case info.kind == reflect.Slice && v.Len() > syntax.MaxBytes:
		return syntax.ErrTooLong
	case info.isTime || info.plain && depth+info.depth <= syntax.MaxDepth:
		return e.lib.EncodeValue(v)
	}
	return e.byKind(v, info, depth)
}

// byKind writes a scalar, or one level of an array, a map or a struct.
func (e *encoder) byKind(v reflect.Value, info *typeInfo, depth int) error {
	switch {
	case info.kind == reflect.String:
		return e.lib.EncodeString(v.String())
	case info.kind == reflect.Bool:
		return e.lib.EncodeBool(v.Bool())
	case info.kind == reflect.Float32:
		return e.lib.EncodeFloat32(float32(v.Float()))
	case info.kind == reflect.Float64:
		return e.lib.EncodeFloat64(v.Float())
	case v.CanInt():
		return e.lib.EncodeInt(v.Int())
	case v.CanUint() && info.kind != reflect.Uintptr:
		return e.lib.EncodeUint(v.Uint())
	case info.isBytes:
		return e.lib.EncodeBytes(addressable(v).Bytes())
	case info.elem == nil && info.layout == nil:
		return fmt.Errorf("a %v cannot be stored", info.typ)
	case depth >= syntax.MaxDepth:
		return syntax.ErrTooDeep
	case info.kind == reflect.Struct:
		return e.fields(v, info, depth+1)
	case info.kind == reflect.Map:
		return e.pairs(v, info, depth+1)
	}
	err := e.lib.EncodeArrayLen(v.Len())
	for i := 0; i < v.Len() && err == nil; i++ {
		err = e.value(v.Index(i), info.elem, depth+1)
	}
	return err
}

func (e *encoder) pairs(v reflect.Value, info *typeInfo, depth int) error {
	if v.Len() > 1 {
		e.maps = append(e.maps, len(e.out.Bytes))
	}
	err := e.lib.EncodeMapLen(v.Len())
	key, value := reflect.New(info.key.typ).Elem(), reflect.New(info.elem.typ).Elem()
	for it := v.MapRange(); err == nil && it.Next(); {
		key.SetIterKey(it)
		value.SetIterValue(it)
		if err = e.value(key, info.key, depth); err == nil {
			err = e.value(value, info.elem, depth)
		}
	}
	return err
}

func (e *encoder) fields(v reflect.Value, info *typeInfo, depth int) error {
	l := info.layout
	if l.err != nil {
		return l.err
	}
	fields := make([]*field, 0, 16)
	for _, f := range l.fields {
		if l.asArray || !f.omitted(v) {
			fields = append(fields, f)
		}
	}
	header := e.lib.EncodeMapLen
	if l.asArray {
		header = e.lib.EncodeArrayLen
	}
	if err := header(len(fields)); err != nil {
		return err
	}
	for _, f := range fields {
		var err error
		if !l.asArray {
			err = e.lib.EncodeString(f.name)
		}
		if value, nilEmbedded := v.FieldByIndexErr(f.index); nilEmbedded != nil {
			err = cmp.Or(err, e.lib.EncodeNil())
		} else if err == nil {
			err = e.value(value, f.info, depth)
		}
		if err != nil {
			return f.wrap(info, err)
		}
	}
	return nil
}

// addressable returns v, or a copy of it that has an address. The library needs
// one to call a method that has a pointer receiver.
func addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	c := reflect.New(v.Type()).Elem()
	c.Set(v)
	return c
}
