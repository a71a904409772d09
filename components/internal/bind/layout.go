package bind

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/vmihailenco/tagparser/v2"
)

// A layout lists the stored fields of a struct type.
type layout struct {
	fields  []*field          // the fields to write, in order
	byName  map[string]*field // the fields to read, by every name that they may be stored under
	nested  []*field          // the fields of embedded structs that a name clash keeps from being inlined
	asArray bool
	err     error // why the type cannot be stored

	// plain is false if the library could store the struct wrongly. It writes a
	// name twice if an embedded field is shadowed, interns strings on request,
	// and with omitempty drops a struct whose data is unexported, such as big.Int.
	// Its omitempty also allocates for every field.
	plain bool
}

type field struct {
	name      string
	index     []int
	omitEmpty bool
	info      *typeInfo
}

// in returns f as a field of the struct that has f's struct at index.
func (f field) in(index []int) *field {
	f.index = slices.Concat(index, f.index)
	return &f
}

func tagOf(f reflect.StructField) *tagparser.Tag { return tagparser.Parse(f.Tag.Get("msgpack")) }

func newLayout(t reflect.Type) *layout {
	l := layOut(t, nil)
	for _, f := range l.nested { // a value stored before the clash arose has these inlined
		l.byName[f.name] = cmp.Or(l.byName[f.name], f)
	}
	return l
}

// layOut lays out t, which is embedded in the outer types.
func layOut(t reflect.Type, outer []reflect.Type) *layout {
	l := &layout{byName: map[string]*field{}, plain: true}
	var own []*field // these are named first, since they shadow embedded fields
	omitEmpty := false
	for f := range t.Fields() {
		tag := tagOf(f)
		if f.Name == "_msgpack" {
			l.asArray, omitEmpty = tag.HasOption("as_array") || tag.HasOption("asArray"), tag.HasOption("omitempty")
		}
		l.plain = l.plain && !f.Anonymous && !tag.HasOption("intern") && !tag.HasOption("omitempty")
		if tag.Name == "-" || !f.IsExported() && embeddedStruct(f) == nil {
			continue
		}
		stored := &field{name: cmp.Or(tag.Name, f.Name), index: f.Index, omitEmpty: omitEmpty || tag.HasOption("omitempty")}
		own = append(own, stored)
		for _, name := range append(aliases(f, tag), stored.name) {
			if other := l.byName[name]; other != nil && other != stored {
				l.err = fmt.Errorf("%v has two fields named %q", t, name)
			}
			l.byName[name] = stored
		}
	}
	for _, f := range own {
		name := formerName(t.Field(f.index[0]))
		l.byName[name] = cmp.Or(l.byName[name], f)
	}
	for _, f := range own {
		if !l.inline(t.Field(f.index[0]), append(slices.Clip(outer), t)) {
			l.fields = append(l.fields, f)
		}
	}
	if len(l.fields) == 0 && t.NumField() > 0 {
		l.err = fmt.Errorf("%v has no field that can be stored; export one, or give it MarshalMsgpack and UnmarshalMsgpack", t)
	}
	return l
}

// aliases returns the names in all of f's alias options. The tag parser keeps only the last.
func aliases(f reflect.StructField, tag *tagparser.Tag) (names []string) {
	for option := range strings.SplitSeq(f.Tag.Get("msgpack"), ",") {
		if name, ok := strings.CutPrefix(strings.TrimSpace(option), "alias:"); ok {
			names = append(names, name)
		}
	}
	if name, ok := tag.Options["alias"]; ok {
		names = append(names, name)
	}
	return names
}

// formerName returns the name under which the first release stored f. That
// release did not parse quotes, and took a name with a colon for an option.
func formerName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("msgpack"), ",")
	if strings.Contains(name, ":") {
		return f.Name
	}
	return cmp.Or(strings.TrimSpace(name), f.Name)
}

// inline adds the fields of f in place of f, if f is an embedded struct that allows it.
func (l *layout) inline(f reflect.StructField, outer []reflect.Type) bool {
	t, tag := embeddedStruct(f), tagOf(f)
	if t == nil || tag.HasOption("noinline") || slices.Contains(outer, t) {
		return false
	}
	inner, forced := layOut(t, outer), tag.HasOption("inline")
	mayBeEmpty := !f.IsExported() || t.PkgPath() == "sync" // a mutex or a private helper holds nothing to store
	if inner.err != nil && (!mayBeEmpty || len(inner.fields) > 0) ||
		!forced && (implements(t, marshalers) || implements(t, unmarshalers)) {
		return false
	}
	moved := map[*field]*field{} // each field that is not shadowed, as a field of the outer struct
	for _, g := range inner.byName {
		if l.byName[g.name] == nil {
			moved[g] = g.in(f.Index)
		}
	}
	inlined := forced || !slices.ContainsFunc(inner.fields, func(g *field) bool { return moved[g] == nil })
	for name, g := range inner.byName {
		if g = moved[g]; g != nil && inlined {
			l.byName[name] = cmp.Or(l.byName[name], g)
		} else if g != nil {
			l.nested = append(l.nested, &field{name: name, index: g.index})
		}
	}
	for _, g := range inner.nested {
		l.nested = append(l.nested, g.in(f.Index))
	}
	for _, g := range inner.fields {
		if inlined && moved[g] != nil {
			l.fields = append(l.fields, moved[g])
		}
	}
	return inlined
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

type zeroer interface{ IsZero() bool }

// omitted reports whether f is left out of the struct v: it is in a nil
// embedded struct, or it is empty and has the omitempty option.
func (f *field) omitted(v reflect.Value) bool {
	v, nilEmbedded := v.FieldByIndexErr(f.index)
	switch kind := f.info.kind; {
	case nilEmbedded != nil || !f.omitEmpty:
		return nilEmbedded != nil
	case kind == reflect.Interface || kind == reflect.Pointer && v.IsNil():
		return v.IsNil()
	case f.info.hasIsZero && v.CanInterface():
		return v.Interface().(zeroer).IsZero()
	case kind == reflect.Array || kind == reflect.Slice || kind == reflect.Map:
		return v.Len() == 0
	case kind == reflect.Struct && !f.info.marshals && !f.info.isTime:
		l := f.info.layout
		return l.err == nil && !slices.ContainsFunc(l.fields, func(g *field) bool { return !g.omitted(v) })
	default:
		return kind != reflect.Chan && kind != reflect.Func && v.IsZero()
	}
}

// A fieldError names the innermost struct field in which an error arose.
type fieldError struct{ error }

func (e fieldError) Unwrap() error { return e.error }

// wrap adds f's name to err, unless err already names a field.
func (f *field) wrap(owner *typeInfo, err error) error {
	if _, ok := errors.AsType[fieldError](err); ok {
		return err
	}
	return fieldError{fmt.Errorf("field %q of %v: %w", f.name, owner.typ, err)}
}
