package components

import (
	"fmt"
	"reflect"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/voxeldb/voxeldb/components/internal/bind"
	"github.com/voxeldb/voxeldb/components/internal/syntax"
	"github.com/voxeldb/voxeldb/internal/base/arg"
)

// Raw is exactly one msgpack value.
//
// [Marshal] and [Raw.Decode] copy a Raw or a msgpack.RawMessage byte for byte,
// alone or inside another value. Inside another value, a nil Raw is written as
// msgpack's nil, and so is read back as Raw{0xc0}.
type Raw []byte

var codec = bind.New[Raw]()

// Register Raw with the library, which would otherwise treat it as binary data
// when a type's own EncodeMsgpack or DecodeMsgpack passes it one.
func init() {
	msgpack.Register(Raw(nil),
		func(enc *msgpack.Encoder, v reflect.Value) error {
			if v.IsNil() {
				return enc.EncodeNil()
			}
			if err := syntax.Validate(v.Bytes()); err != nil {
				return err
			}
			return msgpack.RawMessage(v.Bytes()).EncodeMsgpack(enc)
		},
		func(dec *msgpack.Decoder, v reflect.Value) error {
			b, err := dec.DecodeRaw()
			v.SetBytes(b)
			return err
		})
}

// Marshal encodes v into new memory. Integers take their shortest form and the
// keys of Go maps are sorted, so equal values give equal bytes.
//
// It refuses values whose data would be lost: channels, functions, complex
// numbers, a struct that has fields but none to store, and map keys that encode
// alike. A cyclic value is too large. It accepts some values that can be read
// only into a different type; the package documentation lists them.
func Marshal(v any) (Raw, error) {
	if r, ok := v.(Raw); ok && r == nil {
		return nil, fmt.Errorf("encode %T: %w", v, syntax.ErrIncomplete)
	}
	b, err := codec.Encode(v)
	if err != nil {
		return nil, fmt.Errorf("encode %T: %w", v, err)
	}
	return b, nil
}

// Decode validates r and replaces *dst with its value, sharing no memory with
// r. After an error *dst is zero.
//
// Map keys that match no struct field are skipped, and nil gives a zero value.
// A number that its destination cannot hold is an error: 300 for an int8, or
// 1.5 for an int. Only a float destination rounds.
//
// A destination of type any, at any depth, receives:
//
//	nil, bool, string, []byte, float64, time.Time, []any
//	int64           for an integer, or uint64 above math.MaxInt64
//	map[string]any  for a map whose keys are all strings
//	map[any]any     for one with nil, bool, number or time keys too
//	its own type    for an extension given to msgpack.RegisterExt
//	Raw             for any other map or extension, or one that its type rejects
//
// To get other types back, such as int8 and []int32, write and read an [Exact].
func (r Raw) Decode(dst any) error {
	if err := arg.Reset(dst); err != nil {
		return err
	}
	v := reflect.ValueOf(dst).Elem()
	if err := codec.Decode(r, v); err != nil {
		v.SetZero()
		return fmt.Errorf("decode into %T: %w", dst, err)
	}
	return nil
}

// Validate checks that r is exactly one well-formed value within the limits.
// It does not look inside strings or extensions.
func (r Raw) Validate() error { return syntax.Validate(r) }

// Canonical returns a copy of r in the form that all equal values share, for
// comparing and hashing.
//
// Integers, lengths and times take their shortest form, and so does a float
// that 32 bits hold exactly. All NaNs become one. A map has its string keys in
// byte order, then its other keys in the order of their encodings; of a
// repeated key it keeps the last, as Decode does. These stay different: 1 and
// 1.0, 0.0 and -0.0, a string and the same bytes as binary data.
func (r Raw) Canonical() (Raw, error) {
	if err := r.Validate(); err != nil {
		return nil, err
	}
	return syntax.Canonical(r)
}
