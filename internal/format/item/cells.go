package item

import (
	"encoding/binary"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/voxel"
)

// An amended payload of cells is codecAmended, a count, that many pokes, and then a
// payload in one of the chunk's own codecs. Format 1 files may have them, so they
// are read, but none is written.
const (
	codecAmended = 2
	amendedStart = 2
	pokeBytes    = 6
)

func decodeCells(payload []byte) (Value, error) {
	var pokes []byte
	if len(payload) >= amendedStart && payload[0] == codecAmended {
		end := min(amendedStart+int(payload[1])*pokeBytes, len(payload))
		pokes, payload = payload[amendedStart:end], payload[end:]
	}
	cells := new(chunk.Chunk)
	if err := cells.UnmarshalBinary(payload); err != nil {
		return nil, err
	}
	for ; len(pokes) > 0; pokes = pokes[pokeBytes:] {
		i := binary.BigEndian.Uint16(pokes)
		if i >= chunk.Volume {
			return nil, errs.Corrupt("a poke is outside its chunk")
		}
		cells.Set(chunk.Index(i), voxel.Cell(binary.BigEndian.Uint32(pokes[2:])))
	}
	return cells, nil
}
