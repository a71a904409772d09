package item

import (
	"github.com/voxeldb/voxeldb/internal/base/compress"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/schema"
)

// Check returns an ErrCorrupt unless the item decodes and belongs in a world of
// the given shape.
func (it Stored) Check(shape schema.Shape) error {
	_, err := it.Decode(shape)
	return it.Key.Wrap(err)
}

// Decode is [Stored.Check], but returns the value, and does not name the item.
func (it Stored) Decode(shape schema.Shape) (Value, error) {
	if it.Key.Kind().Spatial() {
		b, bounds := it.Key.Pos().Box(), shape.Bounds()
		if it.Key.Kind() == Heights {
			b.Min.Y, b.Max.Y = bounds.Min.Y, bounds.Max.Y
		}
		if b.Intersect(bounds).Empty() {
			return nil, errs.Corrupt("it is outside the world")
		}
	}
	return Decode(it.Key.Kind(), it.Payload)
}

// Recompress returns the smallest payload with the same content that it can make.
func Recompress(kind Kind, payload []byte) ([]byte, error) {
	if kind == Cells && len(payload) > 0 && payload[0] == codecAmended {
		cells, err := Decode(kind, payload)
		if err == nil {
			payload, err = Encode(kind, cells)
		}
		if err != nil {
			return nil, err
		}
	}
	// A chunk's planes are packed behind the same first byte as everything else.
	if len(payload) == 0 || payload[0] != codecPacked {
		return payload, nil
	}
	raw, err := compress.Unpack(nil, payload[1:], maxRaw[kind])
	if err != nil {
		return nil, err
	}
	if smaller := compress.Pack([]byte{codecPacked}, raw, compress.Small); len(smaller) < len(payload) {
		return smaller, nil
	}
	return payload, nil
}
