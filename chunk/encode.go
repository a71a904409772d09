package chunk

import (
	"encoding/binary"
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

var encoders = sync.Pool{New: func() any { return &encoder{entries: map[voxel.Cell]uint16{}} }}

// An encoder gives a chunk one palette, and each cell's number in it as a plane
// of low bytes and, if need be, one of high bytes.
type encoder struct {
	palette []voxel.Cell          // in order of first use
	entries map[voxel.Cell]uint16 // of palette
	recent  [512]uint16           // guesses at entries, by hash
	// known has the numbers of the entries of the last layer's own palette, which
	// the next often shares.
	known   [maxPalette]uint16
	knownOf *voxel.Cell

	low, high   plane
	writer      planeWriter
	raw, packed []byte
}

func (e *encoder) encode(c *Chunk) []byte {
	clear(e.entries)
	e.palette = e.palette[:0]
	for y, l := range c.layers {
		e.number(l.plain(), e.low.layer(y), e.high.layer(y))
	}
	e.knownOf = nil
	raw := binary.AppendUvarint(e.raw[:0], uint64(len(e.palette)))
	for shift := 24; shift >= 0; shift -= 8 {
		for _, cell := range e.palette {
			raw = append(raw, uint8(cell>>shift))
		}
	}
	if raw = e.writer.append(raw, &e.low); len(e.palette) > maxPalette {
		raw = e.writer.append(raw, &e.high)
	}
	e.raw = raw
	return raw
}

// number writes the palette numbers of a plain layer's cells.
func (e *encoder) number(l *layer, low, high *[area]uint8) {
	switch {
	case l.uniform():
		entry := e.entry(l.at(0))
		fill(low[:], uint8(entry))
		fill(high[:], uint8(entry>>8))
	case l.index == nil:
		for i, cell := range l.palette {
			entry := e.entry(cell)
			low[i], high[i] = uint8(entry), uint8(entry>>8)
		}
	default:
		e.renumber(l, low, high)
	}
}

// unknown is above every number in a palette.
const unknown = Volume

// renumber is number for a layer with an index.
func (e *encoder) renumber(l *layer, low, high *[area]uint8) {
	if &l.palette[0] != e.knownOf {
		e.knownOf = &l.palette[0]
		fill(e.known[:], unknown)
	}
	const group = 8
	for i := 0; i < area; i += group {
		in, out := (*[group]uint8)(l.index[i:]), (*[group]uint8)(low[i:])
		try := func(j int) uint16 {
			entry := e.known[in[j]]
			out[j] = uint8(entry)
			return entry
		}
		if try(0)|try(1)|try(2)|try(3)|try(4)|try(5)|try(6)|try(7) < maxPalette {
			*(*[group]uint8)(high[i:]) = [group]uint8{}
			continue
		}
		for j, own := range in {
			if e.known[own] == unknown {
				e.known[own] = e.entry(l.palette[own])
			}
			high[i+j] = uint8(try(j) >> 8)
		}
	}
}

// entry finds or adds a cell in the palette.
func (e *encoder) entry(cell voxel.Cell) uint16 {
	guess := &e.recent[hashOf(cell)>>23]
	if int(*guess) >= len(e.palette) || e.palette[*guess] != cell {
		entry, known := e.entries[cell]
		if !known {
			entry = uint16(len(e.palette))
			e.entries[cell] = entry
			e.palette = append(e.palette, cell)
		}
		*guess = entry
	}
	return *guess
}
