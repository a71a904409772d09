// Package seal wraps each stored value with its kind, its commit and a checksum
// that covers its key, so that a damaged, misplaced or stale value is noticed.
package seal

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/wire"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Sum returns the CRC-32C of b.
func Sum(b []byte) uint32 { return crc32.Checksum(b, castagnoli) }

func keyedSum(key, b []byte) uint32 { return crc32.Update(Sum(key), castagnoli, b) }

// Overhead is the most that sealing adds to a payload.
const Overhead = 1 + 2*binary.MaxVarintLen64 + crc32.Size

// A Value is the content of a seal.
type Value struct {
	Kind    byte
	Commit  uint64
	Payload []byte
}

// Append appends v, sealed for key, to dst.
func (v Value) Append(dst, key []byte) []byte {
	if dst == nil {
		dst = make([]byte, 0, len(v.Payload)+Overhead)
	}
	start := len(dst)
	dst = wire.AppendBytes(binary.AppendUvarint(append(dst, v.Kind), v.Commit), v.Payload)
	return binary.BigEndian.AppendUint32(dst, keyedSum(key, dst[start:]))
}

// Len returns the length that the sealed value at the start of data claims to
// have, without checking it, or 0 if data cannot start with one.
func Len(data []byte) int {
	_, n := parse(data)
	return n
}

func parse(data []byte) (Value, int) {
	r := wire.NewReader(data)
	v := Value{Kind: r.Byte(), Commit: r.Uvarint(), Payload: r.Bytes()}
	if r.Uint32(); r.Failed() {
		return Value{}, 0
	}
	return v, len(data) - r.Len()
}

// Open checks that data is one value of the given kind, sealed for key. The
// payload aliases data.
func Open(kind byte, key, data []byte) (Value, error) {
	if len(data) == 0 {
		return Value{}, errs.Corrupt("stored value is missing")
	}
	v, n := parse(data)
	if n != len(data) || v.Kind != kind ||
		keyedSum(key, data[:n-crc32.Size]) != binary.BigEndian.Uint32(data[n-crc32.Size:]) {
		return Value{}, errs.Corrupt("checksum mismatch")
	}
	return v, nil
}
