// Package bind converts between Go values and msgpack.
//
// Encoding has three steps. A [guard] reads the value, vmihailenco/msgpack
// encodes it, and the output is validated and its Go maps are sorted. The library
// is given the value itself, unless a part of it needs a [shim].
//
// Decoding uses the library only for extensions and for types that decode
// themselves. Its Decoder reads 300 into an int8 as 44, refuses 0.1 for a
// float32, and picks the type of an any by the stored width. It has no option
// for these, and correcting them takes the same walk as decoding does.
package bind

import (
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

// sortedMaps are the maps that the library sorts.
var sortedMaps = []reflect.Type{
	reflect.TypeFor[map[string]any](), reflect.TypeFor[map[string]string](), reflect.TypeFor[map[string]bool](),
}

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
	err                    error // why it cannot be stored by its kind

	// levels is the most levels of arrays and maps in a value of the type. It is
	// unbounded if the guard must look at the value and not only at its type.
	levels int

	// needsShim is true if the type is, or contains, one of these:
	//   - a map that the library does not sort, whose position must be recorded
	//   - a struct that the library would store wrongly; see [layout.needsShim]
	//   - a CustomEncoder, which could change the settings of a shared Encoder
	//   - a type whose encoding method has a pointer receiver, or an array of a
	//     named byte type, which the library refuses in a map or an interface
	//   - an interface with an encoding method, which may not be the one that Decode expects
	//   - a named pointer type, which overflows the library's stack if it points to itself
	//   - a type given to msgpack.Register, whose output Decode could not tell
	//     from a value that was stored without the registered function
	needsShim bool
}

const unbounded = syntax.MaxDepth + 1

// fitsAt reports whether every value of the type can be stored inside depth arrays and maps.
func (info *typeInfo) fitsAt(depth int) bool { return depth+info.levels <= syntax.MaxDepth }

// isReference reports whether a value is stored as what it refers to. An error is stored as its message.
func (info *typeInfo) isReference() bool {
	return info.kind == reflect.Pointer || info.kind == reflect.Interface && info.typ != errorType
}

// isNil reports whether v is stored as nil.
func (info *typeInfo) isNil(v reflect.Value) bool {
	return (info.isReference() || info.kind == reflect.Slice || info.kind == reflect.Map) && v.IsNil()
}

// follow returns what the pointer or interface v refers to.
func (c *Codec) follow(v reflect.Value, info *typeInfo) (reflect.Value, *typeInfo) {
	if info.kind == reflect.Pointer {
		return v.Elem(), info.elem
	}
	return v.Elem(), c.infoOf(v.Elem().Type())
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
		typ: t, kind: t.Kind(), isTime: t == timeType, levels: unbounded,
		isRaw:      t == c.raw || t == reflect.TypeFor[msgpack.RawMessage](),
		marshals:   implements(t, marshalers),
		unmarshals: implements(t, unmarshalers),
		hasIsZero:  t.Implements(reflect.TypeFor[zeroer]()),
	}
	seen[t] = info
	levels, needsShim := 0, false
	part := func(t reflect.Type) *typeInfo {
		p := c.describe(t, seen)
		levels, needsShim = max(levels, p.levels+1), needsShim || p.needsShim
		return p
	}
	switch info.kind {
	case reflect.Chan, reflect.Func, reflect.Complex64, reflect.Complex128, reflect.Uintptr, reflect.UnsafePointer:
		info.err = fmt.Errorf("a %v cannot be stored", t)
	case reflect.Interface:
		if t != errorType {
			levels, needsShim = unbounded, slices.ContainsFunc(marshalers, t.Implements)
		}
	case reflect.Pointer:
		info.elem = part(t.Elem())
		needsShim = needsShim || t.Name() != ""
	case reflect.Map:
		info.key, info.elem = part(t.Key()), part(t.Elem())
		needsShim = needsShim || !slices.ContainsFunc(sortedMaps, t.ConvertibleTo)
	case reflect.Slice, reflect.Array:
		if info.elem = part(t.Elem()); info.elem.kind == reflect.Uint8 {
			info.isBytes, levels, needsShim = true, 0, t.Elem() != reflect.TypeFor[byte]()
		}
	case reflect.Struct:
		info.layout = newLayout(t)
		info.err, levels, needsShim = info.layout.err, 1, info.layout.needsShim
		for _, f := range info.layout.byName {
			f.info = part(t.FieldByIndex(f.index).Type)
			// The library omits an interface that holds a zero, and a struct whose data is unexported.
			needsShim = needsShim || f.omitEmpty && (f.info.kind == reflect.Interface || f.info.kind == reflect.Struct && !f.info.hasIsZero)
		}
	}
	switch {
	case info.isTime:
		info.levels, info.err, info.marshals, info.unmarshals = 0, nil, false, false
	case info.marshals:
		method := marshalers[slices.IndexFunc(marshalers, reflect.PointerTo(t).Implements)]
		info.needsShim = method == reflect.TypeFor[msgpack.CustomEncoder]() || !t.Implements(method) || isRegistered(t)
	case info.err != nil: // the guard refuses it unless it is left out
		info.needsShim = true
	case !info.isRaw:
		info.levels, info.needsShim = min(levels, unbounded), needsShim || isRegistered(t)
	}
	return info
}

// catch, when deferred, turns a panic into *err.
func catch(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("panic: %v", r)
	}
}
