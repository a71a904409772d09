package bind

import (
	"bytes"
	"reflect"

	"github.com/voxeldb/voxeldb/components/internal/pack"
)

// dynamic reads the next value for a destination of type any. What Go has no
// natural type for stays encoded, so every valid value has a result.
func (d *decoder) dynamic() any {
	start := d.rest
	switch t := d.next(); t.Kind {
	case pack.Nil:
		return nil
	case pack.Bool:
		return t.Bits != 0
	case pack.String:
		return string(t.Data)
	case pack.Binary:
		return bytes.Clone(t.Data)
	case pack.Ext:
		if when, ok := t.Time(); ok {
			return when
		}
	case pack.Array:
		list := make([]any, t.Bits)
		for i := range list {
			list[i] = d.dynamic()
		}
		return list
	case pack.Map:
		if m, ok := d.dynamicMap(int(t.Bits)); ok {
			return m
		}
	default:
		return number(t)
	}
	d.rest = start
	return reflect.ValueOf(bytes.Clone(d.skip())).Convert(d.codec.raw).Interface()
}

// dynamicMap reads n pairs, or gives up at a key that no Go map can hold.
func (d *decoder) dynamicMap(n int) (any, bool) {
	named := make(map[string]any, min(n, maxReserve))
	var mixed map[any]any
	for range n {
		t, rest := pack.Next(d.rest)
		if t.Kind == pack.String {
			d.rest = rest
			named[string(t.Data)] = d.dynamic()
			continue
		}
		_, isTime := t.Time()
		if t.Kind == pack.Binary || t.Kind == pack.Array || t.Kind == pack.Map || t.Kind == pack.Ext && !isTime {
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
