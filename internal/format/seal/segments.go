package seal

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// SegmentBytes is the most payload under one key. The engine rewrites a value
// whenever a neighbour changes, so none may be large. A payload always ends
// with a shorter segment, if need be an empty one.
const SegmentBytes = 64<<10 - Overhead

// MaxPayloadBytes is the longest payload whose segments can all be numbered.
const MaxPayloadBytes int64 = (math.MaxUint16+1)*SegmentBytes - 1

func segmentKey(prefix []byte, n int) []byte {
	return binary.BigEndian.AppendUint16(slices.Clip(prefix), uint16(n))
}

// Segments returns how many segments a payload of the given size takes.
func Segments(size int) int { return size/SegmentBytes + 1 }

// Put stores v as segments under prefix, and returns how many. The payload must
// not exceed [MaxPayloadBytes].
func Put(b *kv.Batch, bucket string, prefix []byte, v Value) int {
	count, payload := Segments(len(v.Payload)), v.Payload
	for n := range count {
		key, size := segmentKey(prefix, n), min(len(payload), SegmentBytes)
		b.Put(bucket, key, Value{v.Kind, v.Commit, payload[:size]}.Append(nil, key))
		payload = payload[size:]
	}
	return count
}

// Delete removes the segments under prefix numbered from up to but not including to.
func Delete(b *kv.Batch, bucket string, prefix []byte, from, to int) {
	for n := from; n < to; n++ {
		b.Delete(bucket, segmentKey(prefix, n))
	}
}

// Get returns a copy of the value that [Put] stored.
func Get(r kv.Reader, bucket string, kind byte, prefix []byte) (Value, error) {
	whole := Value{Kind: kind, Payload: []byte{}}
	for n := 0; ; n++ {
		key := segmentKey(prefix, n)
		data, err := r.Get(bucket, key)
		if err != nil {
			return Value{}, err
		}
		v, err := Open(kind, key, data)
		if err != nil {
			return Value{}, err
		}
		if n > 0 && v.Commit != whole.Commit || n > 0xFFFF {
			return Value{}, errs.Corrupt("segments are from different commits")
		}
		whole.Commit, whole.Payload = v.Commit, append(whole.Payload, v.Payload...)
		if len(v.Payload) < SegmentBytes {
			return whole, nil
		}
	}
}
