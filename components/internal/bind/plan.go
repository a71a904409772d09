// Package bind converts between Go values and msgpack.
//
// It follows the struct tags and the encoding of vmihailenco/msgpack, and hands
// that library the types that encode themselves. It walks all other values
// itself, because the library's walk cannot be bounded or checked from outside:
// a pointer cycle overflows the stack before a byte is written, and a narrowed
// integer leaves no trace.
package bind

import (
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// maxHops bounds a chain of pointers and interfaces, which takes no bytes and no depth.
const maxHops = 32

var errPointerChain = fmt.Errorf("%w: value is cyclic or behind over %d pointers", errs.ErrTooLarge, maxHops)

// A Codec encodes and decodes Go values. It is safe for concurrent use.
type Codec struct {
	raw   reflect.Type
	plans sync.Map // reflect.Type to *plan
}

// New returns a Codec for which R, like msgpack.RawMessage, holds an encoded value.
func New[R ~[]byte]() *Codec { return &Codec{raw: reflect.TypeFor[R]()} }

// A form is a way to convert a type.
type form uint8

const (
	byKind  form = iota // as its reflect.Kind suggests
	asBytes             // a slice or array of bytes
	asRaw               // already encoded
	asTime
	asError // its message
	byHook  // its own methods
)

// A plan is what reflection says about a type, worked out once.
type plan struct {
	typ            reflect.Type
	kind           reflect.Kind
	encode, decode form
	hasIsZero      bool
	key, elem      *plan   // of a map, slice, array or pointer
	layout         *layout // of a struct
}

func (c *Codec) planOf(t reflect.Type) *plan {
	if p, ok := c.plans.Load(t); ok {
		return p.(*plan)
	}
	p := c.newPlan(t, map[reflect.Type]*plan{})
	c.plans.Store(t, p)
	return p
}

// newPlan plans t and all that it contains. Recursive types end at begun.
func (c *Codec) newPlan(t reflect.Type, begun map[reflect.Type]*plan) *plan {
	if p := begun[t]; p != nil {
		return p
	}
	p := &plan{
		typ:       t,
		kind:      t.Kind(),
		encode:    c.formOf(t, encodeHooks),
		decode:    c.formOf(t, decodeHooks),
		hasIsZero: t.Implements(reflect.TypeFor[zeroer]()),
	}
	begun[t] = p
	switch p.kind {
	case reflect.Map:
		p.key, p.elem = c.newPlan(t.Key(), begun), c.newPlan(t.Elem(), begun)
	case reflect.Slice, reflect.Array, reflect.Pointer:
		p.elem = c.newPlan(t.Elem(), begun)
	case reflect.Struct:
		p.layout = newLayout(t, nil)
		for _, f := range p.layout.byName { // all of them, unless the layout has an error
			f.plan = c.newPlan(t.FieldByIndex(f.index).Type, begun)
		}
	}
	return p
}

func (c *Codec) formOf(t reflect.Type, hooks []reflect.Type) form {
	switch {
	case t == c.raw || t == reflect.TypeFor[msgpack.RawMessage]():
		return asRaw
	case t == reflect.TypeFor[time.Time]():
		return asTime
	case t == reflect.TypeFor[error]():
		return asError
	case hasHook(t, hooks):
		return byHook
	case (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && t.Elem().Kind() == reflect.Uint8:
		return asBytes
	}
	return byKind
}

// addressable returns v, or a copy of it that has an address.
func addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	c := reflect.New(v.Type()).Elem()
	c.Set(v)
	return c
}
