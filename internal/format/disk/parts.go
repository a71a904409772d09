package disk

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/voxeldb/voxeldb/internal/format/blob"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/region"
)

// The lengths of the keys of blobs.
const (
	tileKeyBytes = 7
	partKeyBytes = 11
)

// A Part is an intact seal within a stored value.
type Part struct {
	seal.Value
	Key          []byte // that it is sealed for
	Offset, Size int    // of the seal, within the value
}

// Parts yields the intact seals of a stored value from any bucket.
func Parts(key, value []byte) iter.Seq[Part] {
	return func(yield func(Part) bool) {
		// Frames come first, as a blob of one can also parse as a seal, checksum and all.
		framed := false
		if kind, ok := blobKind(key); ok {
			offset := 0
			for p := range (blob.Blob{Kind: byte(kind), Key: key, Data: value}).Pieces() {
				if p.Intact && !yield(Part{p.Value, append(slices.Clip(key), p.Slot), offset + 1, len(p.Bytes) - 1}) {
					return
				}
				offset, framed = offset+len(p.Bytes), framed || p.Intact
			}
		}
		if !framed && len(value) > 0 {
			if v, err := seal.Open(value[0], key, value); err == nil {
				yield(Part{v, key, 0, len(value)})
			}
		}
	}
}

// blobKind returns the kind of the frames under a key, if it can be a blob's.
func blobKind(key []byte) (kind item.Kind, ok bool) {
	if len(key) == tileKeyBytes {
		return item.Heights, true
	}
	return item.Cells, len(key) == partKeyBytes
}

// BucketOf returns the bucket that holds the items of a kind.
func BucketOf(kind item.Kind) string { return addressOf(item.Named(kind, "")).bucket }

// Framed reports whether items of a kind are frames of blobs, rather than segments.
func Framed(kind item.Kind) bool { return kind == item.Cells || kind == item.Heights }

// StoredKey returns the key of the blob that holds an item, or of its first segment.
func StoredKey(k item.Key) []byte {
	if at := addressOf(k); at.framed {
		return at.key
	}
	return SealKey(k, 0)
}

// SealKey returns the key that an item's frame, or one of its segments, is sealed for.
func SealKey(k item.Key, segment int) []byte {
	at := addressOf(k)
	if at.framed {
		return append(at.key, at.slot)
	}
	return binary.BigEndian.AppendUint16(at.key, uint16(segment))
}

// ItemOf is the reverse of [SealKey], if any item of the kind has that key.
func ItemOf(kind item.Kind, key []byte) (k item.Key, segment int, ok bool) {
	at := key
	if !Framed(kind) {
		if len(key) < 2 {
			return k, 0, false
		}
		at, segment = key[:len(key)-2], int(binary.BigEndian.Uint16(key[len(key)-2:]))
	}
	coordinate := func(i int) int { return int(at[i])<<16 + int(at[i+1])<<8 + int(at[i+2]) - 1<<23 }
	switch {
	case kind == item.Heights && len(at) == tileKeyBytes+1:
		column := at[tileKeyBytes]
		k = item.Dimension(at[0]).At(kind, item.Place{Region: region.Pos{X: coordinate(1), Z: coordinate(4)}, Part: column >> 2, Slot: column & 3 << 3}.Chunk())
	case kind.Spatial() && len(at) == partKeyBytes+1:
		k = item.Dimension(at[0]).At(kind, item.Place{Region: region.Pos{X: coordinate(1), Z: coordinate(4), Y: coordinate(7)}, Part: at[10], Slot: at[11]}.Chunk())
	case kind == item.Record:
		k = item.Named(kind, string(at))
	default:
		k, _ = item.ParseKey(at)
	}
	return k, segment, k.Kind() == kind && k.Valid() && bytes.Equal(SealKey(k, segment), key)
}
