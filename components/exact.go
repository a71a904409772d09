package components

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/voxeldb/voxeldb/components/internal/syntax"
)

// Exact stores a value together with its Go types, so that an int8 in a map[string]any
// is read back as an int8 and not as an int64. It is for data such as NBT, whose
// widths have meaning. Write an Exact, and read into a *Exact; it may also be a field.
//
// Value may be made of nil, bool, string, any integer or float type, slices and
// string-keyed maps of these or of any, and arrays of numbers. An array must be held
// in an interface. Other types, such as structs, pointers and named types, are refused.
//
// A value that [Raw.Decode] would give another type is stored in a map of one pair,
// under the name of its type: {"$int8":5}, {"$[]int32":[1,2]}. So the types are content.
// They count in a digest, and survive [Raw.Canonical] and a migration that decodes
// into any and encodes again. Data that was stored without Exact is read as by Decode.
type Exact struct{ Value any }

// EncodeMsgpack implements msgpack.CustomEncoder.
func (e Exact) EncodeMsgpack(enc *msgpack.Encoder) error { return encodeTagged(enc, e.Value, 0) }

// DecodeMsgpack implements msgpack.CustomDecoder.
func (e *Exact) DecodeMsgpack(dec *msgpack.Decoder) error {
	raw, err := dec.DecodeRaw()
	if err != nil {
		return err
	}
	var plain any
	if err := Raw(raw).Decode(&plain); err != nil {
		return err
	}
	e.Value, err = untag(plain)
	return err
}

// needsTag reports whether Decode would not give v back as it is, or untag would
// take it for a tagged value.
func needsTag(v any) bool {
	switch v := v.(type) {
	case nil, bool, string, int64, float64:
		return false
	case []byte:
		return v == nil
	case []any:
		return v == nil
	case map[string]any:
		_, _, tagged := splitTag(v)
		return v == nil || tagged
	}
	return true
}

// splitTag returns the tag and the value of a map that has the form of a tagged value.
func splitTag(m map[string]any) (tag string, value any, ok bool) {
	if len(m) == 1 {
		for tag, value = range m {
			ok = strings.HasPrefix(tag, tagPrefix)
		}
	}
	return tag, value, ok
}

func encodeTagged(enc *msgpack.Encoder, v any, depth int) error {
	if v == nil {
		return enc.EncodeNil()
	}
	if needsTag(v) {
		tag, err := tagOf(reflect.TypeOf(v))
		if err != nil {
			return err
		}
		if err := enc.EncodeMapLen(1); err != nil {
			return err
		}
		if err := enc.EncodeString(tag); err != nil {
			return err
		}
	}
	return encodeContent(enc, reflect.ValueOf(v), depth)
}

// encodeContent writes a value whose type is known to the reader.
func encodeContent(enc *msgpack.Encoder, v reflect.Value, depth int) error {
	switch kind := v.Kind(); {
	case depth > MaxDepth:
		return syntax.ErrTooDeep
	case kind == reflect.Interface:
		return encodeTagged(enc, v.Interface(), depth)
	case kind != reflect.Map && kind != reflect.Slice && kind != reflect.Array,
		kind != reflect.Array && v.IsNil(),
		kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return enc.EncodeValue(v)
	case kind == reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		err := enc.EncodeMapLen(len(keys))
		for i := 0; i < len(keys) && err == nil; i++ {
			if err = enc.EncodeString(keys[i].String()); err == nil {
				err = encodeContent(enc, v.MapIndex(keys[i]), depth+1)
			}
		}
		return err
	}
	err := enc.EncodeArrayLen(v.Len())
	for i := 0; i < v.Len() && err == nil; i++ {
		err = encodeContent(enc, v.Index(i), depth+1)
	}
	return err
}

// untag gives the tagged values in what Decode returned their types. It may change plain.
func untag(plain any) (_ any, err error) {
	switch plain := plain.(type) {
	case []any:
		for i := 0; i < len(plain) && err == nil; i++ {
			plain[i], err = untag(plain[i])
		}
	case map[string]any:
		if tag, content, tagged := splitTag(plain); tagged {
			list, _ := content.([]any)
			if t, known := typeOf(tag, len(list)); known {
				v := reflect.New(t).Elem()
				err := setContent(v, content)
				return v.Interface(), err
			}
		}
		for key, value := range plain {
			if plain[key], err = untag(value); err != nil {
				break
			}
		}
	}
	return plain, err
}

// setContent stores in v, which is zero, what Decode made of the output of encodeContent.
func setContent(v reflect.Value, plain any) (err error) {
	kind := v.Kind()
	if kind == reflect.Interface {
		if plain, err = untag(plain); plain != nil {
			v.Set(reflect.ValueOf(plain))
		}
		return err
	}
	list, isList := plain.([]any)
	pairs, isMap := plain.(map[string]any)
	switch {
	case isList && (kind == reflect.Slice || kind == reflect.Array):
		if kind == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), len(list), len(list)))
		}
		for i := 0; i < len(list) && err == nil; i++ {
			err = setContent(v.Index(i), list[i])
		}
	case isMap && kind == reflect.Map:
		v.Set(reflect.MakeMapWithSize(v.Type(), len(pairs)))
		for key, content := range pairs {
			element := reflect.New(v.Type().Elem()).Elem()
			if err := setContent(element, content); err != nil {
				return err
			}
			v.SetMapIndex(reflect.ValueOf(key), element)
		}
	case plain != nil && !setScalar(v, reflect.ValueOf(plain)):
		return fmt.Errorf("a stored %T does not fit in the %v that it is tagged as", plain, v.Type())
	}
	return err
}

// setScalar reports false if v cannot hold from. Only a float destination rounds.
func setScalar(v, from reflect.Value) bool {
	switch {
	case from.Type() == v.Type():
		v.Set(from)
	case from.CanInt() && v.CanInt() && !v.OverflowInt(from.Int()):
		v.SetInt(from.Int())
	case from.CanInt() && v.CanUint() && from.Int() >= 0 && !v.OverflowUint(uint64(from.Int())):
		v.SetUint(uint64(from.Int()))
	case from.CanUint() && v.CanUint() && !v.OverflowUint(from.Uint()):
		v.SetUint(from.Uint())
	case from.CanInt() && v.CanFloat():
		v.SetFloat(float64(from.Int()))
	case from.CanFloat() && v.CanFloat() && !v.OverflowFloat(from.Float()):
		v.SetFloat(from.Float())
	default:
		return false
	}
	return true
}
