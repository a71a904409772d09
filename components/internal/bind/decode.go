package bind

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/voxeldb/voxeldb/components/internal/syntax"
)

// maxReserve limits how many elements are allocated before they are read, since
// one byte of input can stand for an element of any size.
const maxReserve = 1024

// A decoder reads a value that has been validated, so its recursion is bounded.
type decoder struct {
	codec *Codec
	rest  []byte
}

// Decode validates b and stores it in v, which must be settable.
func (c *Codec) Decode(b []byte, v reflect.Value) (err error) {
	if err := syntax.Validate(b); err != nil {
		return err
	}
	defer catch(&err)
	d := decoder{codec: c, rest: b}
	return d.value(v, c.infoOf(v.Type()))
}

func (d *decoder) next() (t syntax.Token) {
	t, d.rest = syntax.Next(d.rest)
	return t
}

// skip consumes a whole value and returns its bytes.
func (d *decoder) skip() (value []byte) {
	value, d.rest = syntax.Split(d.rest)
	return value
}

// value replaces v with the next value.
func (d *decoder) value(v reflect.Value, info *typeInfo) error {
	if v.CanSet() { // an embedded struct of unexported type cannot be set as a whole
		v.SetZero()
	}
	t, rest := syntax.Next(d.rest)
	if t.Kind == syntax.Nil && !info.isRaw {
		d.rest = rest
		return nil
	}
	for n := 0; info.kind == reflect.Pointer; n++ {
		if n == maxPointers {
			return errPointerChain
		}
		v.Set(reflect.New(info.elem.typ))
		v, info = v.Elem(), info.elem
	}
	switch {
	case info.isRaw:
		v.SetBytes(bytes.Clone(d.skip()))
		return nil
	case info.unmarshals:
		// The library sees this value only, so a method that reads too much or too little cannot affect the rest.
		if err := msgpack.NewDecoder(bytes.NewReader(d.skip())).DecodeValue(v); err != nil {
			return fmt.Errorf("%v: %w", info.typ, err)
		}
		return nil
	case info.kind == reflect.Interface && (info.typ != errorType || !isText(t)):
		value := reflect.ValueOf(d.dynamic())
		if info.typ.NumMethod() > 0 && (t.Kind != syntax.Ext || value.Type() == d.codec.raw || !value.Type().Implements(info.typ)) {
			return fmt.Errorf("%w: the concrete type of an interface value is not stored; read into a concrete type or any, "+
				"or register the type with msgpack.RegisterExt before writing it", mismatch(v, t))
		}
		v.Set(value)
		return nil
	}
	d.rest = rest
	err := d.token(v, info, t)
	if err != nil && info.marshals {
		i := slices.IndexFunc(marshalers, reflect.PointerTo(info.typ).Implements)
		return fmt.Errorf("%w: %v has %s but no %s; add that method, or read into a string, a []byte or any",
			err, info.typ, marshalers[i].Method(0).Name, unmarshalers[i].Method(0).Name)
	}
	return err
}

// token stores in v the scalar t, or the array or map whose header is t.
func (d *decoder) token(v reflect.Value, info *typeInfo, t syntax.Token) error {
	switch {
	case info.isTime:
		return setTime(v, t)
	case info.typ == errorType && isText(t):
		v.Set(reflect.ValueOf(errors.New(string(t.Data))))
	case info.isBytes && isText(t):
		return setBytes(v, t.Data)
	case info.kind == reflect.String && isText(t):
		v.SetString(string(t.Data))
	case info.kind == reflect.Bool && t.Kind == syntax.Bool:
		v.SetBool(t.Bits != 0)
	case info.kind == reflect.Struct && (t.Kind == syntax.Map || t.Kind == syntax.Array):
		return d.fields(v, info, t)
	case (info.kind == reflect.Slice || info.kind == reflect.Array) && t.Kind == syntax.Array:
		return d.elements(v, info, int(t.Bits))
	case info.kind == reflect.Map && t.Kind == syntax.Map:
		return d.pairs(v, info, int(t.Bits))
	default:
		return setNumber(v, t)
	}
	return nil
}

func (d *decoder) elements(v reflect.Value, info *typeInfo, n int) error {
	if info.kind == reflect.Slice {
		v.Set(reflect.MakeSlice(info.typ, 0, min(n, maxReserve)))
	} else if n > v.Len() {
		return fmt.Errorf("%d elements do not fit in %v", n, info.typ)
	}
	for i := range n {
		if info.kind == reflect.Slice {
			if i == v.Cap() {
				v.Grow(min(i, n-i))
			}
			v.SetLen(i + 1)
		}
		if err := d.value(v.Index(i), info.elem); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) pairs(v reflect.Value, info *typeInfo, n int) error {
	v.Set(reflect.MakeMapWithSize(info.typ, min(n, maxReserve)))
	key, value := reflect.New(info.key.typ).Elem(), reflect.New(info.elem.typ).Elem()
	for range n {
		if err := d.value(key, info.key); err != nil {
			return err
		}
		if info.key.kind == reflect.Interface && !key.IsNil() && !key.Comparable() {
			return fmt.Errorf("a %v cannot be a key of %v", key.Elem().Type(), info.typ)
		}
		if err := d.value(value, info.elem); err != nil {
			return err
		}
		v.SetMapIndex(key, value)
	}
	return nil
}

// fields reads a struct from the map or array whose header is t.
func (d *decoder) fields(v reflect.Value, info *typeInfo, t syntax.Token) error {
	l := info.layout
	if l.err != nil {
		return l.err
	}
	if t.Kind == syntax.Array && t.Bits != 0 && int(t.Bits) != len(l.fields) {
		return fmt.Errorf("an array of %d does not match the %d fields of %v", t.Bits, len(l.fields), info.typ)
	}
	for i := range t.Bits {
		var f *field
		if t.Kind == syntax.Array {
			f = l.fields[i]
		} else if key := d.next(); isText(key) {
			f = l.byName[string(key.Data)]
		} else {
			return fmt.Errorf("%v cannot name a field of %v", key.Kind, info.typ)
		}
		if f == nil {
			d.skip()
		} else if err := d.field(v, f); err != nil {
			return f.wrap(info, err)
		}
	}
	return nil
}

// field reads f of the struct v, and allocates the embedded structs that lead to it.
func (d *decoder) field(v reflect.Value, f *field) error {
	for _, i := range f.index {
		if v.Kind() == reflect.Pointer && v.IsNil() {
			if !v.CanSet() {
				return fmt.Errorf("cannot allocate the unexported embedded %v; embed it by value", v.Type())
			}
			v.Set(reflect.New(v.Type().Elem()))
		}
		v = reflect.Indirect(v).Field(i)
	}
	return d.value(v, f.info)
}

func isText(t syntax.Token) bool { return t.Kind == syntax.String || t.Kind == syntax.Binary }

func setBytes(v reflect.Value, b []byte) error {
	switch {
	case v.Kind() == reflect.Slice:
		v.SetBytes(bytes.Clone(b))
	case len(b) > v.Len():
		return fmt.Errorf("%d bytes do not fit in %v", len(b), v.Type())
	default:
		copy(v.Bytes(), b)
	}
	return nil
}

func setTime(v reflect.Value, t syntax.Token) error {
	when, ok := t.Time()
	if t.Kind == syntax.String {
		parsed, err := time.Parse(time.RFC3339Nano, string(t.Data))
		when, ok = parsed.UTC(), err == nil
	}
	if !ok {
		return mismatch(v, t)
	}
	*v.Addr().Interface().(*time.Time) = when
	return nil
}

func mismatch(v reflect.Value, t syntax.Token) error {
	return fmt.Errorf("cannot read %v as %v", t.Kind, v.Type())
}
