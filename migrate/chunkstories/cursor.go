package chunkstories

import (
	"encoding/binary"
	"fmt"

	"github.com/voxeldb/voxeldb/migrate/internal/mutf8"
	"github.com/voxeldb/voxeldb/store"
)

// A cursor reads what Java's DataOutput wrote. After its first error it gives
// zeros, so that a caller checks once. Each read names its part for that error.
type cursor struct {
	rest []byte
	err  error
}

func (c *cursor) failf(format string, args ...any) {
	if c.err == nil {
		c.rest, c.err = nil, fmt.Errorf(format, args...)
	}
}

// bytes returns the next n bytes, without copying them.
func (c *cursor) bytes(n int, part string) []byte {
	switch {
	case n < 0:
		c.failf("the length of %s is %d", part, n)
	case n > len(c.rest):
		c.failf("cut short in %s: %d of %d bytes are there", part, len(c.rest), n)
	}
	if c.err != nil {
		return nil
	}
	b := c.rest[:n:n]
	c.rest = c.rest[n:]
	return b
}

func (c *cursor) unsigned(n int, part string) uint64 {
	var padded [8]byte
	copy(padded[len(padded)-n:], c.bytes(n, part))
	return binary.BigEndian.Uint64(padded[:])
}

func (c *cursor) byte(part string) byte   { return byte(c.unsigned(1, part)) }
func (c *cursor) int16(part string) int   { return int(int16(c.unsigned(2, part))) }
func (c *cursor) int32(part string) int   { return int(int32(c.unsigned(4, part))) }
func (c *cursor) int64(part string) int64 { return int64(c.unsigned(8, part)) }

// section returns the bytes that follow a 32-bit length.
func (c *cursor) section(limit int, part string) []byte {
	n := c.int32(part)
	if n > limit {
		c.failf("%w: the length of %s is %d, and the limit is %d", store.ErrTooLarge, part, n, limit)
	}
	return c.bytes(n, part)
}

// encodedUTF returns the bytes that follow a 16-bit length.
func (c *cursor) encodedUTF(part string) []byte { return c.bytes(int(c.unsigned(2, part)), part) }

func (c *cursor) utf(part string) string {
	s, err := mutf8.Decode(string(c.encodedUTF(part)))
	if err != nil {
		c.failf("%s: %w", part, err)
	}
	return s
}
