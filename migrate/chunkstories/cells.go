package chunkstories

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"sync"

	"github.com/pierrec/lz4/v4"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Layout is the byte order and the bit fields of a cell. A headerless region
// file does not say which it has.
type Layout string

// The layouts that the game has had.
const (
	// Layout2015 is big-endian, with meta in bits 16-19, sunlight in 20-23 and
	// block light in 24-27. The unused bits 28-31 become the high half of meta.
	Layout2015 Layout = "2015"
	// Layout2017 is big-endian, with the fields of a [voxel.Cell].
	Layout2017 Layout = "2017"
	// LayoutModern is little-endian, with the fields of a [voxel.Cell]. Every
	// region file with a header has it.
	LayoutModern Layout = "modern"
)

func (l Layout) cell(b []byte) voxel.Cell {
	c := binary.LittleEndian.Uint32(b)
	if l != LayoutModern {
		c = bits.ReverseBytes32(c)
	}
	if l == Layout2015 {
		c = c&0xF000FFFF | c&0x000F0000<<8 | c&0x0FF00000>>4
	}
	return voxel.Cell(c)
}

const (
	cellBytes  = 4
	chunkBytes = cellBytes * chunk.Volume
	layerCells = chunk.Size * chunk.Size

	// maxBlockBytes is the most that LZ4 makes of a chunk's cells.
	maxBlockBytes = chunkBytes + chunkBytes/255 + 16
)

// The game numbers a chunk's cells with z fastest, then y, then x.
func gameIndex(i chunk.Index) int {
	p := i.Local()
	return (p.X*chunk.Size+p.Y)*chunk.Size + p.Z
}

func fromGameIndex(i int) chunk.Index {
	return chunk.IndexOf(voxel.At(i/layerCells, i/chunk.Size%chunk.Size, i%chunk.Size))
}

// A cellBuffer is the memory to convert one chunk.
type cellBuffer struct {
	bytes [chunkBytes]byte
	cells [chunk.Volume]voxel.Cell
}

var cellBuffers = sync.Pool{New: func() any { return new(cellBuffer) }}

func decodeCells(block []byte, layout Layout) (*chunk.Chunk, error) {
	buf := cellBuffers.Get().(*cellBuffer)
	defer cellBuffers.Put(buf)
	switch n, err := lz4.UncompressBlock(block, buf.bytes[:]); {
	case err != nil:
		return nil, errors.New("the cells are not an LZ4 block of a chunk's size")
	case n != chunkBytes:
		return nil, fmt.Errorf("the cells decompress to %d bytes instead of %d", n, chunkBytes)
	}
	// Neighbours are mostly equal, and comparing costs less than converting.
	var last uint32
	var cell voxel.Cell
	for i := range chunk.Volume {
		b := buf.bytes[i*cellBytes:][:cellBytes]
		if word := binary.LittleEndian.Uint32(b); word != last {
			last, cell = word, layout.cell(b)
		}
		buf.cells[fromGameIndex(i)] = cell
	}
	c := new(chunk.Chunk)
	c.Write(0, buf.cells[:])
	return c, nil
}

// encodeCells returns the LZ4 block of buf.cells, in LayoutModern.
func (buf *cellBuffer) encodeCells() ([]byte, error) {
	for i := range chunk.Volume {
		binary.LittleEndian.PutUint32(buf.bytes[i*cellBytes:], uint32(buf.cells[fromGameIndex(i)]))
	}
	return compress(buf.bytes[:])
}

func compress(data []byte) ([]byte, error) {
	block := make([]byte, lz4.CompressBlockBound(len(data)))
	n, err := lz4.CompressBlock(data, block, nil)
	return block[:n], err
}
