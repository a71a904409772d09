package bind

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/voxeldb/voxeldb/components/internal/pack"
)

// fields writes a struct.
func (e *encoder) fields(v reflect.Value, p *plan, depth int) error {
	l := p.layout
	if l.err != nil {
		return l.err
	}
	if err := e.enter(0, depth); err != nil {
		return err
	}
	fields := l.fields
	if l.asArray {
		e.buf = pack.AppendArray(e.buf, len(fields))
	} else {
		fields = make([]*field, 0, 16)
		for _, f := range l.fields {
			if !f.omitted(v) {
				fields = append(fields, f)
			}
		}
		e.buf = pack.AppendMap(e.buf, len(fields))
	}
	for _, f := range fields {
		if !l.asArray {
			e.buf = pack.AppendString(e.buf, f.name)
		}
		value, ok := f.in(v)
		if !ok {
			e.buf = pack.AppendNil(e.buf)
		} else if err := e.value(value, f.plan, depth+1); err != nil {
			return f.blame(p, err)
		}
	}
	return nil
}

// fields reads a struct from the map or array that t opens.
func (d *decoder) fields(v reflect.Value, p *plan, t pack.Token) error {
	l := p.layout
	if l.err != nil {
		return l.err
	}
	if t.Kind == pack.Array && t.Bits != 0 && int(t.Bits) != len(l.fields) {
		return fmt.Errorf("an array of %d does not match the %d fields of %v", t.Bits, len(l.fields), p.typ)
	}
	for i := range t.Bits {
		var f *field
		if t.Kind == pack.Array {
			f = l.fields[i]
		} else if key := d.next(); isText(key) {
			f = l.byName[string(key.Data)]
		} else {
			return fmt.Errorf("%v cannot name a field of %v", key.Kind, p.typ)
		}
		if f == nil {
			d.skip()
			continue
		}
		value, err := f.reach(v)
		if err == nil {
			err = d.value(value, f.plan)
		}
		if err != nil {
			return f.blame(p, err)
		}
	}
	return nil
}

// in returns f's value in the struct v, or false if it is behind a nil embedded pointer.
func (f *field) in(v reflect.Value) (reflect.Value, bool) {
	for _, i := range f.index {
		if v = reflect.Indirect(v); !v.IsValid() {
			return v, false
		}
		v = v.Field(i)
	}
	return v, true
}

// reach returns f's value in the struct v, allocating embedded pointers on the way.
func (f *field) reach(v reflect.Value) (reflect.Value, error) {
	for _, i := range f.index {
		if v.Kind() == reflect.Pointer && v.IsNil() {
			if !v.CanSet() {
				return v, fmt.Errorf("cannot allocate the unexported embedded %v; embed it by value", v.Type())
			}
			v.Set(reflect.New(v.Type().Elem()))
		}
		v = reflect.Indirect(v).Field(i)
	}
	return v, nil
}

// omitted reports whether f is left out of the struct v.
func (f *field) omitted(v reflect.Value) bool {
	v, ok := f.in(v)
	return !ok || f.omitEmpty && isEmpty(v, f.plan)
}

type zeroer interface{ IsZero() bool }

// isEmpty follows no pointer or interface, so the type bounds its recursion.
func isEmpty(v reflect.Value, p *plan) bool {
	if p.kind == reflect.Interface || p.kind == reflect.Pointer && v.IsNil() {
		return v.IsNil()
	}
	if p.hasIsZero && v.CanInterface() {
		return v.Interface().(zeroer).IsZero()
	}
	switch p.kind {
	case reflect.Array, reflect.Slice, reflect.Map, reflect.String:
		return v.Len() == 0
	case reflect.Chan, reflect.Func:
		return false
	case reflect.Struct:
		if p.encode == byKind {
			written := func(f *field) bool { return !f.omitted(v) }
			return p.layout.err == nil && !slices.ContainsFunc(p.layout.fields, written)
		}
	}
	return v.IsZero()
}
