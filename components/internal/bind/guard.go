package bind

import (
	"reflect"

	"github.com/voxeldb/voxeldb/components/internal/syntax"
)

// A guard reads a Go value before the library does. It refuses a value that is
// cyclic, too deep or too large, or whose data would be lost.
type guard struct {
	codec *Codec
	size  int // a lower bound of the encoded size, which limits the time spent on shared nodes

	needsShim       bool
	needsValidation bool // the value has a Raw, or a type that encodes itself
}

// check checks v, which lies inside depth arrays and maps.
func (g *guard) check(v reflect.Value, info *typeInfo, depth int) error {
	for n := 0; ; n++ {
		g.needsShim = g.needsShim || info.needsShim
		if info.isNil(v) {
			return nil
		}
		if !info.isReference() {
			break
		}
		if n == maxPointers {
			return errPointerChain
		}
		v, info = g.codec.follow(v, info)
	}
	if info.isRaw || info.marshals {
		g.needsValidation = true
		return nil
	}
	if info.kind == reflect.String || info.kind == reflect.Slice || info.kind == reflect.Array || info.kind == reflect.Map {
		g.size += min(v.Len(), syntax.MaxBytes+1)
	}
	switch {
	case g.size > syntax.MaxBytes:
		return syntax.ErrTooLong
	case info.err != nil:
		return info.err
	case info.fitsAt(depth):
		return nil
	case depth >= syntax.MaxDepth:
		return syntax.ErrTooDeep
	case info.kind == reflect.Struct:
		return g.fields(v, info, depth+1)
	case info.kind == reflect.Map:
		return eachPair(v, info, func(v reflect.Value, info *typeInfo) error { return g.check(v, info, depth+1) })
	}
	for i := range v.Len() {
		if err := g.check(v.Index(i), info.elem, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (g *guard) fields(v reflect.Value, info *typeInfo, depth int) error {
	for _, f := range info.layout.fields {
		g.size++
		if value, nilEmbedded := v.FieldByIndexErr(f.index); nilEmbedded == nil && (info.layout.asArray || !f.omitted(v)) {
			if err := g.check(value, f.info, depth); err != nil {
				return f.wrap(info, err)
			}
		}
	}
	return nil
}

// eachPair visits the keys and values of the map v in turn, until there is an error.
func eachPair(v reflect.Value, info *typeInfo, visit func(reflect.Value, *typeInfo) error) (err error) {
	key, value := reflect.New(info.key.typ).Elem(), reflect.New(info.elem.typ).Elem()
	for it := v.MapRange(); err == nil && it.Next(); {
		key.SetIterKey(it)
		value.SetIterValue(it)
		if err = visit(key, info.key); err == nil {
			err = visit(value, info.elem)
		}
	}
	return err
}
