package journal

import (
	"encoding/binary"
	"iter"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// A Record is one commit: an entry for each item that it changed. Heights have
// none, as they follow from the cells.
type Record []byte

// An Entry is one item's part of a commit.
type Entry struct {
	Key   item.Key
	Edits Edits
}

// Append appends an entry.
func (rec Record) Append(e Entry) Record { return wire.AppendBytes(rec.appendKey(e.Key), e.Edits) }

// AppendReplace appends the entry whose edits are [Replace] of a payload.
func (rec Record) AppendReplace(k item.Key, payload []byte) Record {
	rec = binary.AppendUvarint(rec.appendKey(k), uint64(1+len(payload)))
	return append(append(rec, opReplace), payload...)
}

func (rec Record) appendKey(k item.Key) Record {
	if rec = append(rec, byte(k.Kind())); !k.Kind().Spatial() {
		return wire.AppendBytes(rec, k.Name())
	}
	p := k.Pos()
	return binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(append(rec, byte(k.Dimension())), int64(p.X)), int64(p.Y)), int64(p.Z))
}

// Entries yields the entries, whose edits alias rec. An error ends it.
func (rec Record) Entries() iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for r := wire.NewReader(rec); r.Len() > 0; {
			e := Entry{readKey(r), r.Bytes()}
			if r.Failed() {
				yield(Entry{}, r.Close("journal record"))
			} else if !yield(e, nil) {
				return
			}
		}
	}
}

// Cut returns the first entry, whose edits alias rec, and the entries after it.
func (rec Record) Cut() (first Entry, rest Record, err error) {
	r := wire.NewReader(rec)
	first, rest = Entry{readKey(r), r.Bytes()}, r.Rest()
	return first, rest, r.Close("journal record")
}

// Outline returns a record that names the same items and cells, without their
// payloads if that makes it much shorter. It cannot be replayed.
func (rec Record) Outline() Record {
	kept := func(e Entry) Edits {
		if e.Key.Kind() != item.Cells || e.Edits.Replaces() {
			return e.Edits[:min(len(e.Edits), 2)]
		}
		return e.Edits
	}
	size := len(rec)
	for e, err := range rec.Entries() {
		if err != nil {
			return rec
		}
		size -= len(e.Edits) - len(kept(e))
	}
	if size > len(rec)*3/4 {
		return rec
	}
	outline := make(Record, 0, size)
	for e := range rec.Entries() {
		outline = outline.Append(Entry{e.Key, kept(e)})
	}
	return outline
}

func readKey(r *wire.Reader) item.Key {
	var k item.Key
	if kind := item.Kind(r.Byte()); kind.Spatial() {
		d := item.Dimension(r.Byte())
		p := chunk.Pos{X: int(r.Varint()), Y: int(r.Varint()), Z: int(r.Varint())}
		if k = d.At(kind, p); k.Pos() != p || kind == item.Heights {
			r.Fail()
		}
	} else {
		k = item.Named(kind, string(r.Bytes()))
	}
	if !k.Valid() {
		r.Fail()
	}
	return k
}
