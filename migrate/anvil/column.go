package anvil

import (
	"errors"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/migrate/anvil/internal/mca"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/store"
)

// The data versions of format changes that cannot be told from a column's keys.
const (
	versionFlattened = 1451 // palettes, and a status that stands for the light flag
	versionLightFlag = 1901 // isLightOn
	versionAnyHeight = 2685 // a dimension may start below y = 0
)

// A column is what Minecraft calls a chunk.
type column struct {
	at    mca.Pos
	moved mca.Pos // the offset from the position that its data gives, if it gives one

	sections map[int]*section
	floor    int  // the y of the dimension's lowest section, as far as is known
	sky      bool // whether sections without a sky light array get sunlight
	skyFrom  int  // the section y from which that sunlight is full

	blockEntities []store.Component
	entities      nbt.List
	parts         map[Part]components.Raw

	doubtfulKeys    []string // the section keys that are in damage
	entitiesVersion int      // the data version of those from the entities folder

	stats  columnStats
	damage []error // damaged parts that can be skipped without losing the column
}

// levelOf returns the keys of a column, whether or not they are under "Level".
func levelOf(root nbt.Compound) *fields {
	f := &fields{rest: root}
	level := take[nbt.Compound](f, "Level")
	f.rest = append(f.rest, level...)
	return f
}

// origin removes xPos and zPos from f, and returns them. Some editors leave them out,
// which is damage only if nothing else shows that f is terrain.
func (f *fields) origin() (claimed mca.Pos, found bool) {
	_, points := f.rest.Get("Sections").(nbt.Compound)
	switch {
	case f.rest.Get("xPos") != nil:
	case f.rest.Get("Position") != nil && f.rest.Get("Entities") != nil:
		f.fail("it holds entities, not terrain; import the region folder")
	case points:
		f.fail("it holds points of interest, not terrain; import the region folder")
	case either(f.rest, "sections", "Sections") == nil && f.rest.Get("Status") == nil:
		f.fail("it has no position, sections or status, so it is not terrain")
	}
	x, foundX := integer(f.remove("xPos"))
	z, foundZ := integer(f.remove("zPos"))
	return mca.At(x, z), foundX && foundZ
}

// decodeColumn reads the terrain of the column in a slot. It modifies root.
func decodeColumn(root nbt.Compound, in *mca.Slot, overworld bool) (c *column, err error) {
	c = &column{at: in.At, sections: map[int]*section{}, parts: map[Part]components.Raw{}}
	f := levelOf(root)
	claimed, hasOrigin := f.origin()
	if f.rest.Get("Blocks") != nil {
		f.fail("it is in the McRegion layout from before 1.2: %w", errors.ErrUnsupported)
	}
	sections := slices.Concat(take[nbt.List](f, "sections"), take[nbt.List](f, "Sections"))
	blockEntities := slices.Concat(take[nbt.List](f, "block_entities"), take[nbt.List](f, "TileEntities"))
	c.entities = slices.Concat(take[nbt.List](f, "entities"), take[nbt.List](f, "Entities"))
	status := take[nbt.String](f, "Status")
	if f.err != nil {
		return nil, f.err
	}
	if c.stats.misplaced, err = in.Misplaced(claimed, hasOrigin); err != nil {
		return nil, err
	}
	if hasOrigin {
		c.moved = mca.At(c.at.X-claimed.X, c.at.Z-claimed.Z)
	}
	if y, found := integer(f.rest.Get("yPos")); found {
		c.floor = min(max(y, minSectionY), maxSectionY)
	}
	biomes, err := c.decodeSections(sections)
	if err != nil {
		return nil, err
	}
	c.stats.describe(f.rest, string(status), c.moved != mca.Pos{} && !c.stats.misplaced)
	c.keepBiomes(biomes, f.remove("Biomes"))
	c.keepBlockEntities(blockEntities)
	c.keepRest(f.rest, status)
	c.fillSkyLight(overworld)
	return c, nil
}

func (c *column) decodeSections(list nbt.List) (biomes []sectionBiomes, err error) {
	for i, v := range list {
		compound, _ := v.(nbt.Compound)
		f := &fields{rest: compound}
		y := f.integer("Y")
		switch {
		case f.err != nil:
			return nil, fmt.Errorf("entry %d of its sections: %w", i, f.err)
		case y < minSectionY || y > maxSectionY:
			return nil, fmt.Errorf("%w: section %d is outside %d to %d", store.ErrTooLarge, y, minSectionY, maxSectionY)
		case c.sections[y] != nil:
			return nil, fmt.Errorf("section %d is listed twice", y)
		}
		s, err := decodeSection(f)
		if err != nil {
			return nil, fmt.Errorf("section %d: %w", y, err)
		}
		if c.sections[y] = s; s.palette != nil {
			c.floor = min(c.floor, y)
		}
		if v := f.remove("biomes"); v != nil {
			biomes = append(biomes, sectionBiomes{y, v})
		}
		c.stats.inSection(s)
		c.leaveOutSectionKeys(y, s, f.rest)
	}
	return biomes, nil
}

// keep sets a part of c or, if err is not nil, records that the part is damaged.
func (c *column) keep(part Part, value components.Raw, err error) {
	if err != nil {
		c.damage = append(c.damage, fmt.Errorf("its %s: %w", part, err))
		return
	}
	c.parts[part] = value
}

func (c *column) keepBiomes(sections []sectionBiomes, numeric nbt.Value) {
	var b biomeBuilder
	var err error
	if sections != nil || numeric == nil {
		err = b.addSections(sections)
	} else {
		err = b.addNumeric(numeric, c.floor*sectionSide, c.stats.version >= versionAnyHeight)
	}
	if err != nil {
		c.keep(PartBiomes, nil, err)
	} else if b.Layers != nil {
		value, err := components.Marshal(b.Biomes)
		c.keep(PartBiomes, value, err)
	}
}

// keepRest keeps the status, and every other key but the heightmaps.
func (c *column) keepRest(rest nbt.Compound, status nbt.String) {
	if status != "" {
		value, err := nbt.Pack(status)
		c.keep(PartStatus, value, err)
	}
	rest = slices.DeleteFunc(rest, func(f nbt.Field) bool {
		heights := f.Name == "Heightmaps" || f.Name == "HeightMap"
		if heights && !isEmpty(f.Value) {
			c.stats.leaveOut("heightmaps (they are recomputed)")
		}
		return heights
	})
	value, err := nbt.Pack(rest)
	c.keep(PartOther, value, err)
}
