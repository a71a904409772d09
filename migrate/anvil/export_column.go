package anvil

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/zlib"

	"github.com/voxeldb/voxeldb/migrate/anvil/internal/mca"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/voxel"
)

// An encodedColumn is a column's documents, compressed. Either may be nil.
type encodedColumn struct {
	at                mca.Pos
	terrain, entities []byte
}

// A workspace is the memory that encoding reuses from one column to the next.
type workspace struct {
	sections []exportSection
	entries  paletteEntries
	document []byte
	zlib     *zlib.Writer
}

var workspaces = sync.Pool{New: func() any { return &workspace{zlib: zlib.NewWriter(nil)} }}

// An exportColumn is a column that is being encoded.
type exportColumn struct {
	*workspace
	columnParts
	dimension *exportDimension
	stack     *stack
	index     int // in the stack
	at        mca.Pos

	blocks  int
	cut     bool // the box has only a part of it
	changed bool // its cells are not, or may not be, those that were imported
	relight bool
}

// encode turns a loaded stack into its columns. It does not use the transaction.
func (x *exporter) encode(d *exportDimension, s *stack) error {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	for i := range s.parts {
		c := &exportColumn{workspace: w, dimension: d, stack: s, index: i, at: columnAt(s.at, i)}
		if err := x.encodeColumn(c); err != nil {
			return x.inColumn(d, c.at, err)
		}
	}
	return nil
}

func (x *exporter) encodeColumn(c *exportColumn) (err error) {
	s, d := c.stack, c.dimension
	whole := voxel.Box{Min: c.corner(d.floor), Max: c.corner(d.top).Add(voxel.At(sectionSide, sectionSide, sectionSide))}
	if whole.Intersect(d.box).Empty() {
		return nil
	}
	c.cut = !whole.In(d.box)
	if c.columnParts, err = c.partsInBox().decode(exportedParts...); err != nil {
		return err
	}
	x.readSections(c)
	if !s.refusals.isEmpty() || x.refused.Load() {
		return nil
	}
	x.compare(c)
	out := encodedColumn{at: c.at}
	entities := c.entities
	s.tally.counts[entitiesWritten] += int64(len(entities))
	// A column that has neither blocks nor a past is left for the game to generate.
	if c.other != nil || c.blocks > 0 {
		root, err := x.terrain(c)
		if err != nil {
			return err
		}
		// The game keeps entities in the column until it is finished.
		if !isFinished(c.status) && (c.baseline == nil || c.baseline.EntitiesVersion == 0) {
			root, entities = with(root, "entities", entities), nil
		}
		if out.terrain, err = c.compress(root); err != nil {
			return err
		}
	} else {
		c.leaveEmpty()
	}
	if len(entities) > 0 {
		out.entities, err = c.compress(nbt.Compound{
			field("DataVersion", nbt.Int(cmp.Or(cmp.Or(c.baseline, new(baseline)).EntitiesVersion, c.version, x.version))),
			field("Position", nbt.IntArray{int32(c.at.X), int32(c.at.Z)}),
			field("Entities", entities),
		})
	}
	s.columns = append(s.columns, out)
	return err
}

// corner returns the lowest cell of section y.
func (c *exportColumn) corner(y int) voxel.Pos {
	return voxel.At(c.at.X*sectionSide, y*sectionSide, c.at.Z*sectionSide)
}

// readSections reads the dimension's sections, and one more at each end for its light.
// It refuses the blocks that cannot be named.
func (x *exporter) readSections(c *exportColumn) {
	s, d := c.stack, c.dimension
	c.sections = slices.Grow(c.sections[:0], d.top-d.floor+3)[:d.top-d.floor+3]
	old := c.other != nil && c.version < versionRootSections
	if old {
		s.refusals.addOld(c.corner(0), 1)
	}
	for n := range c.sections {
		section := &c.sections[n]
		section.y, section.blockLight, section.skyLight = d.floor-1+n, nil, nil
		if i := slices.IndexFunc(s.chunks, func(p placedChunk) bool { return p.pos.Y == section.y>>1 }); i >= 0 {
			section.cells.read(s.chunks[i].cells, c.index, section.y)
		} else {
			clear(section.cells[:])
		}
		if c.cut {
			section.crop(c.corner(section.y), d.box)
		}
		for _, id := range section.index(x.states, &c.entries) {
			if id != voxel.Air && (old || x.states.byID[id] == nil) {
				s.refusals.addUnnamed(x.states.label(id))
			}
			s.tally.use(id)
		}
		if section.y >= d.floor && section.y <= d.top {
			c.blocks += section.blocks
			s.left.add("cells' meta", "", int64(section.withMeta))
		}
	}
}

// compare works out whether the column has changed, and whether its light still holds.
func (x *exporter) compare(c *exportColumn) {
	unsure := false
	switch {
	case c.other == nil:
		c.changed = true
	case c.baseline != nil:
		c.changed = c.baseline.Checksum != checksumOf(c.stack.chunks, c.index, x.states.sums)
	default:
		c.changed, unsure = c.stack.edited, x.commits.unsure
		if x.commits.last == 0 || unsure {
			c.stack.tally.counts[columnsInDoubt]++
		}
	}
	c.relight = c.changed || c.cut || unsure
}

// terrain returns the column's document, without its entities.
func (x *exporter) terrain(c *exportColumn) (nbt.Compound, error) {
	t, d := &c.stack.tally, c.dimension
	// The import leaves out the states that Starlight keeps in sections, so it must not
	// trust the light. The other keys are written afresh.
	root := without(c.other, "starlight.light_version", "Heightmaps", "entities")
	if c.other == nil {
		c.version, c.biomes = x.version, cmp.Or(c.biomes, new(Biomes))
		root = nbt.Compound{field("DataVersion", nbt.Int(c.version)), field("LastUpdate", nbt.Long(0)), field("InhabitedTime", nbt.Long(0))}
		t.counts[columnsCreated]++
	}
	if c.needsFinishing() {
		root, c.status = without(root, "below_zero_retrogen", "CarvingMasks", "carving_mask", "Lights"), ""
		t.counts[columnsFinished]++
	}
	if c.status == "" {
		if c.status = "full"; c.version >= versionFullID {
			c.status = "minecraft:full"
		}
	}
	if c.relight {
		root = with(root, "isLightOn", nbt.Byte(0))
	} else if c.hasLight(root) {
		packLight(c.sections)
	}
	sections, err := c.sectionList()
	if err != nil {
		return nil, err
	}
	c.count()
	for _, f := range []nbt.Field{
		field("xPos", nbt.Int(c.at.X)), field("yPos", nbt.Int(d.floor)), field("zPos", nbt.Int(c.at.Z)),
		field("Status", c.status), field("sections", sections), field("block_entities", c.exportedBlockEntities()),
	} {
		root = with(root, f.Name, f.Value)
	}
	return root, nil
}

func isFinished(status nbt.String) bool {
	return status == "" || strings.TrimPrefix(string(status), "minecraft:") == "full"
}

// needsFinishing reports whether generating the rest of the column could overwrite an edit.
func (c *exportColumn) needsFinishing() bool {
	if isFinished(c.status) || !c.changed || c.blocks == 0 {
		return false
	}
	// A finished column from before 1.18 waits only for its terrain below y = 0.
	deepening, _ := c.other.Get("below_zero_retrogen").(nbt.Compound)
	reached, _ := deepening.Get("target_status").(nbt.String)
	if !slices.Contains([]string{"heightmaps", "spawn", "full"}, strings.TrimPrefix(string(reached), "minecraft:")) {
		return true
	}
	for i := range c.sections {
		if s := &c.sections[i]; s.y < 0 && s.blocks > 0 {
			return true
		}
	}
	return false
}

// hasLight reports whether the game had begun to light the column. Before that, its
// sunlight is the import's guess, which would light the caves of the terrain to come.
func (c *exportColumn) hasLight(root nbt.Compound) bool {
	flag, _ := integer(root.Get("isLightOn"))
	return flag != 0 || isFinished(c.status) || strings.HasSuffix(string(c.status), "initialize_light")
}

func (c *exportColumn) sectionList() (list nbt.List, err error) {
	const leastWidth = 4
	if c.biomes != nil {
		if err := checkBiomes(c.biomes); err != nil {
			return nil, err
		}
	}
	for i := range c.sections {
		s := &c.sections[i]
		section := nbt.Compound{field("Y", nbt.Byte(s.y))}
		if s.y >= c.dimension.floor && s.y <= c.dimension.top {
			section = append(section, field("block_states", paletted(paletteOf(s.palette, c.version), s.indexes[:], leastWidth)))
			if c.biomes != nil {
				section = append(section, field("biomes", biomesAt(c.biomes, s.y, defaultBiome(c.dimension.title))))
			}
		}
		if s.blockLight != nil {
			section = append(section, field("BlockLight", nbt.ByteArray(s.blockLight)))
		}
		if s.skyLight != nil {
			section = append(section, field("SkyLight", nbt.ByteArray(s.skyLight)))
		}
		if len(section) > 1 && s.y >= minSectionY && s.y <= maxSectionY {
			list = append(list, section)
		}
	}
	return list, nil
}

// count adds a column that has terrain to the tally.
func (c *exportColumn) count() {
	t := &c.stack.tally
	t.counts[columnsWritten]++
	t.counts[blocksWritten] += int64(c.blocks)
	if c.cut {
		t.counts[columnsCut]++
	}
	if c.relight && isFinished(c.status) {
		t.counts[columnsRelit]++
	}
	for i := len(c.sections) - 1; i >= 0; i-- {
		if s := &c.sections[i]; s.blocks > 0 {
			t.offerSpawn(new(c.corner(s.y).Add(localOf(s.highest)).Add(voxel.At(0, 1, 0))))
			return
		}
	}
}

// leaveEmpty counts what is lost with a column that is not written.
func (c *exportColumn) leaveEmpty() {
	for _, e := range c.stack.blockEntities[c.index] {
		c.stack.left.add(leftMisplaced, e.Pos.String(), 1)
	}
	for _, part := range []Part{PartBiomes, PartStatus} {
		if c.stack.parts[c.index].has(part) {
			c.stack.left.add("components of columns that have no blocks and were not imported", "anvil/"+string(part), 1)
		}
	}
}

func (w *workspace) compress(root nbt.Compound) (_ []byte, err error) {
	if w.document, err = root.AppendBinary(w.document[:0]); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	w.zlib.Reset(&out)
	_, err = w.zlib.Write(w.document)
	err = errors.Join(err, w.zlib.Close())
	return out.Bytes(), err
}
