package syntax

import (
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// The limits on one value. Depth counts nested arrays and maps.
const (
	MaxBytes = 16 << 20
	MaxDepth = 512
)

// The errors for a value that exceeds a limit.
var (
	ErrTooLong = fmt.Errorf("%w: value is over %d MiB", errs.ErrTooLarge, MaxBytes>>20)
	ErrTooDeep = fmt.Errorf("%w: value is cyclic or over %d levels deep", errs.ErrTooLarge, MaxDepth)
)

// ErrIncomplete is returned for input that ends before its value does.
var ErrIncomplete = errors.New("malformed msgpack: the value is cut short")

// Validate checks that b is exactly one value, within the limits.
func Validate(b []byte) error {
	var s Scanner
	return s.Scan(b)
}

// A Scanner validates one value as its bytes arrive. It does not recurse or allocate.
type Scanner struct {
	// Outer is the number of levels that enclose the value.
	Outer int

	pos     int              // the number of bytes validated so far
	depth   int              // the number of arrays and maps that are open at pos
	pending [MaxDepth]uint32 // for each open array or map, the number of values still to come
}

// Scan checks b, which must extend the b of the previous call. It returns nil
// if b is exactly one value, and [ErrIncomplete] if it may yet become one.
func (s *Scanner) Scan(b []byte) error {
	if len(b) > MaxBytes {
		return ErrTooLong
	}
	for s.pos == 0 || s.depth > 0 {
		t, rest := Next(b[s.pos:])
		if t.Kind == Invalid {
			if len(rest) > 0 && layouts[rest[0]].kind == Invalid {
				return fmt.Errorf("malformed msgpack: reserved code %#x at byte %d", rest[0], s.pos)
			}
			return ErrIncomplete
		}
		if (t.Kind == Array || t.Kind == Map) && s.Outer+s.depth >= MaxDepth {
			return ErrTooDeep
		}
		s.pos = len(b) - len(rest)
		if n := t.children(); n > 0 {
			s.pending[s.depth] = uint32(min(n, MaxBytes)) // the clamp is safe: input within the limit has fewer values
			s.depth++
			continue
		}
		for ; s.depth > 0; s.depth-- {
			if s.pending[s.depth-1]--; s.pending[s.depth-1] > 0 {
				break
			}
		}
	}
	if s.pos < len(b) {
		return fmt.Errorf("malformed msgpack: %d bytes follow the value", len(b)-s.pos)
	}
	return nil
}
