package chunk

import (
	"bytes"
	"encoding/binary"
	"sync"

	"github.com/voxeldb/voxeldb/internal/compress"
	"github.com/voxeldb/voxeldb/internal/errs"
	"github.com/voxeldb/voxeldb/internal/wire"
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
	var layers [Size]*layer
	r := wire.NewReader(raw)
	palette, shared := readPalette(r), 0
	if d.low.read(r, min(len(palette), maxPalette)); len(palette) > maxPalette {
		d.splitWide(r, palette, &layers)
	} else if !r.Failed() {
		shared = cellBytes * len(palette)
		d.split(palette, &layers)
	}
	if err := r.Close("chunk"); err != nil {
		return err
	}
	c.layers, c.bytes, c.owned = layers, int32(shared), 0
	for _, l := range layers {
		c.bytes += l.size()
	}
	return nil
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

type decoder struct {
	raw       []byte
	low, high plane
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

// split cuts the low plane into layers, which all use the chunk's palette.
func (d *decoder) split(palette []voxel.Cell, layers *[Size]*layer) {
	for y := range layers {
		index := d.low.layer(y)
		switch cell := palette[index[0]]; {
		case !bytes.Equal(index[1:], index[:area-1]):
			layers[y] = &layer{palette: palette, index: (*[area]uint8)(bytes.Clone(index[:])), flags: commonPalette}
		case y > 0 && layers[y-1].uniform() && layers[y-1].at(0) == cell:
			layers[y] = layers[y-1]
		default:
			layers[y] = uniformLayer(cell)
		}
	}
}

// splitWide reads the high plane, and gives each layer a palette of its own.
func (d *decoder) splitWide(r *wire.Reader, palette []voxel.Cell, layers *[Size]*layer) {
	d.high.read(r, maxPalette)
	var cells [area]voxel.Cell
	for y := 0; y < Size && !r.Failed(); y++ {
		low, high := d.low.layer(y), d.high.layer(y)
		for i := range cells {
			entry := int(high[i])<<8 | int(low[i])
			if entry >= len(palette) {
				r.Fail()
				return
			}
			cells[i] = palette[entry]
		}
		layers[y] = layerOf(cells[:])
	}
}
