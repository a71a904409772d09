package mccolumn

import (
	"slices"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/voxel"
)

// BiomeSide is the width and height of a biome cell from 1.15 on, and the number of
// cells across a column.
const BiomeSide = 4

// Biomes are the value of [PartBiomes]. Users decode it into an anvil.Biomes, which
// documents the fields.
type Biomes struct {
	Palette []string     `msgpack:"palette"`
	Layers  []biomeLayer `msgpack:"layers"`
}

type biomeLayer struct {
	_msgpack struct{} `msgpack:",as_array"` //nolint:unused // read by reflection

	Y     int
	Cells []uint16
}

// BiomeAt returns the biome that the cells of a layer have at x and z, of which only
// the low four bits count. It returns "" if they do not say.
func BiomeAt(palette []string, cells []uint16, x, z int) string {
	var n uint16
	switch x, z := x&15, z&15; len(cells) {
	case 1:
		n = cells[0]
	case BiomeSide * BiomeSide:
		n = cells[z/BiomeSide*BiomeSide+x/BiomeSide]
	case Side * Side:
		n = cells[z*Side+x]
	default:
		return ""
	}
	if int(n) >= len(palette) {
		return ""
	}
	return palette[n]
}

// A BiomeBuilder gathers a column's biomes from the bottom up. It must be given at most
// 65,536 different names, so that their indexes fit.
type BiomeBuilder struct {
	Biomes
	indexes map[string]uint16
}

// Add appends layers of area cells each, from y up. The function names each cell.
func (b *BiomeBuilder) Add(y, count, area int, name func(i int) string) {
	if b.indexes == nil {
		b.indexes = map[string]uint16{}
	}
	cells := make([]uint16, area)
	for start := 0; start < count; start, y = start+area, y+BiomeSide {
		for i := range cells {
			cells[i] = b.index(name(start + i))
		}
		layer := cells
		if slices.Min(cells) == slices.Max(cells) {
			layer = cells[:1]
		}
		if n := len(b.Layers); n == 0 || !slices.Equal(b.Layers[n-1].Cells, layer) {
			b.Layers = append(b.Layers, biomeLayer{Y: y, Cells: slices.Clone(layer)})
		}
	}
}

func (b *BiomeBuilder) index(name string) uint16 {
	n, found := b.indexes[name]
	if !found {
		n = uint16(len(b.Palette))
		b.indexes[name], b.Palette = n, append(b.Palette, name)
	}
	return n
}

// decodeBiomes returns false unless the value has layers, from the bottom up.
func decodeBiomes(value components.Raw) (b Biomes, ok bool) {
	ok = value.Decode(&b) == nil && len(b.Layers) > 0
	return b, ok && slices.IsSortedFunc(b.Layers, func(p, q biomeLayer) int { return p.Y - q.Y })
}

func (b Biomes) at(x, y, z int) string {
	above, _ := slices.BinarySearchFunc(b.Layers, y+1, func(l biomeLayer, y int) int { return l.Y - y })
	return BiomeAt(b.Palette, b.Layers[max(above-1, 0)].Cells, x, z)
}

// sample returns biomes that have the layers and the resolution of the sources, and in
// each cell what the function gives for its centre.
func sample(biome func(x, y, z int) string, sources ...Biomes) Biomes {
	var heights []int
	side := BiomeSide
	for _, source := range sources {
		for _, layer := range source.Layers {
			if heights = append(heights, layer.Y); len(layer.Cells) == Side*Side {
				side = Side
			}
		}
	}
	slices.Sort(heights)
	var b BiomeBuilder
	width := Side / side
	for _, y := range slices.Compact(heights) {
		b.Add(y, side*side, side*side, func(i int) string { return biome(i%side*width+width/2, y, i/side*width+width/2) })
	}
	return b.Biomes
}

// moveBiomes moves biomes within their column. Cells that this uncovers repeat the nearest edge.
func moveBiomes(value components.Raw, by voxel.Pos) (components.Raw, bool) {
	if by == (voxel.Pos{}) {
		return value, true
	}
	b, ok := decodeBiomes(value)
	if !ok {
		return value, false
	}
	for i := range b.Layers {
		b.Layers[i].Y += by.Y
	}
	if old := b; by.X != 0 || by.Z != 0 {
		b = sample(func(x, y, z int) string { return old.at(clamp(x-by.X), y, clamp(z-by.Z)) }, old)
	}
	return b.encodeOr(value)
}

// overlayBiomes returns the biomes of under, with those of over in an area of the column.
func overlayBiomes(under, over components.Raw, area voxel.Box) (components.Raw, bool) {
	below, okBelow := decodeBiomes(under)
	above, okAbove := decodeBiomes(over)
	if !okBelow || !okAbove {
		return under, false
	}
	return sample(func(x, y, z int) string {
		if voxel.At(x, area.Min.Y, z).In(area) {
			return above.at(x, y, z)
		}
		return below.at(x, y, z)
	}, below, above).encodeOr(under)
}

// encodeOr returns the stored form of b, or else old and false.
func (b Biomes) encodeOr(old components.Raw) (components.Raw, bool) {
	value, err := components.Marshal(b)
	if err != nil {
		return old, false
	}
	return value, true
}

// clamp returns the nearest x or z within a column.
func clamp(n int) int { return min(max(n, 0), Side-1) }
