package schema

import (
	"encoding/binary"
	"fmt"
	"image/color"
	"math"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/voxel"
)

// MaxTableBytes limits the [BlockTable.MemoryBytes] of a block table, which is always
// more than the size of its encoding.
const MaxTableBytes = 256 << 20

func checkTableSize(size int) error {
	if size > MaxTableBytes {
		return fmt.Errorf("block table: %w: the limit is %d MiB", errs.ErrTooLarge, MaxTableBytes>>20)
	}
	return nil
}

// AppendBinary appends the stored form of b to dst. It never fails.
func (b *BlockTable) AppendBinary(dst []byte) ([]byte, error) {
	dst = binary.AppendUvarint(dst, uint64(b.Len()))
	implied := map[string]voxel.BlockID{}
	for t := range b.All() {
		var flags byte
		if t.NotSurface {
			flags = 1
		}
		dst = append(binary.BigEndian.AppendUint16(dst, uint16(t.ID)), flags, t.Color.R, t.Color.G, t.Color.B, t.Color.A)
		dst = wire.AppendBytes(wire.AppendBytes(dst, t.Name), t.Properties)
		if _, taken := implied[t.Name]; !taken {
			implied[t.Name] = t.ID
		}
	}
	for name, id := range b.Names() {
		if impliedID, found := implied[name]; !found || impliedID != id {
			dst = wire.AppendBytes(binary.BigEndian.AppendUint16(dst, uint16(id)), name)
		}
	}
	return dst, nil
}

// UnmarshalBinary replaces b with what [BlockTable.AppendBinary] encoded.
func (b *BlockTable) UnmarshalBinary(data []byte) error {
	var table BlockTable
	r := wire.NewReader(data)
	for range r.Int(math.MaxUint16 + 1) {
		t := BlockType{
			ID: voxel.BlockID(r.Uint16()), NotSurface: r.Byte()&1 != 0,
			Color: color.RGBA{R: r.Byte(), G: r.Byte(), B: r.Byte(), A: r.Byte()},
			Name:  string(r.Bytes()), Properties: r.Bytes(),
		}
		if table.Set(t) != nil {
			r.Fail()
			break
		}
	}
	for r.Len() > 0 {
		id := voxel.BlockID(r.Uint16())
		if table.bind(string(r.Bytes()), id); checkTableSize(table.bytes) != nil {
			r.Fail()
		}
	}
	if err := r.Close("block table"); err != nil {
		return err
	}
	*b = BlockTable{types: table.types.Clone(), names: table.names.Clone(), bytes: table.bytes, notSurface: table.notSurface}
	return nil
}
