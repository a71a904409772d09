package anvil

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/migrate/anvil/internal/mca"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// The game's own heights, in sections, and its width, in blocks from the origin.
const (
	overworldFloor, overworldTop = -4, 19
	netherFloor, netherTop       = 0, 15 // and the end's

	maxDistance = 1 << 25
)

// An exportDimension is one dimension of an export.
type exportDimension struct {
	name    string // in the world
	tx      *store.Tx
	shape   schema.Shape
	box     voxel.Box   // what to export
	spans   []voxel.Box // box, cut at the seams and as high as the world
	regions map[mca.Pos]bool

	// What the imported columns show.
	newest     int    // data version
	imported   bool   // some column has shown its height
	belowZero  bool   // some column starts below y = 0, as only the overworld's do
	source     string // the dimension that their baselines name
	byBiomes   string // the nether or the end, if one of its biomes is there
	floor, top int    // in sections; [exportDimension.settleHeight] adds the game's own

	title, folder string // in the save
	tally         tally
}

// survey finds the regions of a dimension, and what its imported columns say about it.
// It reads no cells, except a few of a world whose columns have no baseline.
func (x *exporter) survey(tx *store.Tx, name string) (d *exportDimension, err error) {
	d = &exportDimension{name: name, regions: map[mca.Pos]bool{}}
	if d.tx, err = tx.In(name); err != nil {
		return nil, err
	}
	d.shape = d.tx.Shape()
	world := d.shape.Bounds()
	d.box = cmp.Or(x.opts.Box, &world).Intersect(schema.Shape{}.Bounds())
	spans, err := space.Split(d.shape, d.box)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", x.world, err)
	}
	for _, span := range spans {
		b := span.Box.Add(span.Shift)
		b.Min.Y, b.Max.Y = world.Min.Y, world.Max.Y
		d.spans = append(d.spans, b)
		for at, err := range d.tx.Chunks(b) {
			if err = cmp.Or(err, x.ctx.Err()); err == nil && at.Y == 0 {
				err = x.surveyColumns(d, mca.At(at.X, at.Z))
			}
			if err != nil {
				return nil, err
			}
			d.regions[mca.At(at.X>>4, at.Z>>4)] = true
			x.total++
		}
	}
	return d, nil
}

func (x *exporter) surveyColumns(d *exportDimension, at mca.Pos) error {
	s := &stack{at: at}
	if err := s.readChunkComponents(d, chunk.Pos{X: at.X, Z: at.Z}.Box()); err != nil {
		return err
	}
	var floors []int // of the columns that have no baseline
	for i, parts := range s.parts {
		c, err := parts.decode(PartOther, PartBaseline)
		if err == nil && d.name == "" && !d.belowZero && d.byBiomes == "" {
			c, err = parts.decode(PartOther, PartBaseline, PartBiomes)
		}
		if err != nil {
			return x.inColumn(d, columnAt(s.at, i), err)
		}
		floor, _ := integer(c.other.Get("yPos"))
		d.newest, d.belowZero = max(d.newest, c.version), d.belowZero || floor < 0
		d.byBiomes = cmp.Or(d.byBiomes, dimensionOfBiomes(c.biomes))
		if c.baseline != nil {
			d.source = cmp.Or(d.source, c.baseline.Dimension)
			d.include(c.baseline.Floor, c.baseline.Top)
		} else if c.other != nil {
			floors = append(floors, floor)
		}
	}
	if floors == nil {
		return nil
	}
	return x.surveyHeight(d, at, slices.Min(floors))
}

// surveyHeight takes the height of columns that have no baseline from their blocks, if
// those are as they were imported.
func (x *exporter) surveyHeight(d *exportDimension, at mca.Pos, floor int) error {
	if edited, err := x.commits.edited(d.tx, at); edited || err != nil {
		return err
	}
	d.include(floor, floor)
	above := chunk.Pos{X: at.X, Z: at.Z}.Box()
	above.Min.Y, above.Max.Y = (netherTop+1)*sectionSide, (maxSectionY+1)*sectionSide
	for p, err := range d.tx.Chunks(above) {
		var cells *chunk.Chunk
		if err == nil {
			cells, _, err = d.tx.Chunk(p)
		}
		if err != nil {
			return err
		}
		for at := range blocksOf(placedChunk{p, cells}) {
			d.top = max(d.top, at.Y>>4)
		}
	}
	return nil
}

// include extends the height by what a column shows.
func (d *exportDimension) include(floor, top int) {
	d.imported, d.floor, d.top = true, max(min(d.floor, floor), minSectionY), min(max(d.top, top), maxSectionY)
}

// settleHeight extends the height to the game's own for a dimension of that title.
func (d *exportDimension) settleHeight() {
	if d.title == nether || d.title == theEnd || d.title != overworld && d.imported && d.floor == 0 {
		d.include(netherFloor, netherTop)
	} else {
		d.include(overworldFloor, overworldTop)
	}
}

// bounds returns where the game can have blocks.
func (d *exportDimension) bounds() voxel.Box {
	return voxel.Box{Min: voxel.At(-maxDistance, d.floor*sectionSide, -maxDistance), Max: voxel.At(maxDistance, (d.top+1)*sectionSide, maxDistance)}
}

// likelySource returns the dimension that the columns seem to have been imported from, or "".
func (d *exportDimension) likelySource() string {
	if d.belowZero {
		return d.source
	}
	return cmp.Or(d.source, d.byBiomes)
}

// biomesOf lists the biomes of the nether and the end. The first is given to new columns.
var biomesOf = map[string][]nbt.String{
	nether: {"minecraft:nether_wastes", "minecraft:soul_sand_valley", "minecraft:crimson_forest", "minecraft:warped_forest", "minecraft:basalt_deltas"},
	theEnd: {"minecraft:the_end", "minecraft:end_highlands", "minecraft:end_midlands", "minecraft:small_end_islands", "minecraft:end_barrens"},
}

func dimensionOfBiomes(b *Biomes) string {
	if b == nil || len(b.Palette) == 0 {
		return ""
	}
	for title, biomes := range biomesOf {
		if slices.Contains(biomes, nbt.String(b.Palette[0])) {
			return title
		}
	}
	return ""
}

func defaultBiome(title string) nbt.String {
	if biomes := biomesOf[title]; biomes != nil {
		return biomes[0]
	}
	return "minecraft:plains"
}
