package journal

import (
	"encoding/binary"
	"iter"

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
func (rec Record) Append(e Entry) Record { return wire.AppendBytes(e.Key.AppendCompact(rec), e.Edits) }

// AppendReplace appends the entry whose edits are [Replace] of a payload.
func (rec Record) AppendReplace(k item.Key, payload []byte) Record {
	rec = binary.AppendUvarint(k.AppendCompact(rec), uint64(1+len(payload)))
	return append(append(rec, opReplace), payload...)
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
	k := item.ReadCompactKey(r)
	if k.Kind() == item.Heights {
		r.Fail()
	}
	return k
}
