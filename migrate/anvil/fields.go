package anvil

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
)

// fields removes values from a compound as they are read, so that the unread ones can
// be kept or reported. It remembers its first error.
type fields struct {
	rest nbt.Compound
	err  error
}

func (f *fields) fail(format string, args ...any) {
	if f.err == nil {
		f.err = fmt.Errorf(format, args...)
	}
}

// remove takes out a value of any type. It returns nil if there is none.
func (f *fields) remove(name string) (v nbt.Value) {
	kept := f.rest[:0]
	for _, field := range f.rest {
		if field.Name == name {
			v = field.Value
		} else {
			kept = append(kept, field)
		}
	}
	f.rest = kept
	return v
}

// take takes out a value that must be a T. It returns zero if there is none.
func take[T nbt.Value](f *fields, name string) T {
	v := f.remove(name)
	t, ok := v.(T)
	if v != nil && !ok {
		f.fail("%s has type %s, not %s", textio.Quote(name), typeName(v), typeName(t))
	}
	return t
}

// integer takes out a required integer.
func (f *fields) integer(name string) int {
	n, ok := integer(f.remove(name))
	if !ok {
		f.fail("%q is missing or is not a 32-bit integer", name)
	}
	return n
}

// nibbles takes out a section's nibble array. An empty one counts as missing.
func (f *fields) nibbles(name string) nibbles {
	a := take[nbt.ByteArray](f, name)
	if len(a) == sectionCells/2 {
		return nibbles(bytes.Clone(a)) // The copy lets the rest of the document be freed.
	}
	if len(a) > 0 {
		f.fail("%q has %d bytes, not %d", name, len(a), sectionCells/2)
	}
	return nil
}

// integer converts an NBT integer of any width, as the game does. It must fit in 32
// bits.
func integer(v nbt.Value) (n int, ok bool) {
	switch v := v.(type) {
	case nbt.Byte:
		return int(v), true
	case nbt.Short:
		return int(v), true
	case nbt.Int:
		return int(v), true
	case nbt.Long:
		return int(int32(v)), v == nbt.Long(int32(v))
	}
	return 0, false
}

func typeName(v nbt.Value) string { return strings.TrimPrefix(fmt.Sprintf("%T", v), "nbt.") }

// isEmpty reports whether v is only lists and compounds with nothing in them.
func isEmpty(v nbt.Value) bool {
	switch v := v.(type) {
	case nbt.List:
		for _, item := range v {
			if !isEmpty(item) {
				return false
			}
		}
		return true
	case nbt.Compound:
		for _, f := range v {
			if !isEmpty(f.Value) {
				return false
			}
		}
		return true
	}
	return false
}
