package chunk

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/voxeldb/voxeldb/internal/base/compress"
	"github.com/voxeldb/voxeldb/voxel"
)

// The first byte of an encoded chunk. docs/format.md describes what follows.
const (
	codecUniform = 0
	codecPlanes  = 1
)

// MarshalBinary returns the compressed form in which a world stores c, which
// also suits a network. It never fails.
func (c *Chunk) MarshalBinary() ([]byte, error) { return c.AppendBinary(nil) }

// AppendBinary appends the form of [Chunk.MarshalBinary] to dst. It never fails.
func (c *Chunk) AppendBinary(dst []byte) ([]byte, error) {
	if first := c.At(0); !c.Contains(func(cell voxel.Cell) bool { return cell != first }) {
		return binary.BigEndian.AppendUint32(append(dst, codecUniform), uint32(first)), nil
	}
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.packed = compress.Pack(append(e.packed[:0], codecPlanes), e.encode(c), compress.Fast)
	return append(dst, e.packed...), nil
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// An encoder renumbers a chunk's entries in order of first use, which drops the
// unused ones, and writes them as a plane of low bytes and, if need be, one of
// high bytes.
type encoder struct {
	palette    []voxel.Cell
	renumbered []uint16 // by the chunk's own entry; unnumbered until it is met
	// The first entries of a chunk that was decoded or written whole keep their numbers.
	// Adding same to eight entries sets the high bit of each that is not known to.
	same uint64

	low, high   plane
	writer      planeWriter
	raw, packed []byte
}

// unnumbered is above every entry of an encoded palette.
const unnumbered = Volume

func (e *encoder) encode(c *Chunk) []byte {
	e.palette, e.same = e.palette[:0], highBits
	size := max(len(c.palette), maxPalette)
	e.renumbered = slices.Grow(e.renumbered[:0], size)[:size]
	fill(e.renumbered, unnumbered)
	for y, low := range &c.low {
		switch {
		case c.wide != nil:
			e.renumberWide(c, y)
		case low.uniform():
			*e.low.layer(y) = uniformLayers[e.number(c, int(low[0]))]
		default:
			e.renumber(c, low, e.low.layer(y))
		}
	}
	raw := binary.AppendUvarint(e.raw[:0], uint64(len(e.palette)))
	for shift := 24; shift >= 0; shift -= 8 {
		for _, cell := range e.palette {
			raw = append(raw, uint8(cell>>shift))
		}
	}
	if raw = e.writer.append(raw, &e.low, len(e.palette)); len(e.palette) > maxPalette {
		raw = e.writer.append(raw, &e.high, unnumbered>>8)
	}
	e.raw = raw
	return raw
}

// number returns the encoded entry for one of c's own.
func (e *encoder) number(c *Chunk, entry int) uint16 {
	if e.renumbered[entry] == unnumbered {
		e.renumbered[entry], e.palette = uint16(len(e.palette)), append(e.palette, c.palette[entry])
		if e.same == uint64(0x80-entry)*everyByte && entry+1 == len(e.palette) && entry < 0x80 {
			e.same -= everyByte
		}
	}
	return e.renumbered[entry]
}

func (e *encoder) renumber(c *Chunk, from, to *layer) {
	const group = 8
	renumbered := (*[maxPalette]uint16)(e.renumbered)
	for i := 0; i < area; i += group {
		in, out := (*[group]uint8)(from[i:]), (*[group]uint8)(to[i:])
		if word := binary.LittleEndian.Uint64(in[:]); (word+e.same|word)&highBits == 0 {
			*out = *in
			continue
		}
		try := func(j int) uint16 {
			entry := renumbered[in[j]]
			out[j] = uint8(entry)
			return entry
		}
		if try(0)|try(1)|try(2)|try(3)|try(4)|try(5)|try(6)|try(7) >= unnumbered {
			for j, own := range in {
				out[j] = uint8(e.number(c, int(own)))
			}
		}
	}
}

func (e *encoder) renumberWide(c *Chunk, y int) {
	low, high := c.layersAt(y)
	for i := range area {
		entry := e.number(c, int(high[i])<<8|int(low[i]))
		e.low.layer(y)[i], e.high.layer(y)[i] = uint8(entry), uint8(entry>>8)
	}
}
