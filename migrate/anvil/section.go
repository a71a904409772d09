package anvil

import (
	"errors"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

const (
	sectionSide  = 16
	sectionArea  = sectionSide * sectionSide
	sectionCells = sectionSide * sectionArea
)

// A section is 16³ cells: x fastest, then z, then y. The zero value is unlit air.
type section struct {
	palette []state
	indexes []uint16 // into palette; nil if every cell is its first entry

	meta, metaHigh nibbles // the low and the high half of each cell's meta

	blockLight, skyLight nibbles // as stored
	skyAbove             nibbles // the one layer that is repeated where skyLight is nil
}

// A state is an entry of a section's palette.
type state struct {
	name               string
	implicitProperties bool          // see stateName
	cells              int           // how many cells are in this state
	id                 voxel.BlockID // set by [blockIDs.assign] if cells is not 0
}

func (s *section) hasBlocks() bool {
	return slices.ContainsFunc(s.palette, func(e state) bool { return e.cells > 0 && e.name != airName })
}

// hasDetail reports whether a cell of s has light or meta.
func (s *section) hasDetail() bool {
	return !s.skyLight.isZero() || !s.blockLight.isZero() || !s.meta.isZero() || !s.metaHigh.isZero()
}

// decodeSection takes a section's blocks and light out of f. Their keys show which
// layout they have. Unknown keys from within the blocks are added to f.
func decodeSection(f *fields) (*section, error) {
	s := &section{blockLight: f.nibbles("BlockLight"), skyLight: f.nibbles("SkyLight")}
	_, numericPalette := f.rest.Get("Palette").(nbt.IntArray)
	var err error
	switch {
	case f.rest.Get("block_states") != nil:
		states := &fields{rest: take[nbt.Compound](f, "block_states")}
		err = s.decodePalette(f, states.remove("palette"), states.remove("data"))
		for _, unknown := range states.rest {
			f.rest = append(f.rest, nbt.Field{Name: "block_states." + unknown.Name, Value: unknown.Value})
		}
	case !numericPalette && either(f.rest, "Palette", "BlockStates") != nil:
		err = s.decodePalette(f, f.remove("Palette"), f.remove("BlockStates"))
	case numericPalette || either(f.rest, "Blocks", "Blocks16") != nil || f.rest.Get("Data") != nil:
		err = s.decodeNumeric(f)
	}
	if f.err != nil {
		return nil, f.err
	}
	return s, err
}

func (s *section) decodePalette(f *fields, palette, data nbt.Value) (err error) {
	const leastWidth = 4
	entries, indexes, err := decodePaletted(palette, data, sectionCells, leastWidth)
	if err != nil {
		return fmt.Errorf("blocks: %w", err)
	}
	s.palette, s.indexes = make([]state, len(entries)), indexes
	for i, entry := range entries {
		if s.palette[i].name, s.palette[i].implicitProperties, err = stateName(entry); err != nil {
			return fmt.Errorf("palette entry %d: %w", i, err)
		}
		f.rest = appendEntryKeys(f.rest, entry)
	}
	if indexes == nil {
		s.palette[0].cells = sectionCells
	}
	for _, n := range indexes {
		s.palette[n].cells++
	}
	return nil
}

// decodePaletted returns a palette's entries and, unless it has only one, count
// indexes into it.
func decodePaletted(palette, data nbt.Value, count, leastWidth int) (nbt.List, []uint16, error) {
	entries, _ := palette.(nbt.List)
	words, isArray := data.(nbt.LongArray)
	switch {
	case len(entries) == 0:
		return nil, nil, errors.New("the palette is missing, empty or not a list")
	case len(entries) > maxPalette:
		return nil, nil, fmt.Errorf("%w: the palette has %d entries, and the limit is %d", store.ErrTooLarge, len(entries), maxPalette)
	case len(entries) == 1:
		return entries, nil, nil
	case !isArray:
		return nil, nil, errors.New("the data is missing or is not a long array")
	}
	indexes, err := unpackIndexes(words, count, max(leastWidth, indexWidth(len(entries))), len(entries))
	return entries, indexes, err
}

// readRow gives dst the 16 cells from start on, once ids have been assigned.
func (s *section) readRow(dst *[sectionSide]voxel.Cell, start int) {
	sky, skyStart := s.skyLight, start
	if sky == nil {
		sky, skyStart = s.skyAbove, start%sectionArea
	}
	var id voxel.BlockID
	if s.palette != nil {
		id = s.palette[0].id
	}
	for i := range dst {
		if s.indexes != nil {
			id = s.palette[s.indexes[start+i]].id
		}
		dst[i] = voxel.Block(id).WithMeta(s.meta.at(start+i) | s.metaHigh.at(start+i)<<4).
			WithSunlight(sky.at(skyStart + i)).WithBlocklight(s.blockLight.at(start + i))
	}
}
