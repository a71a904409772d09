package item

import (
	"github.com/voxeldb/voxeldb/internal/base/compress"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/schema"
)

// CheckInside returns an ErrCorrupt if k names something outside a dimension of the given shape.
func (k Key) CheckInside(shape schema.Shape) error {
	if !k.Kind().Spatial() {
		return nil
	}
	b, bounds := k.Pos().Box(), shape.Bounds()
	if k.Kind() == Heights {
		b.Min.Y, b.Max.Y = bounds.Min.Y, bounds.Max.Y
	}
	if b.Intersect(bounds).Empty() {
		return errs.Corrupt("it is outside the world")
	}
	return nil
}

// A Layout is all the dimensions of a world at one commit.
type Layout struct {
	Shape schema.Shape // of [Main]
	Table *DimensionTable
}

// Numbered is [DimensionTable.Numbered], but knows [Main] too.
func (l Layout) Numbered(d Dimension) (DimensionEntry, bool) {
	if d == Main {
		return DimensionEntry{Shape: l.Shape}, true
	}
	return l.Table.Numbered(d)
}

// Named is [DimensionTable.Named], but knows [Main] too.
func (l Layout) Named(name string) (DimensionEntry, bool) {
	if name == "" {
		return l.Numbered(Main)
	}
	return l.Table.Named(name)
}

// Check returns an ErrCorrupt unless an item can exist under k.
func (l Layout) Check(k Key) error {
	d, found := l.Numbered(k.Dimension())
	if !found {
		return errs.Corrupt("the table of dimensions does not list its dimension")
	}
	return k.CheckInside(d.Shape)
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
	if len(payload) == 0 || payload[0] != codecPacked || kind == History {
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
