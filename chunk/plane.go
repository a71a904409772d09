package chunk

import (
	"encoding/binary"
	"math/bits"

	"github.com/voxeldb/voxeldb/internal/wire"
)

// neighbours are the distances, in index order, from which a stretch of a plane
// may be copied: the layer below, the previous row, and those next to them.
// Terrain is so like its neighbours that this halves the number of plain runs.
var neighbours = [...]int{area, Size, Size - 1, Size + 1, area + Size, area - Size, area - 1, area + 1}

const (
	// A plane has zeros before it, for the first layer to copy from, and slack
	// after it, to be read and written in words.
	planeStart = area + Size
	planeEnd   = planeStart + Volume
	stride     = 16
)

// A plane has a byte for each cell of a chunk. It is stored as steps, each a run
// of one byte or a copy from a neighbour.
type plane [planeEnd + stride]uint8

func (p *plane) layer(y int) *[area]uint8 { return (*[area]uint8)(p[planeStart+y*area:]) }

func (p *plane) word(i int) uint64 { return binary.LittleEndian.Uint64(p[i:]) }

// matching returns how many bytes from i on equal those at a distance before them.
func (p *plane) matching(i, distance int) int {
	for end := i; end < planeEnd; end += 8 {
		if diff := p.word(end) ^ p.word(end-distance); diff != 0 {
			return min(end+bits.TrailingZeros64(diff)/8, planeEnd) - i
		}
	}
	return planeEnd - i
}

// step returns the code and the length of the longest step from i.
func (p *plane) step(i int) (code, n int) {
	code, n = len(neighbours)+int(p[i]), 1+p.matching(i+1, 1)
	// Only a neighbour that agrees at both ends can be longer. Finding those
	// without branching takes half the time.
	first, last := (*[planeStart + 1]uint8)(p[i-planeStart:]), (*[planeStart + 1]uint8)(p[i+n-planeStart:])
	var hopeful uint32
	for k, distance := range &neighbours {
		differs := first[planeStart] ^ first[planeStart-distance] | (last[planeStart] ^ last[planeStart-distance])
		hopeful |= (uint32(differs) - 1) >> 31 << k
	}
	for ; hopeful != 0; hopeful &= hopeful - 1 {
		k := bits.TrailingZeros32(hopeful)
		if m := p.matching(i, neighbours[k]); m > n {
			code, n = k, m
		}
	}
	return code, n
}

// steps are the parts of an encoded plane. Each compresses best with its like.
type steps struct{ codes, runs, copies []byte }

// append appends p, always taking the longest step. The scratch is reused.
func (p *plane) append(dst []byte, s *steps) []byte {
	codes, runs, copies := s.codes[:0], s.runs[:0], s.copies[:0]
	for i := planeStart; i < planeEnd; {
		code, n := p.step(i)
		if codes = binary.AppendUvarint(codes, uint64(code)); code < len(neighbours) {
			copies = binary.AppendUvarint(copies, uint64(n-1))
		} else {
			runs = binary.AppendUvarint(runs, uint64(n-1))
		}
		i += n
	}
	*s = steps{codes, runs, copies}
	return wire.AppendBytes(wire.AppendBytes(wire.AppendBytes(dst, codes), runs), copies)
}

// read fills p from r, with bytes below limit, or else fails r.
func (p *plane) read(r *wire.Reader, limit int) {
	codes := stream{bytes: r.Bytes()}
	runs, copies := stream{bytes: r.Bytes()}, stream{bytes: r.Bytes()}
	for i, end := planeStart, 0; i < planeEnd; i = end {
		if code := codes.next(); code < len(neighbours) {
			if end = i + copies.next() + 1; end > planeEnd {
				r.Fail()
				return
			}
			for distance := neighbours[code]; i < end; i += stride {
				*(*[stride]uint8)(p[i:]) = [stride]uint8(p[i-distance:])
			}
		} else {
			if end = i + runs.next() + 1; end > planeEnd || code >= len(neighbours)+limit {
				r.Fail()
				return
			}
			for word := uint64(code-len(neighbours)) * everyByte; i < end; i += stride {
				out := (*[stride]uint8)(p[i:])
				binary.LittleEndian.PutUint64(out[:], word)
				binary.LittleEndian.PutUint64(out[8:], word)
			}
		}
	}
	if codes.at != len(codes.bytes) || runs.at != len(runs.bytes) || copies.at != len(copies.bytes) {
		r.Fail()
	}
}

// A stream is a list of uvarints.
type stream struct {
	bytes []byte
	at    int
}

// next takes a number. If there is none of up to three bytes, the result is
// Volume, which is too large for a code or a length.
func (s *stream) next() (v int) {
	for shift := 0; s.at < len(s.bytes) && shift <= 14; shift += 7 {
		b := s.bytes[s.at]
		s.at++
		if v |= int(b&0x7F) << shift; b < 0x80 {
			return v
		}
	}
	return Volume
}
