package chunk

import (
	"encoding/binary"
	"sync"

	"github.com/voxeldb/voxeldb/internal/compress"
	"github.com/voxeldb/voxeldb/internal/wire"
	"github.com/voxeldb/voxeldb/voxel"
)

// The first byte of an encoded chunk. docs/format.md describes what follows.
const (
	codecUniform = 0
	codecRuns    = 1
)

const (
	lightShift            = 16
	lightBits  voxel.Cell = 0xFF << lightShift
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
	return compress.Pack(append(dst, codecRuns), e.encode(c), compress.Fast), nil
}

var encoders = sync.Pool{New: func() any { return &encoder{entries: map[voxel.Cell]uint16{}} }}

// An encoder splits cells into a block plane and a light plane, each as runs.
// Apart, they repeat far more than whole cells do.
type encoder struct {
	entries map[voxel.Cell]uint16 // of palette
	recent  [256]uint16           // guesses at entries, by hash
	palette []voxel.Cell          // unlit, in order of first use

	blocks                             []uint16 // a palette entry for each run
	blockLengths, lights, lightLengths []byte
	raw                                []byte
}

func (e *encoder) encode(c *Chunk) []byte {
	clear(e.entries)
	e.palette, e.blocks = e.palette[:0], e.blocks[:0]
	e.blockLengths, e.lights, e.lightLengths = e.blockLengths[:0], e.lights[:0], e.lightLengths[:0]

	previous, blockRun, lightRun := c.At(0), 0, 0
	for cell, n := range c.Runs() {
		if (cell^previous)&^lightBits != 0 {
			e.addBlocks(previous, blockRun)
			blockRun = 0
		}
		if (cell^previous)&lightBits != 0 {
			e.addLights(previous, lightRun)
			lightRun = 0
		}
		previous, blockRun, lightRun = cell, blockRun+n, lightRun+n
	}
	e.addBlocks(previous, blockRun)
	e.addLights(previous, lightRun)
	return e.join()
}

func (e *encoder) addBlocks(cell voxel.Cell, n int) {
	cell &^= lightBits
	guess := &e.recent[uint32(cell)*0x9E3779B1>>24]
	if int(*guess) >= len(e.palette) || e.palette[*guess] != cell {
		entry, known := e.entries[cell]
		if !known {
			entry = uint16(len(e.palette))
			e.entries[cell] = entry
			e.palette = append(e.palette, cell)
		}
		*guess = entry
	}
	e.blocks = append(e.blocks, *guess)
	e.blockLengths = binary.AppendUvarint(e.blockLengths, uint64(n-1))
}

func (e *encoder) addLights(cell voxel.Cell, n int) {
	e.lights = append(e.lights, uint8(cell>>lightShift))
	e.lightLengths = binary.AppendUvarint(e.lightLengths, uint64(n-1))
}

func (e *encoder) join() []byte {
	raw := binary.AppendUvarint(e.raw[:0], uint64(len(e.palette)))
	for _, cell := range e.palette {
		raw = append(binary.BigEndian.AppendUint16(raw, uint16(cell.ID())), cell.Meta())
	}
	raw = binary.AppendUvarint(raw, uint64(len(e.blocks)))
	for _, entry := range e.blocks {
		if len(e.palette) > maxPalette {
			raw = append(raw, uint8(entry>>8))
		}
		raw = append(raw, uint8(entry))
	}
	raw = wire.AppendBytes(raw, e.blockLengths)
	raw = wire.AppendBytes(raw, e.lights)
	e.raw = wire.AppendBytes(raw, e.lightLengths)
	return e.raw
}
