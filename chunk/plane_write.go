package chunk

import (
	"encoding/binary"
	"math/bits"

	"github.com/voxeldb/voxeldb/internal/base/wire"
)

const (
	lowBits  = 0x7F * everyByte
	highBits = 0x80 * everyByte
)

// nonzero returns a word with the high bit set of each byte that is not 0 in w.
func nonzero(w uint64) uint64 { return (w&lowBits + lowBits | w) & highBits }

// A planeWriter is the scratch space for encoding a plane.
type planeWriter struct {
	// differs has bit k of a byte set if it is not the same as its neighbour k.
	differs plane
	// The parts of the steps. Each compresses best with its like.
	codes, runs, copies []byte
}

// compare fills in w.differs, with the neighbours spelt out in their order. If every
// byte of p is small, below 0x80, each comparison takes two steps fewer.
func (w *planeWriter) compare(p *plane, small bool) {
	const window = planeStart + 8
	for i := planeStart; i < planeEnd; i += 8 {
		around := (*[window]uint8)(p[i-planeStart:])
		own := binary.LittleEndian.Uint64(around[planeStart:])
		xor := func(distance int) uint64 { return own ^ binary.LittleEndian.Uint64(around[planeStart-distance:]) }
		var differs uint64
		if small {
			from := func(distance int) uint64 { return (xor(distance) + lowBits) & highBits }
			differs = from(area)>>7 | from(Size)>>6 | from(Size-1)>>5 | from(Size+1)>>4 |
				from(area+Size)>>3 | from(area-Size)>>2 | from(area-1)>>1 | from(area+1)
		} else {
			for k, distance := range neighbours {
				differs |= nonzero(xor(distance)) >> (7 - k)
			}
		}
		binary.LittleEndian.PutUint64(w.differs[i:], differs)
	}
	binary.LittleEndian.PutUint64(w.differs[planeEnd:], 1<<64-1)
}

// longestCopy returns the neighbour that agrees for longest from i on, and how long.
func (w *planeWriter) longestCopy(i int) (code, n int) {
	var out uint64 // the neighbours that have differed so far
	for ; ; n += 8 {
		// Each byte of gone has those that differ there or before.
		gone := w.differs.word(i+n) | out
		gone |= gone << 8
		gone |= gone << 16
		gone |= gone << 32
		if gone>>56 == 0xFF {
			agreed := (bits.Len64(^gone) + 7) >> 3 // bytes
			beforeLast := uint8((gone<<8 | out) >> (8 * agreed & 63))
			return bits.TrailingZeros8(^beforeLast), n + agreed
		}
		out = gone >> 56
	}
}

// run returns how many times byte i repeats.
func (p *plane) run(i int) int {
	same := uint64(p[i]) * everyByte
	for end := i; end < planeEnd; end += 8 {
		if diff := p.word(end) ^ same; diff != 0 {
			return min(end+bits.TrailingZeros64(diff)/8, planeEnd) - i
		}
	}
	return planeEnd - i
}

// append appends p, whose bytes are below limit, always taking the longest step.
func (w *planeWriter) append(dst []byte, p *plane, limit int) []byte {
	w.compare(p, limit <= 0x80)
	codes, runs, copies := w.codes[:0], w.runs[:0], w.copies[:0]
	for i := planeStart; i < planeEnd; {
		code, n := w.longestCopy(i)
		if run := p.run(i); run >= n {
			codes, runs = binary.AppendUvarint(codes, uint64(len(neighbours)+int(p[i]))), binary.AppendUvarint(runs, uint64(run-1))
			i += run
		} else {
			codes, copies = append(codes, uint8(code)), binary.AppendUvarint(copies, uint64(n-1))
			i += n
		}
	}
	w.codes, w.runs, w.copies = codes, runs, copies
	return wire.AppendBytes(wire.AppendBytes(wire.AppendBytes(dst, codes), runs), copies)
}
