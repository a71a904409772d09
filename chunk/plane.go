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
	s := steps{r.Bytes(), r.Bytes(), r.Bytes()}
	for i := planeStart; i < planeEnd; {
		code, lengths := next(&s.codes), &s.runs
		if code < len(neighbours) {
			lengths = &s.copies
		}
		end := i + next(lengths) + 1
		if end > planeEnd || code >= len(neighbours)+limit {
			r.Fail()
			return
		}
		if code < len(neighbours) {
			for distance := neighbours[code]; i < end; i += stride {
				*(*[stride]uint8)(p[i:]) = [stride]uint8(p[i-distance:])
			}
		} else {
			for word := uint64(code-len(neighbours)) * everyByte; i < end; i += stride {
				binary.LittleEndian.PutUint64(p[i:], word)
				binary.LittleEndian.PutUint64(p[i+8:], word)
			}
		}
		i = end
	}
	if len(s.codes)+len(s.runs)+len(s.copies) > 0 {
		r.Fail()
	}
}

// next takes a uvarint from a stream. If there is none, or it is too large for a
// code or a length, the result is Volume, which is too.
func next(stream *[]byte) int {
	if s := *stream; len(s) > 0 && s[0] < 0x80 {
		*stream = s[1:]
		return int(s[0])
	}
	return nextLong(stream)
}

func nextLong(stream *[]byte) int {
	v, n := binary.Uvarint(*stream)
	if n <= 0 {
		return Volume
	}
	*stream = (*stream)[n:]
	return int(min(v, Volume))
}
