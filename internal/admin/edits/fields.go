package edits

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/voxel"
)

// A value is valid JSON, with no space around it.
type value []byte

func (v value) is(first byte) bool { return len(v) > 0 && v[0] == first }

// given reports whether v is there and not null, which scripts write for "none".
func (v value) given() bool { return len(v) > 0 && !v.is('n') }

// text returns the content of a string, and any other value as it is written.
func (v value) text() string {
	if !v.is('"') {
		return string(v)
	}
	if !bytes.Contains(v, []byte{'\\'}) {
		return string(v[1 : len(v)-1])
	}
	var s string
	_ = json.Unmarshal(v, &s) // v is a valid string
	return s
}

// children yields the elements of an array, or an object's keys and values in
// turn. A json.Decoder would take most of the time of a large batch.
func (v value) children() iter.Seq[value] {
	return func(yield func(value) bool) {
		start, depth, quoted := 1, 0, false
		for i := 1; i < len(v); i++ {
			switch c := v[i]; {
			case quoted && c == '\\':
				i++
			case quoted || c == '"':
				quoted = quoted != (c == '"')
			case c == '[' || c == '{':
				depth++
			case depth > 0 && (c == ']' || c == '}'):
				depth--
			case depth == 0 && (c == ',' || c == ':' || i == len(v)-1):
				if child := bytes.TrimSpace(v[start:i]); len(child) > 0 && !yield(child) {
					return
				}
				start = i + 1
			}
		}
	}
}

// members yields the keys and values of an object, in order, repeated keys too.
func (v value) members() iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		var key value
		for child := range v.children() {
			if key == nil {
				key = child
			} else if name := key.text(); yield(name, child) {
				key = nil
			} else {
				return
			}
		}
	}
}

// fields are the members of an object, by their keys in lower case.
type fields map[string]value

// fieldsOf reads an object that may have only the known keys, each once.
func fieldsOf(object value, known []string) (fields, error) {
	f := fields{}
	for written, v := range object.members() {
		key := strings.ToLower(strings.TrimSpace(written))
		if !slices.Contains(known, key) {
			return nil, fmt.Errorf("unknown key %s; the keys are %s", textio.Quote(written), strings.Join(known, ", "))
		}
		if f[key] != nil {
			return nil, fmt.Errorf("key %q is given twice", key)
		}
		f[key] = v
	}
	return f, nil
}

// has reports whether one of the keys is given.
func (f fields) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return f[key].given() })
}

// only refuses the keys that do not belong in one kind of edit.
func (f fields) only(kind string, allowed ...string) error {
	for _, key := range editKeys {
		if f[key].given() && !slices.Contains(allowed, key) {
			return fmt.Errorf("%q does not go with %q; put it on a line of its own", key, kind)
		}
	}
	return nil
}

// number returns a whole number from 0 to most, or otherwise if it is not given.
func (f fields) number(key string, most, otherwise int) (int, error) {
	if !f[key].given() {
		return otherwise, nil
	}
	n, err := textio.Int(f[key].text())
	if err != nil || n < 0 || n > int64(most) {
		return 0, fmt.Errorf("%q is %s, but must be a whole number from 0 to %d", key, textio.Quote(f[key].text()), most)
	}
	return int(n), nil
}

// name returns a string that must not be empty.
func (f fields) name(key string) (string, error) {
	if !f[key].is('"') || f[key].text() == "" {
		return "", fmt.Errorf("%q must be a string that is not empty", key)
	}
	return f[key].text(), nil
}

var axes = []string{"x", "y", "z"}

// position reads [1,2,3], "1,2,3" or {"x":1,"y":2,"z":3}.
func (f fields) position(key string) (p voxel.Pos, err error) {
	switch v := f[key]; {
	case !v.given():
		return p, fmt.Errorf("%q is missing", key)
	case v.is('"'):
		p, err = Position(v.text())
	case v.is('['):
		p, err = positionOf(slices.Collect(v.children()))
	case v.is('{'):
		if f, err = fieldsOf(v, axes); err == nil {
			p, err = f.xyz()
		}
	default:
		err = errors.New("a position is written [x,y,z]")
	}
	if err != nil {
		return p, fmt.Errorf("%q: %w", key, err)
	}
	return p, nil
}

func (f fields) xyz() (voxel.Pos, error) {
	for _, axis := range axes {
		if !f[axis].given() {
			return voxel.Pos{}, fmt.Errorf("%q is missing", axis)
		}
	}
	return positionOf([]value{f["x"], f["y"], f["z"]})
}

func positionOf(v []value) (voxel.Pos, error) {
	if len(v) != 3 {
		return voxel.Pos{}, wrongCount(len(v))
	}
	x, errX := coordinate(v[0].text())
	y, errY := coordinate(v[1].text())
	z, errZ := coordinate(v[2].text())
	return voxel.At(x, y, z), cmp.Or(errX, errY, errZ)
}
