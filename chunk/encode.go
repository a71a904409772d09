package chunk

import (
	"encoding/binary"
	"sync"

	"github.com/voxeldb/voxeldb/internal/compress"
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

	low, high   plane
	steps       steps
	raw, packed []byte
}

func (e *encoder) encode(c *Chunk) []byte {
	clear(e.entries)
	e.palette = e.palette[:0]
	for y, l := range c.layers {
		e.number(l.plain(), e.low.layer(y), e.high.layer(y))
	}
	raw := binary.AppendUvarint(e.raw[:0], uint64(len(e.palette)))
	for shift := 24; shift >= 0; shift -= 8 {
		for _, cell := range e.palette {
			raw = append(raw, uint8(cell>>shift))
		}
	}
	if raw = e.low.append(raw, &e.steps); len(e.palette) > maxPalette {
		raw = e.high.append(raw, &e.steps)
	}
	e.raw = raw
	return raw
}

// number writes the palette numbers of a plain layer's cells.
func (e *encoder) number(l *layer, low, high *[area]uint8) {
	if l != nil && l.index == nil {
		for i, cell := range l.palette {
			entry := e.entry(cell)
			low[i], high[i] = uint8(entry), uint8(entry>>8)
		}
		return
	}
	if l == nil {
		l = l.clone()
	}
	var known [maxPalette]uint16 // each entry's number, plus one
	var previous, lows, highs uint64
	for i := 0; i < area; i += 8 {
		if word := binary.LittleEndian.Uint64(l.index[i:]); i == 0 || word != previous {
			previous = word
			for range 8 {
				own := uint8(word)
				if known[own] == 0 {
					known[own] = e.entry(l.palette[own]) + 1
				}
				entry := uint64(known[own] - 1)
				word, lows, highs = word>>8, lows>>8|entry<<56, highs>>8|entry>>8<<56
			}
		}
		binary.LittleEndian.PutUint64(low[i:], lows)
		binary.LittleEndian.PutUint64(high[i:], highs)
	}
}

// entry finds or adds a cell in the palette.
func (e *encoder) entry(cell voxel.Cell) uint16 {
	guess := &e.recent[uint32(cell)*0x9E3779B1>>23]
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
