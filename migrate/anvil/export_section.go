package anvil

import (
	"fmt"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/blockname"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/internal/mccolumn"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/voxel"
)

// An exportSection is a section of a column that is being exported.
type exportSection struct {
	y       int
	cells   sectionCellArray
	palette []*blockState
	indexes [sectionCells]uint16

	blocks, withMeta     int // cells
	highest              int // the index of the last block
	blockLight, skyLight nibbles
}

// crop empties the cells that are outside b, given the section's lowest corner.
func (s *exportSection) crop(corner voxel.Pos, b voxel.Box) {
	for i := range s.cells {
		if !corner.Add(localOf(i)).In(b) {
			s.cells[i] = voxel.Empty
		}
	}
}

func localOf(i int) voxel.Pos {
	return voxel.At(i%sectionSide, i/sectionArea, i/sectionSide%sectionSide)
}

// paletteEntries has, for each id in a section, its index in the palette plus one.
type paletteEntries [math.MaxUint16 + 1]uint16

// index builds the palette and counts the cells. It returns the ids in use; those with
// no state are left as air. It leaves entries all zero, as it must find them.
func (s *exportSection) index(states *blockStates, entries *paletteEntries) (ids []voxel.BlockID) {
	s.palette, s.blocks, s.withMeta = s.palette[:0], 0, 0
	for i, cell := range s.cells {
		id := cell.ID()
		if entries[id] == 0 {
			state := states.byID[id]
			if state == nil {
				state = states.byID[voxel.Air]
			}
			if entries[state.first] == 0 {
				s.palette = append(s.palette, state)
				entries[state.first] = uint16(len(s.palette))
			}
			entries[id], ids = entries[state.first], append(ids, id)
		}
		if s.indexes[i] = entries[id] - 1; id != voxel.Air {
			s.blocks, s.highest = s.blocks+1, i
		}
		if cell.Meta() != 0 {
			s.withMeta++
		}
	}
	for _, id := range ids {
		entries[id] = 0
	}
	for _, state := range s.palette {
		entries[state.first] = 0
	}
	return ids
}

// paletted reverses [decodePaletted].
func paletted(palette nbt.List, indexes []uint16, leastWidth int) nbt.Compound {
	c := nbt.Compound{field("palette", palette)}
	if len(palette) > 1 {
		c = append(c, field("data", packPadded(indexes, max(leastWidth, indexWidth(len(palette))))))
	}
	return c
}

// packPadded reverses [unpackPadded].
func packPadded(indexes []uint16, width int) nbt.LongArray {
	perWord := 64 / width
	words := make(nbt.LongArray, 0, (len(indexes)+perWord-1)/perWord)
	for values := range slices.Chunk(indexes, perWord) {
		var word int64
		for i, n := range values {
			word |= int64(n) << (i * width)
		}
		words = append(words, word)
	}
	return words
}

// packLight gives light arrays to the sections that need them. They come from the
// bottom up, and the first is below the dimension. Where an array is missing, the game
// takes block light to be 0, and sunlight to be that of the layer above: full above the
// highest array.
func packLight(sections []exportSection) {
	top := len(sections)
	for top > 0 && sections[top-1].cells.isEmpty() {
		top--
	}
	sections, sunlit := sections[:top], false
	for i := range sections {
		s := &sections[i]
		s.blockLight, s.skyLight = make(nibbles, sectionCells/2), make(nibbles, sectionCells/2)
		for n := range s.skyLight {
			even, odd := s.cells[2*n], s.cells[2*n+1]
			s.blockLight[n], s.skyLight[n] = even.Blocklight()|odd.Blocklight()<<4, even.Sunlight()|odd.Sunlight()<<4
		}
		if sunlit = sunlit || !s.skyLight.isZero(); s.blockLight.isZero() {
			s.blockLight = nil
		}
	}
	darkAbove := !sunlit
	for i := top - 1; i >= 0; i-- {
		if s := &sections[i]; s.skyLight.isZero() && (darkAbove || i == 0) {
			s.skyLight = nil
		} else {
			darkAbove = s.skyLight[:sectionArea/2].isZero()
		}
	}
}

// checkBiomes refuses names that are not the game's, such as those of numeric biomes.
func checkBiomes(b *Biomes) error {
	for _, name := range b.Palette {
		if name == "" || blockname.IsLegacy(name) {
			return fmt.Errorf("its biome %s has no name in Minecraft 1.18 or later", textio.Quote(name))
		}
	}
	return nil
}

// biomesAt returns the biomes of section y. Where b does not say, they are fallback.
func biomesAt(b *Biomes, y int, fallback nbt.String) nbt.Compound {
	var palette nbt.List
	var indexes [sectionBiome]uint16
	const side = mccolumn.BiomeSide
	for level := range side {
		cells := b.cellsAt(y*sectionSide + level*side)
		for i := range biomeArea {
			name := nbt.String(mccolumn.BiomeAt(b.Palette, cells, i%side*side, i/side*side))
			if name == "" {
				name = fallback
			}
			n := slices.IndexFunc(palette, func(v nbt.Value) bool { return v.(nbt.String) == name })
			if n < 0 {
				n, palette = len(palette), append(palette, name)
			}
			indexes[level*biomeArea+i] = uint16(n)
		}
	}
	return paletted(palette, indexes[:], 1)
}
