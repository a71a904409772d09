package item

import (
	"bytes"
	"encoding"
	"fmt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/compress"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/idset"
	"github.com/voxeldb/voxeldb/internal/format/heights"
	"github.com/voxeldb/voxeldb/internal/format/tail"
	"github.com/voxeldb/voxeldb/schema"
)

// A Value is an item's content, of the type that its [Kind] names. Nil is an
// absent item. A value never changes once it is committed.
type Value interface {
	// MemoryBytes estimates the memory that the value holds.
	MemoryBytes() int
	encoding.BinaryAppender
}

// Raw is the value of a record.
type Raw components.Raw

// MemoryBytes returns the memory that r holds.
func (r Raw) MemoryBytes() int { return cap(r) }

// AppendBinary appends r as it is.
func (r Raw) AppendBinary(dst []byte) ([]byte, error) { return append(dst, r...), nil }

// Bytes is the value of a part of the history, which is compressed already.
type Bytes []byte

// MemoryBytes returns the memory that b holds.
func (b Bytes) MemoryBytes() int { return cap(b) }

// AppendBinary appends b as it is.
func (b Bytes) AppendBinary(dst []byte) ([]byte, error) { return append(dst, b...), nil }

// Clone returns a value that can be changed without changing v. For nil, it is
// the empty value of the kind. Records are replaced, never changed.
func Clone(kind Kind, v Value) Value {
	switch kind {
	case Cells:
		if v == nil {
			return new(chunk.Chunk)
		}
		return v.(*chunk.Chunk).Clone()
	case Components:
		return As[*components.Set](v).Clone()
	case Heights:
		return As[*heights.Patch](v).Clone()
	case Blocks:
		return As[*schema.BlockTable](v).Clone()
	case Dimensions:
		return &DimensionTable{As[*DimensionTable](v).list()}
	case HistoryTail:
		return As[*tail.List](v).Clone()
	case StoredIDs:
		return As[*idset.Set](v).Clone()
	}
	return v
}

// As returns v as the type of its kind, which is nil if v is.
func As[T Value](v Value) T {
	typed, _ := v.(T)
	return typed
}

// codecPacked is the first byte of every payload but a chunk's, which has codecs
// of its own.
const codecPacked = 1

// WorthCompressing is the length from which a record is compressed. Records are
// encoded on the way to each commit, and most are small.
const WorthCompressing = 256

// Encode returns the payload that stores v, which is nil if v is.
func Encode(kind Kind, v Value) ([]byte, error) {
	if v == nil {
		return nil, nil
	}
	if raw, ok := v.(Raw); ok && len(raw) < WorthCompressing {
		return raw.AppendShort(make([]byte, 0, len(raw)+3)), nil
	}
	if packed, ok := v.(Bytes); ok {
		return compress.PackPlain([]byte{codecPacked}, packed), nil
	}
	raw, err := v.AppendBinary(nil)
	if err != nil || kind == Cells {
		return raw, err
	}
	return compress.Pack([]byte{codecPacked}, raw, compress.Fast), nil
}

// AppendShort appends the payload of a record that is not worth compressing.
func (r Raw) AppendShort(dst []byte) []byte { return compress.PackPlain(append(dst, codecPacked), r) }

// MaxHistoryBytes is the length of the largest item of a history.
const MaxHistoryBytes = 256 << 20

var maxRaw = [endOfKinds]int{
	Dimensions:  MaxDimensions * (entryBytes + components.MaxNameBytes),
	Cells:       1 << 20,
	Components:  components.MaxSetBytes,
	Heights:     heights.MaxEncoded,
	Record:      components.MaxValueBytes,
	Blocks:      schema.MaxTableBytes,
	StoredIDs:   idset.Bytes,
	Migration:   components.MaxValueBytes,
	HistoryTail: MaxHistoryBytes,
	History:     MaxHistoryBytes,
}

// Decode is the reverse of [Encode]. Its errors are ErrCorrupt.
func Decode(kind Kind, payload []byte) (Value, error) {
	if payload == nil {
		return nil, nil
	}
	if kind == Cells {
		return decodeCells(payload)
	}
	if !bytes.HasPrefix(payload, []byte{codecPacked}) {
		return nil, errs.Corrupt("unknown encoding")
	}
	raw, err := compress.Unpack(nil, payload[1:], maxRaw[kind])
	if err != nil {
		return nil, err
	}
	if kind == History {
		return Bytes(raw), nil
	}
	v := Clone(kind, nil)
	if v == nil {
		if err := components.Raw(raw).Validate(); err != nil {
			return nil, errs.Corrupt("%s", err.Error())
		}
		return Raw(raw), nil
	}
	if err := v.(encoding.BinaryUnmarshaler).UnmarshalBinary(raw); err != nil {
		return nil, err
	}
	return v, nil
}

// Stored is an item in its stored form.
type Stored struct {
	Key     Key
	Commit  uint64 // that last changed it; 0 if it never existed
	Payload []byte // nil if it is absent
}

// A Stamp says whether an item exists, and when that or its value last changed.
type Stamp struct {
	Key    Key
	Commit uint64
	Exists bool
}

// Wrap names the item that err is about.
func (k Key) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%v: %w", k, err)
}
