package chunkstories

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/voxeldb/voxeldb/components"
)

// A value is a JSON value whose objects keep their order. The zero value is null.
type value struct {
	kind    kind
	truth   bool
	integer int64
	real    float64
	text    string
	items   []value  // of an array or an object
	keys    []string // of an object, one for each item
}

type kind uint8

const (
	nullKind kind = iota
	boolKind
	integerKind
	realKind
	textKind
	arrayKind
	objectKind
)

func textValue(s string) value  { return value{kind: textKind, text: s} }
func realValue(f float64) value { return value{kind: realKind, real: f} }

func (v *value) number() (f float64, ok bool) {
	if v.kind == integerKind {
		return float64(v.integer), true
	}
	return v.real, v.kind == realKind
}

// get returns the last member of that name, which may be changed in place. If there is
// none, it returns a new null that is not part of v.
func (v *value) get(key string) *value {
	for i, k := range slices.Backward(v.keys) {
		if k == key {
			return &v.items[i]
		}
	}
	return new(value)
}

func (v *value) set(key string, member value) {
	if slices.Contains(v.keys, key) {
		*v.get(key) = member
		return
	}
	v.keys, v.items = append(v.keys, key), append(v.items, member)
}

// rename gives a member another name, unless that one is taken.
func (v *value) rename(from, to string) {
	if i := slices.Index(v.keys, from); i >= 0 && !slices.Contains(v.keys, to) {
		v.keys[i] = to
	}
}

// pack returns v as msgpack, within the limits of a component.
func (v *value) pack() (components.Raw, error) {
	var b bytes.Buffer
	if err := v.encode(msgpack.NewEncoder(&b)); err != nil {
		return nil, err
	}
	raw := components.Raw(b.Bytes())
	return raw, raw.Validate()
}

func (v *value) encode(e *msgpack.Encoder) (err error) {
	switch v.kind {
	case nullKind:
		return e.EncodeNil()
	case boolKind:
		return e.EncodeBool(v.truth)
	case integerKind:
		return e.EncodeInt(v.integer)
	case realKind:
		return e.EncodeFloat64(v.real)
	case textKind:
		return e.EncodeString(v.text)
	case arrayKind:
		err = e.EncodeArrayLen(len(v.items))
	case objectKind:
		err = e.EncodeMapLen(len(v.items))
	}
	for i := 0; i < len(v.items) && err == nil; i++ {
		if v.kind == objectKind {
			err = e.EncodeString(v.keys[i])
		}
		if err == nil {
			err = v.items[i].encode(e)
		}
	}
	return err
}

var errNotJSON = errors.New("it holds binary data or something else that JSON cannot")

// unpack is the reverse of pack, for a valid Raw. It returns errNotJSON for a
// value that would come back from JSON as another.
func unpack(raw components.Raw) (value, error) {
	return decodeValue(msgpack.NewDecoder(bytes.NewReader(raw)))
}

func decodeValue(d *msgpack.Decoder) (v value, err error) {
	code, err := d.PeekCode()
	switch {
	case err != nil:
	case code == msgpcode.Nil:
		err = d.DecodeNil()
	case code == msgpcode.False || code == msgpcode.True:
		v.kind = boolKind
		v.truth, err = d.DecodeBool()
	case msgpcode.IsFixedNum(code) || msgpcode.Uint8 <= code && code <= msgpcode.Int64:
		v.kind = integerKind
		if v.integer, err = d.DecodeInt64(); code == msgpcode.Uint64 && uint64(v.integer) > math.MaxInt64 {
			err = errNotJSON
		}
	case code == msgpcode.Float || code == msgpcode.Double:
		v.kind = realKind
		v.real, err = d.DecodeFloat64()
	case msgpcode.IsString(code):
		v.kind = textKind
		if v.text, err = d.DecodeString(); !utf8.ValidString(v.text) {
			err = errNotJSON
		}
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		return decodeItems(d, arrayKind, d.DecodeArrayLen)
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		return decodeItems(d, objectKind, d.DecodeMapLen)
	default:
		err = errNotJSON
	}
	return v, err
}

func decodeItems(d *msgpack.Decoder, k kind, length func() (int, error)) (value, error) {
	v := value{kind: k}
	n, err := length()
	if err != nil {
		return v, err
	}
	for range n {
		if k == objectKind {
			key, err := decodeValue(d)
			if err != nil {
				return v, err
			}
			if key.kind != textKind {
				return v, errNotJSON
			}
			v.keys = append(v.keys, key.text)
		}
		item, err := decodeValue(d)
		if err != nil {
			return v, err
		}
		v.items = append(v.items, item)
	}
	return v, nil
}
