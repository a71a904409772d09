package bind

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// A layout lists the stored fields of a struct type.
type layout struct {
	fields  []*field          // in the order they are written
	byName  map[string]*field // those, their aliases, and inlined structs
	asArray bool
	err     error // why the type cannot be stored
}

type field struct {
	name      string
	index     []int
	omitEmpty bool
	plan      *plan
}

// A tag is a parsed `msgpack:"name,option,..."`.
type tag struct {
	name    string
	options []string
}

func tagOf(f reflect.StructField) tag {
	parts := strings.Split(f.Tag.Get("msgpack"), ",")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	if strings.Contains(parts[0], ":") { // an option such as alias:old, with no name before it
		return tag{name: f.Name, options: parts}
	}
	return tag{name: cmp.Or(parts[0], f.Name), options: parts[1:]}
}

func (t tag) has(option string) bool { return slices.Contains(t.options, option) }

// newLayout lays out t, which is being inlined into the outer types.
func newLayout(t reflect.Type, outer []reflect.Type) *layout {
	l := &layout{byName: map[string]*field{}}
	outer = append(slices.Clip(outer), t)

	// A struct's own names are settled first, since they shadow embedded ones.
	var own []*field
	omitEmpty := false
	for f := range t.Fields() {
		tag := tagOf(f)
		if f.Name == "_msgpack" {
			l.asArray, omitEmpty = tag.has("as_array") || tag.has("asArray"), tag.has("omitempty")
		}
		if tag.name == "-" || !f.IsExported() && embeddedStruct(f) == nil {
			continue
		}
		stored := &field{name: tag.name, index: f.Index, omitEmpty: omitEmpty || tag.has("omitempty")}
		own = append(own, stored)
		l.name(t, stored, tag.name)
		for _, option := range tag.options {
			if alias, ok := strings.CutPrefix(option, "alias:"); ok {
				l.name(t, stored, alias)
			}
		}
	}
	for _, f := range own {
		if !l.inline(t.Field(f.index[0]), outer) {
			l.fields = append(l.fields, f)
		}
	}
	if len(l.fields) == 0 && t.NumField() > 0 {
		l.err = fmt.Errorf("%v has no field that can be stored; export one, or give it MarshalMsgpack and UnmarshalMsgpack", t)
	}
	return l
}

func (l *layout) name(t reflect.Type, f *field, name string) {
	if other := l.byName[name]; other != nil && other != f {
		l.err = fmt.Errorf("%v has two fields named %q", t, name)
	}
	l.byName[name] = f
}

// inline adds the fields of f in place of f, if it is a struct that allows it.
func (l *layout) inline(f reflect.StructField, outer []reflect.Type) bool {
	t, tag := embeddedStruct(f), tagOf(f)
	if t == nil || tag.has("noinline") || slices.Contains(outer, t) {
		return false
	}
	inner := newLayout(t, outer)
	private := !f.IsExported() || t.PkgPath() == "sync" // nobody expects these to be stored
	if inner.err != nil && (!private || len(inner.fields) > 0) {
		return false
	}
	shadowed := func(f *field) bool { return l.byName[f.name] != nil }
	if !tag.has("inline") &&
		(hasHook(t, encodeHooks) || hasHook(t, decodeHooks) || slices.ContainsFunc(inner.fields, shadowed)) {
		return false
	}
	maps.DeleteFunc(inner.byName, func(name string, g *field) bool { return l.byName[name] != nil || shadowed(g) })
	l.fields = append(l.fields, slices.DeleteFunc(inner.fields, shadowed)...)
	for name, g := range inner.byName {
		if name == g.name { // once, however many aliases it has
			g.index = slices.Concat(f.Index, g.index)
		}
		l.byName[name] = g
	}
	return true
}

// embeddedStruct returns the struct type that f embeds, or nil.
func embeddedStruct(f reflect.StructField) reflect.Type {
	t := f.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if !f.Anonymous || t.Kind() != reflect.Struct {
		return nil
	}
	return t
}

// A fieldError names the innermost struct field in which an error arose.
type fieldError struct{ error }

func (e fieldError) Unwrap() error { return e.error }

func (f *field) blame(p *plan, err error) error {
	if _, ok := errors.AsType[fieldError](err); ok {
		return err
	}
	return fieldError{fmt.Errorf("field %q of %v: %w", f.name, p.typ, err)}
}
