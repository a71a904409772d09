package chunk

import (
	"github.com/voxeldb/voxeldb/internal/base/wire"
)

// A planeReader has a plane and, after it, a stride of each byte, so that a run
// is a copy too.
type planeReader struct {
	bytes   [planeBytes + maxPalette*stride]uint8
	lengths []byte
}

// A source is where a step at i copies from: i&moves + offset.
type source struct{ moves, offset int32 }

var sources = func() (byCode [len(neighbours) + maxPalette]source) {
	for code := range byCode {
		if run := code - len(neighbours); run < 0 {
			byCode[code] = source{-1, int32(-neighbours[code])}
		} else {
			byCode[code] = source{0, int32(planeBytes + run*stride)}
		}
	}
	return byCode
}()

func newPlaneReader() *planeReader {
	p := new(planeReader)
	for i := range maxPalette * stride {
		p.bytes[planeBytes+i] = uint8(i / stride)
	}
	return p
}

func (p *planeReader) plane() *plane { return (*plane)(p.bytes[:]) }

// read fills the plane from r, with bytes below limit, or else fails r.
func (p *planeReader) read(r *wire.Reader, limit int) {
	codes, runs, copies := r.Bytes(), r.Bytes(), r.Bytes()
	p.lengths = append(append(p.lengths[:0], runs...), copies...)
	if !p.follow(codes, len(runs), sources[:len(neighbours)+limit]) {
		r.Fail()
	}
}

// follow takes the steps, and reports whether they were exactly a plane. The
// lengths of copies start at firstCopy.
func (p *planeReader) follow(codes []byte, firstCopy int, sources []source) bool {
	lengths, i := p.lengths, planeStart
	nextRun, nextCopy := 0, firstCopy
	for nextCode := 0; nextCode < len(codes); {
		code, size := int(codes[nextCode]), 1
		if code >= 0x80 {
			code, size = longNumber(codes[nextCode:])
		}
		if nextCode += size; code >= len(sources) {
			return false
		}
		moves, offset := int(sources[code].moves), int(sources[code].offset)
		at := nextCopy&moves | nextRun&^moves
		if uint(at) >= uint(len(lengths)) {
			return false
		}
		length, size := int(lengths[at]), 1
		if length >= 0x80 {
			length, size = longNumber(lengths[at:])
		}
		nextRun, nextCopy = nextRun+size&^moves, nextCopy+size&moves
		end := i + length + 1
		if end > planeEnd {
			return false
		}
		for ; i < end; i += stride {
			// In halves, as a neighbour may be less than a stride away.
			from, to := (*[stride]uint8)(p.bytes[i&moves+offset:]), (*[stride]uint8)(p.bytes[i:])
			*(*[stride / 2]uint8)(to[:]) = [stride / 2]uint8(from[:])
			*(*[stride / 2]uint8)(to[stride/2:]) = [stride / 2]uint8(from[stride/2:])
		}
		i = end
	}
	return i == planeEnd && nextRun == firstCopy && nextCopy == len(lengths)
}

// longNumber returns the uvarint of two or three bytes that starts b, and its size.
// If there is none, it returns Volume, which is too large for a code or a length.
func longNumber(b []byte) (v, size int) {
	switch {
	case len(b) > 1 && b[1] < 0x80:
		return int(b[0]&0x7F) | int(b[1])<<7, 2
	case len(b) > 2 && b[2] < 0x80:
		return int(b[0]&0x7F) | int(b[1]&0x7F)<<7 | int(b[2])<<14, 3
	}
	return Volume, 0
}
