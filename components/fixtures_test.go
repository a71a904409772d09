package components_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/errs"
)

type Item struct {
	Name  string `msgpack:"name"`
	Count int8   `msgpack:"count"`
}

type Chest struct {
	Items []Item `msgpack:"items"`
	Owner string `msgpack:"owner,omitempty,alias:player"`
	Open  bool   `msgpack:"-"`
}

// delegating converts itself by handing V to the library.
type delegating[T any] struct{ V T }

func (d *delegating[T]) EncodeMsgpack(enc *msgpack.Encoder) error { return enc.Encode(d.V) }
func (d *delegating[T]) DecodeMsgpack(dec *msgpack.Decoder) error { return dec.Decode(&d.V) }

type panicking struct{}

func (panicking) MarshalMsgpack() ([]byte, error) { panic("boom") }
func (*panicking) UnmarshalMsgpack([]byte) error  { panic("boom") }

// raw parses hexadecimal bytes, ignoring spaces.
func raw(text string) components.Raw {
	b, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return b
}

// nested returns 1 inside that many arrays.
func nested(depth int) components.Raw { return append(bytes.Repeat([]byte{0x91}, depth), 1) }

func marshal(t testing.TB, v any) components.Raw {
	t.Helper()
	r, err := components.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func decode[T any](t testing.TB, r components.Raw) (v T) {
	t.Helper()
	if err := r.Decode(&v); err != nil {
		t.Fatal(err)
	}
	return v
}

func equal[T any](t testing.TB, got, want T, opts ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, opts...); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one containing %q", err, text)
	}
}

func wantTooLarge(t testing.TB, err error) {
	t.Helper()
	if !errors.Is(err, errs.ErrTooLarge) {
		t.Errorf("got error %v, want ErrTooLarge", err)
	}
}
