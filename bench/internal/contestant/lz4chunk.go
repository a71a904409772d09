package contestant

import (
	"encoding/binary"
	"errors"
	"slices"
	"sync"

	"github.com/pierrec/lz4/v4"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

const chunkShift = 5

// An lz4Chunk is a 32³ cube as Chunk Stories holds it: little-endian cells, z
// fastest, then y, then x. Its blob is a record of a version 0x2E region file.
type lz4Chunk [4 * chunk.Volume]byte

const (
	recordHeader = 5 // the kind, and the length of the LZ4 block
	// A record ends with its components and its entities, as JSON behind a length.
	recordTrailer = "\x00\x02[]\x00\x02[]"
)

type lz4Scratch struct {
	compressor lz4.Compressor
	record     []byte
}

var lz4Scratches = sync.Pool{New: func() any {
	return &lz4Scratch{record: make([]byte, recordHeader+lz4.CompressBlockBound(len(lz4Chunk{})))}
}}

func lz4Offset(i int) int {
	const mask = chunk.Size - 1
	x, z, y := i&mask, i>>chunkShift&mask, i>>(2*chunkShift)&mask
	return 4 * (x<<(2*chunkShift) | y<<chunkShift | z)
}

func packLZ4(cells []voxel.Cell) cube {
	c := new(lz4Chunk)
	// In the order of the output, whose planes of x would otherwise evict each other.
	for y := range chunk.Size {
		layer := cells[y<<(2*chunkShift):]
		for x := range chunk.Size {
			line := c[lz4Offset(y<<(2*chunkShift)|x):]
			for z := range chunk.Size {
				binary.LittleEndian.PutUint32(line[4*z:], uint32(layer[z<<chunkShift|x]))
			}
		}
	}
	return c
}

func decodeLZ4(record []byte) (cube, error) {
	if len(record) < recordHeader+len(recordTrailer) {
		return nil, errors.New("a short chunk record")
	}
	c := new(lz4Chunk)
	_, err := lz4.UncompressBlock(record[recordHeader:len(record)-len(recordTrailer)], c[:])
	return c, err
}

func (c *lz4Chunk) set(i int, cell voxel.Cell) {
	binary.LittleEndian.PutUint32(c[lz4Offset(i):], uint32(cell))
}

func (c *lz4Chunk) unpack(dst []voxel.Cell) {
	for i := range dst {
		dst[i] = voxel.Cell(binary.LittleEndian.Uint32(c[lz4Offset(i):]))
	}
}

func (c *lz4Chunk) encode() []byte {
	s := lz4Scratches.Get().(*lz4Scratch)
	defer lz4Scratches.Put(s)
	n, _ := s.compressor.CompressBlock(c[:], s.record[recordHeader:]) // fails only without room for the bound
	s.record[0] = 1
	binary.BigEndian.PutUint32(s.record[1:], uint32(n))
	return slices.Concat(s.record[:recordHeader+n], []byte(recordTrailer))
}

func (c *lz4Chunk) bytes() int64 { return int64(len(c)) }
