package bind

import (
	"cmp"
	"reflect"

	"github.com/vmihailenco/msgpack/v5"
)

// A shim stands in for a value that has a part which the library would refuse,
// store wrongly or leave unsorted; see [typeInfo.needsShim]. It opens the
// containers that may lead to such a part, and gives all else to the library.
type shim struct {
	codec *Codec
	out   *output
	v     reflect.Value
	info  *typeInfo
}

// EncodeMsgpack implements msgpack.CustomEncoder.
func (s *shim) EncodeMsgpack(enc *msgpack.Encoder) error { return s.value(enc, s.v, s.info) }

func (s *shim) value(enc *msgpack.Encoder, v reflect.Value, info *typeInfo) error {
	switch {
	case info.isRaw && !info.marshals, !info.needsShim && info.fitsAt(0):
		return enc.EncodeValue(v)
	case info.isNil(v):
		return enc.EncodeNil()
	case info.isReference():
		v, info = s.codec.follow(v, info)
		return s.value(enc, v, info)
	case info.marshals:
		return s.out.custom(addressable(v))
	case info.isBytes:
		return enc.EncodeBytes(addressable(v).Bytes())
	case info.kind == reflect.Struct:
		return s.fields(enc, v, info)
	case info.kind == reflect.Map:
		s.out.maps = append(s.out.maps, len(s.out.Bytes))
		return cmp.Or(enc.EncodeMapLen(v.Len()), eachPair(v, info, func(v reflect.Value, info *typeInfo) error {
			return s.value(enc, v, info)
		}))
	case info.kind == reflect.Slice || info.kind == reflect.Array:
		err := enc.EncodeArrayLen(v.Len())
		for i := 0; i < v.Len() && err == nil; i++ {
			err = s.value(enc, v.Index(i), info.elem)
		}
		return err
	}
	return enc.Encode(scalar(v))
}

func (s *shim) fields(enc *msgpack.Encoder, v reflect.Value, info *typeInfo) (err error) {
	l, fields := info.layout, make([]*field, 0, 16)
	for _, f := range l.fields {
		if l.asArray || !f.omitted(v) {
			fields = append(fields, f)
		}
	}
	if l.asArray {
		err = enc.EncodeArrayLen(len(fields))
	} else {
		err = enc.EncodeMapLen(len(fields))
	}
	for _, f := range fields {
		if !l.asArray {
			err = cmp.Or(err, enc.EncodeString(f.name))
		}
		if value, nilEmbedded := v.FieldByIndexErr(f.index); nilEmbedded != nil {
			err = cmp.Or(err, enc.EncodeNil())
		} else if err := s.value(enc, value, f.info); err != nil {
			return f.wrap(info, err)
		}
	}
	return err
}

// scalar returns v as a predeclared type, so that no function registered for v's type applies.
func scalar(v reflect.Value) any {
	switch {
	case v.Kind() == reflect.String:
		return v.String()
	case v.Kind() == reflect.Bool:
		return v.Bool()
	case v.Kind() == reflect.Float32:
		return float32(v.Float())
	case v.CanFloat():
		return v.Float()
	case v.CanInt():
		return v.Int()
	}
	return v.Uint()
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
