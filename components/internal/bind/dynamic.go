package bind

import (
	"bytes"
	"reflect"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/voxeldb/voxeldb/components/internal/syntax"
)

// dynamic reads the next value for a destination of type any. A value that has
// no matching Go type is returned still encoded, so every valid value has a result.
func (d *decoder) dynamic() any {
	start := d.rest
	switch t := d.next(); t.Kind {
	case syntax.Nil:
		return nil
	case syntax.Bool:
		return t.Bits != 0
	case syntax.String:
		return string(t.Data)
	case syntax.Binary:
		return bytes.Clone(t.Data)
	case syntax.Ext:
		if when, ok := t.Time(); ok {
			return when
		}
		if t.Bits != syntax.TimeExt { // the library would accept a malformed time
			if v, err := msgpack.NewDecoder(bytes.NewReader(start[:len(start)-len(d.rest)])).DecodeInterface(); err == nil {
				return v
			}
		}
	case syntax.Array:
		list := make([]any, t.Bits)
		for i := range list {
			list[i] = d.dynamic()
		}
		return list
	case syntax.Map:
		if m, ok := d.dynamicMap(int(t.Bits)); ok {
			return m
		}
	default:
		return number(t)
	}
	d.rest = start
	return reflect.ValueOf(bytes.Clone(d.skip())).Convert(d.codec.raw).Interface()
}

// dynamicMap reads n pairs. It returns false at a key that a Go map cannot hold.
func (d *decoder) dynamicMap(n int) (any, bool) {
	named := make(map[string]any, min(n, maxReserve))
	var mixed map[any]any
	for range n {
		t, rest := syntax.Next(d.rest)
		if t.Kind == syntax.String {
			d.rest = rest
			named[string(t.Data)] = d.dynamic()
			continue
		}
		_, isTime := t.Time()
		if t.Kind == syntax.Binary || t.Kind == syntax.Array || t.Kind == syntax.Map || t.Kind == syntax.Ext && !isTime {
			return nil, false
		}
		if mixed == nil {
			mixed = map[any]any{}
		}
		key := d.dynamic()
		mixed[key] = d.dynamic()
	}
	if mixed == nil {
		return named, true
	}
	for key, value := range named {
		mixed[key] = value
	}
	return mixed, true
}
