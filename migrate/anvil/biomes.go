package anvil

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/blockname"
	"github.com/voxeldb/voxeldb/internal/mccolumn"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
)

// Biomes are those of one column, in the same form for every version of the game.
type Biomes struct {
	Palette []string     `msgpack:"palette"` // like "minecraft:plains"; before 1.18, like "legacy:1"
	Layers  []BiomeLayer `msgpack:"layers"`  // from the bottom up
}

// A BiomeLayer applies from its Y up to the next layer's. The first layer also applies
// to everything below it, and the last to everything above.
type BiomeLayer struct {
	_msgpack struct{} `msgpack:",as_array"` //nolint:unused // read by reflection

	Y int
	// Cells are indexes into the palette that cover the column's 16×16 blocks, x
	// fastest: one for all, 4×4 or 16×16.
	Cells []uint16
}

// At returns the biome at a position in the column, or "" if b does not say. Only
// the low four bits of x and z count, so they may be world coordinates.
func (b *Biomes) At(x, y, z int) string { return mccolumn.BiomeAt(b.Palette, b.cellsAt(y), x, z) }

// cellsAt returns the cells of the layer that applies at y.
func (b *Biomes) cellsAt(y int) (cells []uint16) {
	for i, layer := range b.Layers {
		if i == 0 || layer.Y <= y {
			cells = layer.Cells
		}
	}
	return cells
}

// From 1.15 a biome cell is four blocks wide, and a section four cells.
const (
	biomeSide    = mccolumn.BiomeSide
	biomeArea    = biomeSide * biomeSide
	sectionBiome = biomeSide * biomeArea
)

// A biomeBuilder reads a column's biomes from the forms that the game saves. It adds at
// most maxBiomeCells cells, so their indexes fit.
type biomeBuilder struct{ mccolumn.BiomeBuilder }

// sectionBiomes is the "biomes" of the section at y.
type sectionBiomes struct {
	y     int
	value nbt.Value
}

func (b *biomeBuilder) addSections(sections []sectionBiomes) error {
	slices.SortFunc(sections, func(p, q sectionBiomes) int { return cmp.Compare(p.y, q.y) })
	for _, s := range sections {
		c, _ := s.value.(nbt.Compound)
		entries, indexes, err := decodePaletted(c.Get("palette"), c.Get("data"), sectionBiome, 1)
		if err != nil {
			return fmt.Errorf("section %d: %w", s.y, err)
		}
		if _, ok := entries[0].(nbt.String); !ok {
			return fmt.Errorf("section %d: the palette is a list of %s, not of String", s.y, typeName(entries[0]))
		}
		if indexes == nil {
			indexes = []uint16{0}
		}
		b.Add(s.y*sectionSide, len(indexes), min(len(indexes), biomeArea), func(i int) string {
			name, _ := entries[indexes[i]].(nbt.String)
			return string(name)
		})
	}
	return nil
}

// addNumeric adds the array that came before 1.18. It does not say where a world
// of unusual height starts, so floor is the column's lowest known y.
func (b *biomeBuilder) addNumeric(v nbt.Value, floor int, cubic bool) error {
	var ids nbt.IntArray
	switch v := v.(type) {
	case nbt.IntArray:
		ids = v
	case nbt.ByteArray:
		if len(v) != sectionArea && len(v) != 0 {
			return fmt.Errorf("the array has %d bytes, not %d", len(v), sectionArea)
		}
		for _, id := range v {
			ids = append(ids, int32(id))
		}
		cubic = false
	default:
		return fmt.Errorf("the value has type %s, and is not an array", typeName(v))
	}
	name := func(i int) string { return blockname.Legacy(int(ids[i])) }
	switch {
	case len(ids) == sectionArea && !cubic:
		b.Add(0, len(ids), sectionArea, name)
	case len(ids)%biomeArea == 0 && len(ids) <= maxBiomeCells:
		b.Add(floor, len(ids), biomeArea, name)
	default:
		return fmt.Errorf("the array's %d values fit no layout", len(ids))
	}
	return nil
}
