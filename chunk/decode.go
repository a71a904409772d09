package chunk

import (
	"encoding/binary"
	"sync"

	"github.com/voxeldb/voxeldb/internal/compress"
	"github.com/voxeldb/voxeldb/internal/errs"
	"github.com/voxeldb/voxeldb/internal/wire"
	"github.com/voxeldb/voxeldb/voxel"
)

// maxRaw is above the size of the planes of a chunk whose cells all differ.
const maxRaw = 9 * Volume

// UnmarshalBinary replaces c's cells with those that [Chunk.MarshalBinary]
// encoded. Malformed data is a store.ErrCorrupt, and leaves c unchanged.
func (c *Chunk) UnmarshalBinary(data []byte) error {
	switch {
	case len(data) == 5 && data[0] == codecUniform:
		c.fillLayers(0, Size, voxel.Cell(binary.BigEndian.Uint32(data[1:])))
		return nil
	case len(data) == 0 || data[0] != codecRuns:
		return errs.Corrupt("unknown chunk encoding")
	}
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	var layers [Size]*layer
	if err := d.decode(data[1:], &layers); err != nil {
		return err
	}
	for y, l := range layers {
		c.replace(y, l)
	}
	return nil
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

type decoder struct {
	raw            []byte
	palette        []voxel.Cell
	blocks, lights []run
}

// A run gives part of a cell to every index below end, back to the previous run.
type run struct {
	bits voxel.Cell
	end  int32
}

func (d *decoder) decode(packed []byte, layers *[Size]*layer) error {
	raw, err := compress.Unpack(d.raw, packed, maxRaw)
	if err != nil {
		return err
	}
	d.raw = raw
	r := wire.NewReader(raw)
	d.readBlocks(r)
	readEnds(r, d.blocks)
	d.lights = d.lights[:0]
	for _, light := range r.Bytes() {
		d.lights = append(d.lights, run{bits: voxel.Cell(light) << lightShift})
	}
	readEnds(r, d.lights)
	if err := r.Close("chunk"); err != nil {
		return err
	}
	d.merge(layers)
	return nil
}

func (d *decoder) readBlocks(r *wire.Reader) {
	d.palette, d.blocks = d.palette[:0], d.blocks[:0]
	for range r.Int(Volume) {
		d.palette = append(d.palette, voxel.Block(voxel.BlockID(r.Uint16())).WithMeta(r.Byte()))
	}
	width := 1
	if len(d.palette) > maxPalette {
		width = 2
	}
	entries := r.Take(r.Int(Volume) * width)
	for i := 0; i < len(entries); i += width {
		entry := int(entries[i])
		if width == 2 {
			entry = entry<<8 | int(entries[i+1])
		}
		if entry >= len(d.palette) {
			r.Fail()
			return
		}
		d.blocks = append(d.blocks, run{bits: d.palette[entry]})
	}
}

// readEnds reads the runs' lengths, which must add up to a chunk.
func readEnds(r *wire.Reader, runs []run) {
	lengths, end := r.Bytes(), int32(0)
	for i := range runs {
		extra, n := binary.Uvarint(lengths)
		if n <= 0 || extra >= uint64(Volume-end) {
			r.Fail()
			return
		}
		lengths = lengths[n:]
		end += int32(extra) + 1
		runs[i].end = end
	}
	if end != Volume || len(lengths) > 0 {
		r.Fail()
	}
}

// merge lays the two planes over each other.
func (d *decoder) merge(layers *[Size]*layer) {
	var b layerBuilder
	blocks, lights, at := d.blocks, d.lights, int32(0)
	for y := range layers {
		for limit := at + area; at < limit; {
			end := min(blocks[0].end, lights[0].end, limit)
			b.add(blocks[0].bits|lights[0].bits, int(end-at))
			at = end
			if blocks[0].end == end {
				blocks = blocks[1:]
			}
			if lights[0].end == end {
				lights = lights[1:]
			}
		}
		layers[y] = b.finish()
		if y > 0 && layers[y].uniform() && layers[y-1].uniform() && layers[y].at(0) == layers[y-1].at(0) {
			layers[y] = layers[y-1]
		}
	}
}
