package hytopia

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// maxValueBytes limits the text of one value. It leaves room for the indentation
// of the largest record.
const maxValueBytes = 4 * components.MaxValueBytes

// A value is one JSON value, as yet unchecked.
type value struct {
	at    position
	text  []byte // empty if it was too long to keep
	depth int64
}

// check returns a [textError] unless v is valid JSON within the limits.
func (v value) check() error {
	switch {
	case len(v.text) == 0:
		return v.errorAt(0, fmt.Errorf("%w: over %d MiB of JSON", store.ErrTooLarge, maxValueBytes>>20))
	case v.depth > components.MaxDepth:
		return v.errorAt(0, fmt.Errorf("%w: nested over %d levels deep", store.ErrTooLarge, components.MaxDepth))
	case !utf8.Valid(v.text):
		return v.errorAt(textio.CheckUTF8(string(v.text)))
	case json.Valid(v.text):
		return nil
	case v.depth == 0:
		return v.errorAt(0, fmt.Errorf("%s is not a JSON value", textio.Quote(string(v.text))))
	}
	err := json.Unmarshal(v.text, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return v.errorAt(max(0, int(syntax.Offset)-1), err)
	}
	return v.errorAt(0, err)
}

func (v value) errorAt(offset int, err error) error {
	v.at.advance(v.text[:offset])
	return &textError{v.at, err}
}

// pack returns v as msgpack.
func (v value) pack() (raw components.Raw, err error) {
	if err = v.check(); err == nil {
		err = raw.UnmarshalJSON(v.text)
	}
	return raw, err
}

// fields are the members of an object. Unlike a struct's, their names are case-sensitive.
type fields map[string]json.RawMessage

func (v value) fields() (f fields, err error) {
	if err := v.check(); err != nil {
		return nil, err
	}
	if v.text[0] != '{' {
		return nil, fmt.Errorf("want an object, found %s", kindOf(v.text[0]))
	}
	err = json.Unmarshal(v.text, &f)
	return f, err
}

// unpackFields returns the members of a stored value, and whether it is a map.
func unpackFields(raw components.Raw) (f fields, ok bool) {
	text, err := raw.MarshalJSON()
	if err != nil || text[0] != '{' || json.Unmarshal(text, &f) != nil {
		return fields{}, false
	}
	return f, true
}

// takeID removes the field that holds a block id, and returns the id.
func (f fields) takeID(name string) (voxel.BlockID, error) {
	text, found := f[name]
	if !found {
		return 0, fmt.Errorf("%q is missing", name)
	}
	delete(f, name)
	return parseID(text)
}

// pack returns f as msgpack, with its keys sorted.
func (f fields) pack() (raw components.Raw, err error) {
	text, err := json.Marshal(f)
	if err == nil {
		err = raw.UnmarshalJSON(text)
	}
	return raw, err
}

// parseID reads a block id from valid JSON.
func parseID(text []byte) (voxel.BlockID, error) {
	if kind := kindOf(text[0]); kind != aNumber && kind != aString {
		return 0, fmt.Errorf("the id is %s, not a number", kind)
	}
	id, err := wholeNumber(text)
	if err != nil {
		return 0, fmt.Errorf("id %w", err)
	}
	if id < 0 || id > math.MaxUint16 {
		return 0, fmt.Errorf("id %d is outside 0 to %d", id, math.MaxUint16)
	}
	return voxel.BlockID(id), nil
}

// wholeNumber reads a number from valid JSON, whether or not it is in quotes.
func wholeNumber(text []byte) (int64, error) {
	digits := string(text)
	if strings.HasPrefix(digits, `"`) {
		if err := json.Unmarshal(text, &digits); err != nil {
			return 0, err
		}
	}
	return textio.Int(digits)
}

const aNumber, aString = "a number", "a string"

// kindOf names the kind of the valid JSON value that starts with c.
func kindOf(c byte) string {
	switch c {
	case '{':
		return "an object"
	case '[':
		return "an array"
	case '"':
		return aString
	case 't', 'f':
		return "a boolean"
	case 'n':
		return "null"
	}
	return aNumber
}
