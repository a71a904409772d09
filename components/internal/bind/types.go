// Package bind converts between Go values and msgpack.
//
// Encoding has three steps. A guard descends through the parts of a value that
// vmihailenco/msgpack cannot be given safely (see [typeInfo.plain]), checking
// for cycles and depth. The library encodes everything below them, into a
// buffer of bounded size. Last, the Go maps in the output are sorted.
//
// Decoding uses the library only for extensions and for types that decode
// themselves. Its Decoder reads 300 into an int8 as 44, refuses 0.1 for a
// float32, and picks the type of an any by the stored width. It has no option
// for these, and correcting them takes the same walk as decoding does.
package bind

import (
	"bytes"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/voxeldb/voxeldb/components/internal/syntax"
	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// maxPointers limits a chain of pointers and interfaces. Such a chain writes no
// bytes and adds no depth, so the other limits would not stop a cyclic one.
const maxPointers = 32

var errPointerChain = fmt.Errorf("%w: value is cyclic or behind over %d pointers", errs.ErrTooLarge, maxPointers)

// The interfaces by which a type encodes or decodes itself, in the library's order of preference.
var (
	marshalers = []reflect.Type{
		reflect.TypeFor[msgpack.CustomEncoder](), reflect.TypeFor[msgpack.Marshaler](),
		reflect.TypeFor[encoding.BinaryMarshaler](), reflect.TypeFor[encoding.TextMarshaler](),
	}
	unmarshalers = []reflect.Type{
		reflect.TypeFor[msgpack.CustomDecoder](), reflect.TypeFor[msgpack.Unmarshaler](),
		reflect.TypeFor[encoding.BinaryUnmarshaler](), reflect.TypeFor[encoding.TextUnmarshaler](),
	}
	timeType, errorType = reflect.TypeFor[time.Time](), reflect.TypeFor[error]()
)

// implements reports whether *t implements one of the interfaces.
func implements(t reflect.Type, interfaces []reflect.Type) bool {
	return slices.ContainsFunc(interfaces, reflect.PointerTo(t).Implements)
}

// A Codec encodes and decodes Go values. It is safe for concurrent use.
type Codec struct {
	raw   reflect.Type
	types sync.Map // reflect.Type to *typeInfo
}

// New returns a Codec for which R, like msgpack.RawMessage, holds an encoded value.
func New[R ~[]byte]() *Codec { return &Codec{raw: reflect.TypeFor[R]()} }

// A typeInfo caches what encoding and decoding need to know about a Go type.
type typeInfo struct {
	typ       reflect.Type
	kind      reflect.Kind
	key, elem *typeInfo // the parts of a map, slice, array or pointer
	layout    *layout   // the fields of a struct

	isRaw, isBytes, isTime bool
	marshals, unmarshals   bool // it has its own encoding or decoding method
	hasIsZero              bool

	// plain is true if the library can encode any value of the type in one call.
	// It is false if the type contains one of these:
	//   - an interface, or the type itself, since either can form a cycle
	//   - a map, whose position must be recorded for sorting
	//   - a type that encodes itself, whose output must be validated
	//   - a struct that the library would store wrongly; see [layout.plain]
	plain bool
	depth int // the most levels of arrays and maps in a value of a plain type
}

func (c *Codec) infoOf(t reflect.Type) *typeInfo {
	if info, ok := c.types.Load(t); ok {
		return info.(*typeInfo)
	}
	info := c.describe(t, map[reflect.Type]*typeInfo{})
	c.types.Store(t, info)
	return info
}

// describe builds the typeInfo of t and of all that it contains. The types in
// seen are not described again, which ends the recursion of a recursive type.
func (c *Codec) describe(t reflect.Type, seen map[reflect.Type]*typeInfo) *typeInfo {
	if info := seen[t]; info != nil {
		return info
	}
	info := &typeInfo{
		typ: t, kind: t.Kind(), isTime: t == timeType,
		isRaw:      t == c.raw || t == reflect.TypeFor[msgpack.RawMessage](),
		marshals:   implements(t, marshalers),
		unmarshals: implements(t, unmarshalers),
		hasIsZero:  t.Implements(reflect.TypeFor[zeroer]()),
	}
	seen[t] = info
	plain := info.kind != reflect.Interface
	switch info.kind {
	case reflect.Map:
		info.key, info.elem, plain = c.describe(t.Key(), seen), c.describe(t.Elem(), seen), false
	case reflect.Slice, reflect.Array, reflect.Pointer:
		info.elem = c.describe(t.Elem(), seen)
		info.isBytes = info.kind != reflect.Pointer && info.elem.kind == reflect.Uint8
		plain, info.depth = info.elem.plain, info.elem.depth+1
	case reflect.Struct:
		info.layout = newLayout(t)
		plain = info.layout.plain && info.layout.err == nil
		for _, f := range info.layout.byName {
			f.info = c.describe(t.FieldByIndex(f.index).Type, seen)
			plain, info.depth = plain && f.info.plain, max(info.depth, f.info.depth)
		}
		info.depth++
	}
	if info.isTime {
		info.plain, info.marshals, info.unmarshals = true, false, false
	} else {
		info.plain = plain && !info.isRaw && !info.marshals && c.libraryEncodesByKind(info)
	}
	return info
}

// libraryEncodesByKind reports whether the library encodes a sample of the type
// as its kind implies. It does not if a function was given to msgpack.Register
// for the type. Such a function must not be used, because Decode could not tell
// its output from a value that was stored without it.
func (c *Codec) libraryEncodesByKind(info *typeInfo) bool {
	defer catch(new(error)) // the function may panic on the sample
	sample := reflect.New(info.typ).Elem()
	switch {
	case info.kind == reflect.Pointer:
		sample.Set(reflect.New(info.elem.typ))
	case info.kind == reflect.Slice:
		sample.Set(reflect.MakeSlice(info.typ, 1, 1))
	case info.kind == reflect.String:
		sample.SetString("Sample")
	case sample.CanInt() || sample.CanUint() || sample.CanFloat():
		sample.Set(reflect.ValueOf(3).Convert(info.typ))
	}
	byKind, err := c.encode(sample, info)
	var out syntax.Buffer
	return err == nil && newLibraryEncoder(&out).Encode(sample.Interface()) == nil && bytes.Equal(out.Bytes, byKind)
}

// catch, when deferred, turns a panic into *err.
func catch(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("panic: %v", r)
	}
}
