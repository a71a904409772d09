package bind

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"runtime"

	"github.com/voxeldb/voxeldb/components/internal/syntax"
)

// custom writes a value that encodes itself. It gets an Encoder of its own,
// since it may change the Encoder's settings.
func (e *encoder) custom(v reflect.Value, depth int) error {
	w := &customWriter{out: &e.out, start: len(e.out.Bytes), scanner: syntax.Scanner{Outer: depth}, err: syntax.ErrIncomplete}
	if err := newLibraryEncoder(w).EncodeValue(v); err != nil || w.err != nil {
		return fmt.Errorf("%v: %w", v.Type(), cmp.Or(err, w.err))
	}
	// An interned string is found by its position among the strings, which sorting would change.
	if len(w.maps) > 0 && !hasInternedString(e.out.Bytes[w.start:]) {
		e.maps = append(e.maps, w.maps...)
	}
	return nil
}

// A customWriter validates the output of a type's own encoding method as it is
// written, which stops the library if the method passes it a cyclic value.
type customWriter struct {
	out     *syntax.Buffer
	start   int // the offset in out of the method's output
	scanner syntax.Scanner
	err     error // the result of validating the output so far
	maps    []int // the offsets in out of the Go maps that need sorting
}

func (w *customWriter) Write(b []byte) (int, error) {
	if !w.failed() {
		if t, _ := syntax.Next(b); t.Kind == syntax.Map && t.Bits > 1 && writingGoMap() {
			w.maps = append(w.maps, len(w.out.Bytes))
		}
		if _, w.err = w.out.Write(b); w.err == nil {
			w.err = w.scanner.Scan(w.out.Bytes[w.start:])
		}
	}
	if w.failed() {
		return 0, w.err
	}
	return len(b), nil
}

func (w *customWriter) failed() bool { return w.err != nil && !errors.Is(w.err, syntax.ErrIncomplete) }

// writingGoMap reports whether the map header that is being written belongs to
// a Go map, which the library writes in random order. Structs and maps written
// pair by pair must keep their order, since a DecodeMsgpack method may rely on
// it. The bytes are the same in each case, so only the call stack can tell.
func writingGoMap() bool {
	const library = "github.com/vmihailenco/msgpack/v5."
	var pcs [6]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs[:])])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); frame.Function == library+"(*Encoder).EncodeMapLen" {
			caller, _ := frames.Next()
			return caller.Function == library+"encodeMapValue" || caller.Function == library+"(*Encoder).EncodeMap"
		}
	}
	return false
}

func hasInternedString(b []byte) bool {
	for len(b) > 0 {
		var t syntax.Token
		if t, b = syntax.Next(b); t.Kind == syntax.Ext && t.Bits == syntax.InternExt {
			return true
		}
	}
	return false
}
