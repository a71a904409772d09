package chunk

import (
	"encoding/binary"
	"sync"

	"github.com/voxeldb/voxeldb/internal/base/compress"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/voxel"
)

// maxRaw is above the size of the palette and planes of a chunk whose cells all differ.
const maxRaw = 11 * Volume

// UnmarshalBinary replaces c's cells with those that [Chunk.MarshalBinary]
// encoded. Malformed data is a store.ErrCorrupt, and leaves c unchanged.
func (c *Chunk) UnmarshalBinary(data []byte) error {
	switch {
	case len(data) == 5 && data[0] == codecUniform:
		c.fillLayers(0, Size, voxel.Cell(binary.BigEndian.Uint32(data[1:])))
		return nil
	case len(data) == 0 || data[0] != codecPlanes:
		return errs.Corrupt("unknown chunk encoding")
	}
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	raw, err := compress.Unpack(d.raw, data[1:], maxRaw)
	if err != nil {
		return err
	}
	d.raw = raw
	var decoded Chunk
	r := wire.NewReader(raw)
	palette := readPalette(r)
	if d.low.read(r, min(len(palette), maxPalette)); len(palette) > maxPalette {
		d.readWide(r, palette, &decoded)
	} else if !r.Failed() {
		decoded.setPlane(palette, d.low.plane())
	}
	if err := r.Close("chunk"); err != nil {
		return err
	}
	c.layers, c.bytes, c.owned = decoded.layers, decoded.bytes, 0
	return nil
}

var decoders = sync.Pool{New: func() any { return &decoder{low: newPlaneReader(), high: newPlaneReader()} }}

type decoder struct {
	raw       []byte
	low, high *planeReader
}

func readPalette(r *wire.Reader) []voxel.Cell {
	palette := make([]voxel.Cell, r.Int(min(Volume, r.Len()/cellBytes)))
	for range cellBytes {
		for i, b := range r.Take(len(palette)) {
			palette[i] = palette[i]<<8 | voxel.Cell(b)
		}
	}
	if len(palette) == 0 {
		r.Fail()
	}
	return palette
}

// readWide reads the high plane, and gives each layer a palette of its own.
func (d *decoder) readWide(r *wire.Reader, palette []voxel.Cell, c *Chunk) {
	d.high.read(r, maxPalette)
	var cells [area]voxel.Cell
	for y := 0; y < Size && !r.Failed(); y++ {
		low, high := d.low.plane().layer(y), d.high.plane().layer(y)
		for i := range cells {
			entry := int(high[i])<<8 | int(low[i])
			if entry >= len(palette) {
				r.Fail()
				return
			}
			cells[i] = palette[entry]
		}
		c.replace(y, layerOf(cells[:]))
	}
}
