// Package wire reads the integers and byte strings that stored values are made of.
package wire

import (
	"encoding/binary"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// AppendBytes appends the length of b as a uvarint, and then b.
func AppendBytes[T ~string | ~[]byte](dst []byte, b T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(b))), b...)
}

// A Reader consumes a byte slice. After the first malformed field every read
// gives zero, so callers check once, with [Reader.Close].
type Reader struct {
	rest   []byte
	failed bool
}

// NewReader returns a Reader of b. The slices that it returns alias b.
func NewReader(b []byte) *Reader { return &Reader{rest: b} }

// Len returns the number of unread bytes.
func (r *Reader) Len() int { return len(r.rest) }

// Fail marks the input as malformed.
func (r *Reader) Fail() { r.rest, r.failed = nil, true }

// Failed reports whether the input was found to be malformed.
func (r *Reader) Failed() bool { return r.failed }

// Close returns an ErrCorrupt if the input was malformed or is not used up.
func (r *Reader) Close(what string) error {
	if r.failed || len(r.rest) > 0 {
		return errs.Corrupt("malformed %s", what)
	}
	return nil
}

// Take reads n bytes.
func (r *Reader) Take(n int) []byte {
	if n < 0 || n > len(r.rest) {
		r.Fail()
		return nil
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

// Peek returns all that is left, without reading it.
func (r *Reader) Peek() []byte { return r.rest }

// Rest reads all that is left.
func (r *Reader) Rest() []byte { return r.Take(len(r.rest)) }

// Bytes reads what [AppendBytes] wrote.
func (r *Reader) Bytes() []byte { return r.Take(r.Int(len(r.rest))) }

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if len(r.rest) == 0 {
		r.failed = true
		return 0
	}
	b := r.rest[0]
	r.rest = r.rest[1:]
	return b
}

// Uint16 reads a big-endian uint16.
func (r *Reader) Uint16() uint16 {
	if b := r.Take(2); b != nil {
		return binary.BigEndian.Uint16(b)
	}
	return 0
}

// Uint32 reads a big-endian uint32.
func (r *Reader) Uint32() uint32 {
	if b := r.Take(4); b != nil {
		return binary.BigEndian.Uint32(b)
	}
	return 0
}

// Uint64 reads a big-endian uint64.
func (r *Reader) Uint64() uint64 {
	if b := r.Take(8); b != nil {
		return binary.BigEndian.Uint64(b)
	}
	return 0
}

// Uvarint reads an unsigned varint.
func (r *Reader) Uvarint() uint64 {
	if len(r.rest) > 0 && r.rest[0] < 0x80 {
		return uint64(r.Byte())
	}
	v, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.Fail()
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

// SkipVarints passes n varints of either kind.
func (r *Reader) SkipVarints(n int) {
	i := 0
	for ; n > 0 && i < len(r.rest); i++ {
		n -= int(^r.rest[i] >> 7)
	}
	if r.rest = r.rest[i:]; n > 0 {
		r.Fail()
	}
}

// Varint reads a zigzag varint.
func (r *Reader) Varint() int64 {
	v := r.Uvarint()
	return int64(v>>1) ^ -int64(v&1)
}

// Int reads an unsigned varint that may not exceed limit.
func (r *Reader) Int(limit int) int {
	v := r.Uvarint()
	if limit < 0 || v > uint64(limit) {
		r.Fail()
		return 0
	}
	return int(v)
}
