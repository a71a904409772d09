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
		c.reset(voxel.Cell(binary.BigEndian.Uint32(data[1:])))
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
	r := wire.NewReader(raw)
	palette := readPalette(r)
	isWide := len(palette) > maxPalette
	if d.low.read(r, min(len(palette), maxPalette)); isWide {
		d.readHigh(r, len(palette))
	}
	if err := r.Close("chunk"); err != nil {
		return err
	}
	c.setEntries(palette, isWide, func(y int) (low, high *layer) { return d.low.plane().layer(y), d.high.plane().layer(y) })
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

// readHigh reads the plane of high bytes, and fails r unless every entry is below limit.
func (d *decoder) readHigh(r *wire.Reader, limit int) {
	d.high.read(r, maxPalette)
	low, high := d.low.plane(), d.high.plane()
	for i := planeStart; i < planeEnd; i++ {
		if int(high[i])<<8|int(low[i]) >= limit {
			r.Fail()
		}
	}
}
