package components

import (
	"fmt"
	"reflect"
	"strings"
)

// A tag names the type of a value in an [Exact]. It is tagPrefix and then either
// arrayOf and a number type, or up to maxTagLevels of sliceOf and mapOf and then a
// basic type. An array's length is that of its content.
const (
	tagPrefix = "$"
	arrayOf   = "[...]"
	sliceOf   = "[]"
	mapOf     = "map[string]"

	// maxTagLevels bounds the types that stored data can ask for, since Go never frees one.
	maxTagLevels = 4
)

var basicTypes = func() map[string]reflect.Type {
	types := map[string]reflect.Type{"any": reflect.TypeFor[any]()}
	for _, v := range []any{
		false, "", float32(0), float64(0),
		0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0),
	} {
		types[reflect.TypeOf(v).Name()] = reflect.TypeOf(v)
	}
	return types
}()

// tagOf returns the tag of t, or an error if [typeOf] would not give t back.
func tagOf(t reflect.Type) (string, error) {
	name, length := strings.Replace(t.String(), "interface {}", "any", 1), 0
	if t.Kind() == reflect.Array {
		name, length = arrayOf+t.Elem().String(), t.Len()
	}
	if named, _ := typeOf(tagPrefix+name, length); named != t {
		return "", fmt.Errorf("a %v cannot be stored exactly; use numbers, strings, bools, and slices and string-keyed maps of them", t)
	}
	return tagPrefix + name, nil
}

// typeOf returns the type that a tag names, given the length of the tagged content.
func typeOf(tag string, length int) (t reflect.Type, known bool) {
	name := strings.TrimPrefix(tag, tagPrefix)
	if element, isArray := strings.CutPrefix(name, arrayOf); isArray {
		if t = basicTypes[element]; t == nil || t.Kind() < reflect.Int || t.Kind() > reflect.Float64 {
			return nil, false
		}
		return reflect.ArrayOf(length, t), true
	}
	t = typeNamed(name, maxTagLevels)
	return t, t != nil
}

func typeNamed(name string, levels int) reflect.Type {
	if element, ok := strings.CutPrefix(name, sliceOf); ok && levels > 0 {
		if t := typeNamed(element, levels-1); t != nil {
			return reflect.SliceOf(t)
		}
	}
	if element, ok := strings.CutPrefix(name, mapOf); ok && levels > 0 {
		if t := typeNamed(element, levels-1); t != nil {
			return reflect.MapOf(reflect.TypeFor[string](), t)
		}
	}
	return basicTypes[name]
}
