package nbt

import (
	"fmt"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// The limits, both inclusive. Exceeding one matches store.ErrTooLarge.
const (
	MaxDepth  = 512     // of nested lists and compounds, as in the game
	MaxValues = 1 << 22 // in one document; an array counts as one
)

var errTooDeep = fmt.Errorf("%w: nested more than %d levels deep", errs.ErrTooLarge, MaxDepth)

// A cursor reads big-endian data. After its first error it yields only zeros.
type cursor struct {
	data   []byte
	at     int
	values int // announced so far; at most MaxValues
	err    error
}

func (c *cursor) fail(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf("byte %d: %w", c.at, fmt.Errorf(format, args...))
	}
}

// holds returns n if the remaining data is long enough for n items of at least size
// bytes. Otherwise it sets the error.
func (c *cursor) holds(n int64, size int) int {
	switch left := int64(len(c.data) - c.at); {
	case n < 0:
		c.fail("negative length %d", n)
	case n*int64(size) > left:
		c.fail("cut short: %d bytes are needed and %d remain", n*int64(size), left)
	case c.err == nil:
		return int(n)
	}
	return 0
}

// admit counts n more values and returns n, or fails if they are too many.
func (c *cursor) admit(n int) int {
	if n > MaxValues-c.values {
		c.fail("%w: more than %d values", errs.ErrTooLarge, MaxValues)
		return 0
	}
	c.values += n
	return n
}

func (c *cursor) take(n int64) []byte {
	start := c.at
	c.at += c.holds(n, 1)
	return c.data[start:c.at:c.at]
}

func (c *cursor) uint(size int64) (v uint64) {
	for _, b := range c.take(size) {
		v = v<<8 | uint64(b)
	}
	return v
}
