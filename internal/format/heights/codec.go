package heights

import (
	"encoding/binary"
	"math"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/voxel"
)

const columns = chunk.Size * chunk.Size

// MaxEncoded is the longest encoding of a patch.
const MaxEncoded = columns * (binary.MaxVarintLen16 + binary.MaxVarintLen32)

// What a column is stored as. A surface is its id plus one.
const (
	codeNone       = 0
	codeUnresolved = 1
)

// AppendBinary appends a code for each column and then, for those that are not
// codeNone, the difference of each height from the one before.
func (p *Patch) AppendBinary(dst []byte) ([]byte, error) {
	steps, previous := make([]byte, 0, 2*columns), int64(0)
	for i := range columns {
		c := p.At(i%chunk.Size, i/chunk.Size)
		if c == (Column{}) {
			dst = append(dst, codeNone)
			continue
		}
		dst = binary.AppendUvarint(dst, uint64(c.ID)+codeUnresolved)
		steps, previous = binary.AppendVarint(steps, int64(c.Y)-previous), int64(c.Y)
	}
	return append(dst, steps...), nil
}

// UnmarshalBinary replaces p with what AppendBinary encoded.
func (p *Patch) UnmarshalBinary(data []byte) error {
	r := wire.NewReader(data)
	var codes [columns]uint32
	for i := range codes {
		codes[i] = uint32(r.Int(math.MaxUint16 + codeUnresolved))
	}
	*p = Patch{}
	y := int64(0)
	for z := range chunk.Size {
		rowCodes := (*[chunk.Size]uint32)(codes[z*chunk.Size:])
		if *rowCodes == [chunk.Size]uint32{codeNone} {
			continue
		}
		row := new([chunk.Size]Column)
		for x, code := range rowCodes {
			if code == codeNone {
				continue
			}
			if y += r.Varint(); int64(int32(y)) != y {
				r.Fail()
			}
			row[x] = Column{int32(y), voxel.BlockID(code - codeUnresolved), code == codeUnresolved}
		}
		p.rows[z], p.count = row, p.count+1
	}
	p.RaiseFloor()
	return r.Close("heightmap")
}
