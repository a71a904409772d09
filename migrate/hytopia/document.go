package hytopia

import (
	"bufio"
	"encoding/json"
	"maps"
	"slices"
)

// itemSeparator gives each type, block and entity a line.
const itemSeparator = ",\n    "

// A document writes a map's JSON. A section is an array or an object at the top
// level, whose key is held back until it is known to be needed.
type document struct {
	out     *bufio.Writer
	members int

	key, brackets string // of the current section
	started       bool
}

func (d *document) write(lead string, text []byte) error {
	_, _ = d.out.WriteString(lead) // A bufio.Writer returns this error again from the next write.
	_, err := d.out.Write(text)
	return err
}

// member writes a key at the top level, and its value or the start of it.
func (d *document) member(key string, text []byte) error {
	lead := ",\n  "
	if d.members++; d.members == 1 {
		lead = "{\n  "
	}
	return d.write(lead+string(quote(key))+": ", text)
}

func (d *document) begin(key, brackets string) { d.key, d.brackets, d.started = key, brackets, false }

// add writes any number of a section's items, with separators between them.
func (d *document) add(items []byte) error {
	switch {
	case len(items) == 0:
		return nil
	case d.started:
		return d.write(itemSeparator, items)
	}
	d.started = true
	return d.member(d.key, append([]byte(d.brackets[:1]+itemSeparator[1:]), items...))
}

func (d *document) end(evenIfEmpty bool) error {
	switch {
	case d.started:
		return d.write("\n  "+d.brackets[1:], nil)
	case evenIfEmpty:
		return d.member(d.key, []byte(d.brackets))
	}
	return nil
}

func (d *document) finish() error {
	if d.members == 0 {
		_ = d.member(keyBlocks, []byte("{}")) // Flush returns this error again.
	}
	_ = d.write("\n}\n", nil)
	return d.out.Flush()
}

func quote(s string) []byte {
	text, _ := json.Marshal(s) // every string has a JSON form
	return text
}

// appendTo appends f as JSON: the given names first, and then the rest in order.
// It leaves out nil values.
func (f fields) appendTo(text []byte, first ...string) []byte {
	rest := slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool { return slices.Contains(first, name) })
	text = append(text, '{')
	start := len(text)
	for _, name := range slices.Concat(first, rest) {
		if f[name] == nil {
			continue
		}
		if len(text) > start {
			text = append(text, ',')
		}
		text = append(append(append(text, quote(name)...), ':'), f[name]...)
	}
	return append(text, '}')
}
