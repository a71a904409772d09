package diff

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/voxel"
)

// componentSets compares the components of a chunk. Either set may be nil.
func (c *comparison) componentSets(p chunk.Pos, a, b *components.Set) error {
	compare := func(e components.Entry, a, b components.Raw) error {
		d := Difference{Name: e.Name, Chunk: triple(voxel.Pos(p))}
		if e.Owner != components.WholeChunk {
			d.At, d.Chunk = cellAt(p, chunk.Index(e.Owner)), nil
		}
		return c.values(&c.Components, d, a, b)
	}
	for e := range a.All() {
		other, _ := b.Get(e.Owner, e.Name)
		if err := compare(e, e.Value, other); err != nil {
			return err
		}
	}
	for e := range b.All() {
		if _, shared := a.Get(e.Owner, e.Name); !shared {
			if err := compare(e, nil, e.Value); err != nil {
				return err
			}
		}
	}
	return nil
}

// values notes d if two values, of which one may be nil, differ.
func (c *comparison) values(s *Section, d Difference, a, b components.Raw) error {
	same, err := sameValue(a, b)
	if err == nil && !same {
		c.note(s, func() Difference {
			d.A, d.B = excerpts(a, b)
			return d
		})
	}
	return err
}

func sameValue(a, b components.Raw) (bool, error) {
	if same := bytes.Equal(a, b); same || len(a) == 0 || len(b) == 0 {
		return same, nil
	}
	a, errA := a.Canonical()
	b, errB := b.Canonical()
	return bytes.Equal(a, b), cmp.Or(errA, errB)
}

// excerpts returns two values as JSON, cut to the part where they start to differ.
func excerpts(a, b components.Raw) (string, string) {
	const longest, lead = 100, 30
	textA, textB := canonicalJSON(a), canonicalJSON(b)
	if textA == textB { // Different values can have the same JSON, such as bytes and their base64 string.
		textA, textB = fmt.Sprintf("msgpack %x", []byte(a)), fmt.Sprintf("msgpack %x", []byte(b))
	}
	start := 0
	for start < min(len(textA), len(textB)) && textA[start] == textB[start] {
		start++
	}
	if start -= lead; start < longest-2*lead {
		start = 0
	}
	cut := func(text string) string {
		if text = text[start:]; len(text) > longest {
			text = text[:longest] + "…"
		}
		if start > 0 {
			text = "…" + text
		}
		return strings.ToValidUTF8(text, "")
	}
	return cut(textA), cut(textB)
}

func canonicalJSON(v components.Raw) string {
	if len(v) == 0 {
		return ""
	}
	var text []byte
	v, err := v.Canonical()
	if err == nil {
		text, err = v.MarshalJSON()
	}
	if err != nil {
		return err.Error()
	}
	return string(text)
}
