package bind

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/voxeldb/voxeldb/components/internal/pack"
)

// The interfaces by which a type converts itself.
var (
	encodeHooks = []reflect.Type{
		reflect.TypeFor[msgpack.CustomEncoder](),
		reflect.TypeFor[msgpack.Marshaler](),
		reflect.TypeFor[encoding.BinaryMarshaler](),
		reflect.TypeFor[encoding.TextMarshaler](),
	}
	decodeHooks = []reflect.Type{
		reflect.TypeFor[msgpack.CustomDecoder](),
		reflect.TypeFor[msgpack.Unmarshaler](),
		reflect.TypeFor[encoding.BinaryUnmarshaler](),
		reflect.TypeFor[encoding.TextUnmarshaler](),
	}
)

// hasHook is false for pointers and interfaces: what they lead to decides.
func hasHook(t reflect.Type, hooks []reflect.Type) bool {
	return slices.ContainsFunc(hooks, reflect.PointerTo(t).Implements)
}

func (e *encoder) hook(v reflect.Value, depth int) error {
	w := &hookWriter{e: e, start: len(e.buf), scanner: pack.Scanner{Outer: depth}, err: pack.ErrIncomplete}
	enc := msgpack.NewEncoder(w)
	enc.UseCompactInts(true)
	enc.SetSortMapKeys(true)
	err := enc.EncodeValue(addressable(v))
	if err == nil {
		err = w.err
	}
	if err != nil {
		return fmt.Errorf("%v: %w", v.Type(), err)
	}
	return nil
}

// A hookWriter validates a hook's output as it comes, which stops the library
// from recursing without end through a cycle that the hook hands it.
type hookWriter struct {
	e       *encoder
	start   int // of the output in e.buf
	scanner pack.Scanner
	err     error // the verdict on the output so far
}

func (w *hookWriter) Write(b []byte) (int, error) {
	if !w.failed() {
		if w.err = w.e.room(len(b)); w.err == nil {
			w.e.buf = append(w.e.buf, b...)
			w.err = w.scanner.Scan(w.e.buf[w.start:])
		}
	}
	if w.failed() {
		return 0, w.err
	}
	return len(b), nil
}

func (w *hookWriter) failed() bool { return w.err != nil && !errors.Is(w.err, pack.ErrIncomplete) }

// decodeHook shows v's hook its own value only, so it cannot misalign the rest.
func decodeHook(v reflect.Value, value []byte) error {
	if err := msgpack.NewDecoder(bytes.NewReader(value)).DecodeValue(v); err != nil {
		return fmt.Errorf("%v: %w", v.Type(), err)
	}
	return nil
}

// catch, when deferred, turns a panic into *err.
func catch(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("panic: %v", r)
	}
}
