package anvil

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/internal/mccolumn"
	"github.com/voxeldb/voxeldb/migrate/anvil/internal/mca"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A stack is the chunks at one x and z, on their way to becoming four columns. Its
// arrays are indexed as those of a [columnGroup] are.
type stack struct {
	at     mca.Pos // in chunks
	stored int     // how many chunks there are, for progress

	chunks        []placedChunk // from the top down, whether or not they are in the box
	parts         [4]storedParts
	blockEntities [4][]store.Component
	edited        bool // see [importCommits.edited]; set only if a column has no baseline

	columns  []encodedColumn
	tally    tally
	left     leftBehind
	refusals refusals
}

// stacks yields those of a region, in order.
func (x *exporter) stacks(d *exportDimension, region mca.Pos) iter.Seq2[*stack, error] {
	return func(yield func(*stack, error) bool) {
		const side = mca.Side * sectionSide
		heights := map[mca.Pos][]int{}
		for _, span := range d.spans {
			b := voxel.Box{Min: voxel.At(region.X*side, span.Min.Y, region.Z*side), Max: voxel.At((region.X+1)*side, span.Max.Y, (region.Z+1)*side)}
			for at, err := range d.tx.Chunks(b.Intersect(span)) {
				if err := cmp.Or(err, x.ctx.Err()); err != nil {
					yield(nil, err)
					return
				}
				heights[mca.At(at.X, at.Z)] = append(heights[mca.At(at.X, at.Z)], at.Y)
			}
		}
		for _, at := range slices.SortedFunc(maps.Keys(heights), mca.Pos.Compare) {
			s := &stack{at: at, stored: len(heights[at])}
			if !yield(s, x.load(d, s, heights[at])) {
				return
			}
		}
	}
}

// load reads the chunks of s, which are at those heights, and their components.
func (x *exporter) load(d *exportDimension, s *stack, heights []int) (err error) {
	slices.Sort(heights)
	for _, y := range slices.Backward(heights) {
		if err := cmp.Or(x.ctx.Err(), s.readChunk(d, y)); err != nil {
			return err
		}
	}
	whole := chunk.Pos{X: s.at.X, Z: s.at.Z}.Box()
	whole.Min.Y, whole.Max.Y = d.spans[0].Min.Y, d.spans[0].Max.Y
	if err := cmp.Or(s.readChunkComponents(d, whole), s.readCellComponents(d, whole.Intersect(d.box))); err != nil {
		return err
	}
	if slices.ContainsFunc(s.parts[:], func(p storedParts) bool { return p.has(PartOther) && !p.has(PartBaseline) }) {
		s.edited, err = x.commits.edited(d.tx, s.at)
	}
	return err
}

// readChunk refuses the blocks that the dimension has no room for, and keeps the chunk
// if an import could have written it.
func (s *stack) readChunk(d *exportDimension, y int) (err error) {
	c := placedChunk{pos: chunk.Pos{X: s.at.X, Y: y, Z: s.at.Z}}
	exported, kept := c.pos.Box().Intersect(d.box), y >= minSectionY>>1 && y <= (maxSectionY+1)>>1
	if !exported.Empty() {
		s.tally.counts[chunksRead]++
	} else if !kept {
		return nil
	}
	if c.cells, _, err = d.tx.Chunk(c.pos); err != nil {
		return err
	}
	if bounds := d.bounds(); !exported.Empty() && !exported.In(bounds) {
		for at := range blocksOf(c) {
			if at.In(exported) && !at.In(bounds) {
				s.refusals.addOutside(d, at, 1)
			}
		}
	}
	if kept {
		s.chunks = append(s.chunks, c)
	}
	return nil
}

// blocksOf yields the positions of the cells of c that are not air.
func blocksOf(c placedChunk) iter.Seq[voxel.Pos] {
	return func(yield func(voxel.Pos) bool) {
		start := 0
		for cell, n := range c.cells.Runs() {
			for i := start; i < start+n && !cell.IsAir(); i++ {
				if !yield(c.pos.Origin().Add(chunk.Index(i).Local())) {
					return
				}
			}
			start += n
		}
	}
}

// exportedParts are the parts that a save has a place for.
var exportedParts = []Part{PartBiomes, PartStatus, PartEntities, PartOther, PartBaseline}

func (s *stack) readChunkComponents(d *exportDimension, b voxel.Box) error {
	for c, err := range d.tx.ChunkComponents(b) {
		if err != nil {
			return err
		}
		if column, part, found := mccolumn.Parse(c.Pos, c.Name); found && slices.Contains(exportedParts, Part(part)) {
			i := indexInChunk(column)
			if s.parts[i] == nil {
				s.parts[i] = storedParts{}
			}
			s.parts[i][part] = c.Value
		} else if !c.Pos.Box().Intersect(d.box).Empty() {
			s.left.add("components of chunks", textio.Quote(c.Name), 1)
		}
	}
	return nil
}

func (s *stack) readCellComponents(d *exportDimension, b voxel.Box) error {
	for c, err := range d.tx.Components(b) {
		switch i := indexInChunk(mccolumn.Of(c.Pos)); {
		case err != nil:
			return err
		case c.Name != BlockEntityComponent:
			s.left.add("components of cells", textio.Quote(c.Name), 1)
		case !c.Pos.In(d.bounds()):
			s.left.add(leftMisplaced, c.Pos.String(), 1)
		default:
			s.blockEntities[i] = append(s.blockEntities[i], c)
		}
	}
	return nil
}

// storedParts are those of one column, as the world has them.
type storedParts map[mccolumn.Part]components.Raw

func (p storedParts) has(part Part) bool { return p[mccolumn.Part(part)] != nil }

// columnParts are decoded [storedParts]. Those that are missing are zero.
type columnParts struct {
	biomes   *Biomes
	status   nbt.String
	entities nbt.List
	other    nbt.Compound
	version  int // from other
	baseline *baseline
}

func (p storedParts) decode(wanted ...Part) (c columnParts, err error) {
	for _, part := range wanted {
		switch value := p[mccolumn.Part(part)]; {
		case value == nil:
		case part == PartBiomes:
			err = value.Decode(&c.biomes)
		case part == PartBaseline:
			err = value.Decode(&c.baseline)
		case part == PartStatus:
			c.status, err = storedNBT[nbt.String](value)
		case part == PartEntities:
			c.entities, err = storedNBT[nbt.List](value)
		case part == PartOther:
			c.other, err = storedNBT[nbt.Compound](value)
			c.version, _ = integer(c.other.Get("DataVersion"))
		}
		if err != nil {
			return c, fmt.Errorf("its component anvil/%s: %w", part, err)
		}
	}
	return c, nil
}

// inColumn names the column that err is about.
func (x *exporter) inColumn(d *exportDimension, at mca.Pos, err error) error {
	place := x.world
	if d.name != "" {
		place += ": dimension " + textio.Quote(d.name)
	}
	return fmt.Errorf("%s: the column at x = %d, z = %d: %w", place, at.X*sectionSide, at.Z*sectionSide, err)
}
