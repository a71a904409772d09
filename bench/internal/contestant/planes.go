package contestant

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/voxeldb/voxeldb/voxel"
)

const (
	sectionShift  = 4
	sectionVolume = 1 << (3 * sectionShift)

	lightPlane = 2 * sectionVolume
	metaPlane  = 3 * sectionVolume
	planesSize = 4 * sectionVolume
	// The decoder is faster when it may write a little past the end.
	decodeSlack = 16
)

// planes is a 16³ cube laid out like a Luanti map block: all ids, all light, all
// meta. It is cached in that form, so that encoding is only zstd.
type planes []byte

// The options are constant and valid, so neither constructor can fail.
var (
	zstdEncoder, _ = zstd.NewWriter(nil, zstd.WithEncoderCRC(false), zstd.WithWindowSize(2*planesSize))
	zstdDecoder, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(0))
	zstdBuffers    = sync.Pool{New: func() any { return new([2 * planesSize]byte) }}
)

func packPlanes(cells []voxel.Cell) cube {
	p := make(planes, planesSize)
	for i, c := range cells {
		p.set(i, c)
	}
	return p
}

func decodePlanes(blob []byte) (cube, error) {
	p, err := zstdDecoder.DecodeAll(blob, make([]byte, 0, planesSize+decodeSlack))
	if err == nil && len(p) != planesSize {
		err = fmt.Errorf("a map block of %d bytes", len(p))
	}
	return planes(p), err
}

func (p planes) set(i int, c voxel.Cell) {
	binary.BigEndian.PutUint16(p[2*i:], uint16(c))
	p[lightPlane+i], p[metaPlane+i] = byte(c>>16), byte(c>>24)
}

func (p planes) unpack(dst []voxel.Cell) {
	for i := range dst {
		dst[i] = voxel.Cell(binary.BigEndian.Uint16(p[2*i:])) | voxel.Cell(p[lightPlane+i])<<16 | voxel.Cell(p[metaPlane+i])<<24
	}
}

func (p planes) encode() []byte {
	buf := zstdBuffers.Get().(*[2 * planesSize]byte)
	defer zstdBuffers.Put(buf)
	return bytes.Clone(zstdEncoder.EncodeAll(p, buf[:0]))
}

func (planes) bytes() int64 { return planesSize }
