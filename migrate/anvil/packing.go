package anvil

import (
	"fmt"
	"math/bits"

	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
)

// indexWidth returns the bits that an index into n entries takes.
func indexWidth(n int) int { return bits.Len(uint(n - 1)) }

// unpackIndexes returns count indexes below limit, of at least width bits each.
//
// The length of data tells padded from tight packing: where both have the same length,
// they also have the same bits. So the data version, which may be missing or set by a
// tool, is not needed.
func unpackIndexes(data nbt.LongArray, count, width, limit int) ([]uint16, error) {
	const wordBits, widest = 64, 16
	out := make([]uint16, count)
	perWord := wordBits / width
	padded, tightWidth := (count+perWord-1)/perWord, len(data)/(count/wordBits)
	switch {
	case len(data) == padded:
		unpackPadded(out, data, width)
	case len(data)%(count/wordBits) == 0 && width <= tightWidth && tightWidth <= widest:
		unpackTight(out, data, tightWidth) // Up to 1.15, the game also accepts more bits than needed.
	default:
		return nil, fmt.Errorf("the data has %d longs, and a palette of %d needs %d", len(data), limit, padded)
	}
	for i, n := range out {
		if int(n) >= limit {
			return nil, fmt.Errorf("value %d is entry %d of a palette of %d", i, n, limit)
		}
	}
	return out, nil
}

// unpackPadded reads values that never span two words.
func unpackPadded(out []uint16, data nbt.LongArray, width int) {
	mask := uint16(1)<<width - 1
	for _, word := range data {
		n := min(64/width, len(out))
		for i := range out[:n] {
			out[i] = uint16(word) & mask
			word >>= uint(width)
		}
		out = out[n:]
	}
}

func unpackTight(out []uint16, data nbt.LongArray, width int) {
	mask := uint16(1)<<width - 1
	for i := range out {
		word, shift := i*width/64, i*width%64
		v := uint64(data[word]) >> shift
		if shift+width > 64 {
			v |= uint64(data[word+1]) << (64 - shift)
		}
		out[i] = uint16(v) & mask
	}
}

// nibbles holds four bits for each cell of a section. Nil is all zero.
type nibbles []byte

func (n nibbles) at(i int) uint8 {
	if n == nil {
		return 0
	}
	return n[i>>1] >> (i & 1 * 4) & 0xf
}

// set gives cell i, which must have been 0, the low four bits of v.
func (n *nibbles) set(i int, v uint8) {
	if v &= 0xf; v == 0 {
		return
	}
	if *n == nil {
		*n = make(nibbles, sectionCells/2)
	}
	(*n)[i>>1] |= v << (i & 1 * 4)
}

func (n nibbles) isZero() bool { return allZero(n) }
