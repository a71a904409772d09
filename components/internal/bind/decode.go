package bind

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/voxeldb/voxeldb/components/internal/pack"
)

// maxReserve bounds the elements allocated ahead of reading them: one byte of
// input can claim an element of any size.
const maxReserve = 1024

// A decoder reads a valid value, whose depth bounds the recursion.
type decoder struct {
	codec *Codec
	rest  []byte
}

// Decode validates b and stores it in v, which must be settable.
func (c *Codec) Decode(b []byte, v reflect.Value) (err error) {
	if err := pack.Validate(b); err != nil {
		return err
	}
	defer catch(&err)
	d := decoder{codec: c, rest: b}
	return d.value(v, c.planOf(v.Type()))
}

func (d *decoder) next() (t pack.Token) {
	t, d.rest = pack.Next(d.rest)
	return t
}

// skip consumes a whole value and returns its bytes.
func (d *decoder) skip() (value []byte) {
	value, d.rest = pack.Split(d.rest)
	return value
}

// value replaces v with the next value.
func (d *decoder) value(v reflect.Value, p *plan) error {
	if v.CanSet() { // an embedded struct of unexported type is not, though its fields are
		v.SetZero()
	}
	t, rest := pack.Next(d.rest)
	if t.Kind == pack.Nil && p.decode != asRaw {
		d.rest = rest
		return nil
	}
	for hops := 0; p.kind == reflect.Pointer; hops++ {
		if hops == maxHops {
			return errPointerChain
		}
		v.Set(reflect.New(p.elem.typ))
		v, p = v.Elem(), p.elem
	}
	switch {
	case p.decode == asRaw:
		v.SetBytes(bytes.Clone(d.skip()))
		return nil
	case p.decode == byHook:
		return decodeHook(v, d.skip())
	case p.kind == reflect.Interface && p.typ.NumMethod() == 0:
		v.Set(reflect.ValueOf(d.dynamic()))
		return nil
	}
	d.rest = rest
	return d.token(v, p, t)
}

// token stores in v the value that t is or opens.
func (d *decoder) token(v reflect.Value, p *plan, t pack.Token) error {
	switch {
	case p.decode == asTime:
		return setTime(v, t)
	case p.decode == asError && isText(t):
		v.Set(reflect.ValueOf(errors.New(string(t.Data))))
	case p.decode == asBytes && isText(t):
		return setBytes(v, t.Data)
	case p.kind == reflect.String && isText(t):
		v.SetString(string(t.Data))
	case p.kind == reflect.Bool && t.Kind == pack.Bool:
		v.SetBool(t.Bits != 0)
	case p.kind == reflect.Struct && (t.Kind == pack.Map || t.Kind == pack.Array):
		return d.fields(v, p, t)
	case (p.kind == reflect.Slice || p.kind == reflect.Array) && t.Kind == pack.Array:
		return d.elements(v, p, int(t.Bits))
	case p.kind == reflect.Map && t.Kind == pack.Map:
		return d.pairs(v, p, int(t.Bits))
	default:
		return setNumber(v, t)
	}
	return nil
}

func (d *decoder) elements(v reflect.Value, p *plan, n int) error {
	if p.kind == reflect.Slice {
		v.Set(reflect.MakeSlice(p.typ, 0, min(n, maxReserve)))
	} else if n > v.Len() {
		return fmt.Errorf("%d elements do not fit in %v", n, p.typ)
	}
	for i := range n {
		if p.kind == reflect.Slice {
			if i == v.Cap() {
				v.Grow(min(i, n-i))
			}
			v.SetLen(i + 1)
		}
		if err := d.value(v.Index(i), p.elem); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) pairs(v reflect.Value, p *plan, n int) error {
	v.Set(reflect.MakeMapWithSize(p.typ, min(n, maxReserve)))
	key, value := reflect.New(p.key.typ).Elem(), reflect.New(p.elem.typ).Elem()
	for range n {
		if err := d.value(key, p.key); err != nil {
			return err
		}
		if p.key.kind == reflect.Interface && !key.IsNil() && !key.Comparable() {
			return fmt.Errorf("a %v cannot be a key of %v", key.Elem().Type(), p.typ)
		}
		if err := d.value(value, p.elem); err != nil {
			return err
		}
		v.SetMapIndex(key, value)
	}
	return nil
}

func isText(t pack.Token) bool { return t.Kind == pack.String || t.Kind == pack.Binary }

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

func setTime(v reflect.Value, t pack.Token) error {
	when, ok := t.Time()
	if t.Kind == pack.String {
		parsed, err := time.Parse(time.RFC3339Nano, string(t.Data))
		when, ok = parsed.UTC(), err == nil
	}
	if !ok {
		return mismatch(v, t)
	}
	*v.Addr().Interface().(*time.Time) = when
	return nil
}

func mismatch(v reflect.Value, t pack.Token) error {
	return fmt.Errorf("cannot read %v as %v", t.Kind, v.Type())
}
