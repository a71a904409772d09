package anvil

import (
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/anvil/internal/mca"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A columnGroup is the 2×2 Minecraft columns that make one column of 32³ chunks. Its
// arrays are indexed with x varying fastest.
type columnGroup struct {
	at          mca.Pos // in chunks
	sourceBytes int64   // its share of the region files, for progress

	terrain, entities [4]*mca.Slot
	columns           [4]*column // nil where there is none
	damage            []*migrate.DamageError

	chunks []placedChunk
}

type placedChunk struct {
	pos   chunk.Pos
	cells *chunk.Chunk
}

// decode decompresses and parses the slots into columns, and collects their damage.
func (s *columnGroup) decode(overworld bool) {
	for i := range s.columns {
		s.columns[i] = s.decodeColumn(s.terrain[i], s.entities[i], overworld)
		s.terrain[i], s.entities[i] = nil, nil
	}
}

func (s *columnGroup) decodeColumn(terrain, entities *mca.Slot, overworld bool) (c *column) {
	if terrain != nil {
		root, length, err := terrain.Document()
		if err == nil {
			c, err = decodeColumn(root, terrain, overworld)
		}
		if s.damaged(terrain, err); c != nil {
			c.stats.shortLength, c.stats.longLength = length == mca.LengthShort, length == mca.LengthLong
			s.damaged(terrain, c.damage...)
		}
	}
	last := terrain
	if entities != nil {
		if last = entities; c == nil {
			c = &column{at: entities.At, parts: map[Part]components.Raw{}}
		}
		root, _, err := entities.Document()
		if err == nil {
			err = c.addEntities(root, entities)
		}
		s.damaged(entities, err)
	}
	if c != nil {
		c.damage = nil
		c.keepEntities()
		s.damaged(last, c.damage...)
	}
	return c
}

func (s *columnGroup) damaged(in *mca.Slot, causes ...error) {
	for _, err := range causes {
		if err != nil {
			s.damage = append(s.damage, &migrate.DamageError{Place: in.Place(), Err: err})
		}
	}
}

// present returns the columns that s has.
func (s *columnGroup) present() []*column {
	return slices.DeleteFunc(slices.Clone(s.columns[:]), func(c *column) bool { return c == nil })
}

// size estimates the memory that s holds once it is decoded.
func (s *columnGroup) size() (bytes int) {
	const groupBytes, sectionBytes, entryBytes = 16 << 10, 3 * sectionCells, 64
	bytes = groupBytes
	for _, c := range s.present() {
		for _, section := range c.sections {
			bytes += sectionBytes
			for _, e := range section.palette {
				bytes += entryBytes + len(e.name)
			}
		}
		for _, value := range c.parts {
			bytes += len(value)
		}
		for _, e := range c.blockEntities {
			bytes += entryBytes + len(e.Value)
		}
	}
	return bytes
}

// required returns the y of each chunk that must be stored even if it is unlit air:
// one that has components, blocks or stored light, or lies directly above blocks.
func (s *columnGroup) required() map[int]bool {
	required := map[int]bool{}
	for _, c := range s.present() {
		if len(c.parts) > 0 {
			required[0] = true
		}
		for _, e := range c.blockEntities {
			required[chunk.Of(e.Pos).Y] = true
		}
		for y, section := range c.sections {
			if section.hasBlocks() {
				required[y>>1], required[(y+1)>>1] = true, true
			} else if section.hasDetail() {
				required[y>>1] = true
			}
		}
	}
	return required
}

// assemble builds the chunks from the top down. Block ids must have been assigned.
// Chunks above the highest required one are open sky, and are left absent. Below it, a
// chunk is left absent only if it is all unlit air.
func (s *columnGroup) assemble() {
	required := s.required()
	if len(required) == 0 {
		return
	}
	heights := slices.Sorted(maps.Keys(required))
	bottom := heights[0]
	for _, c := range s.present() {
		bottom = min(bottom, c.floor>>1)
	}
	for y := heights[len(heights)-1]; y >= bottom; y-- {
		cells := s.chunk(y)
		if required[y] || cells.Contains(func(c voxel.Cell) bool { return c != voxel.Empty }) {
			s.chunks = append(s.chunks, placedChunk{chunk.Pos{X: s.at.X, Y: y, Z: s.at.Z}, cells})
		}
	}
}

// chunk builds one chunk from the eight sections that it covers.
func (s *columnGroup) chunk(chunkY int) *chunk.Chunk {
	cells := new(chunk.Chunk)
	var layer [chunk.Size * chunk.Size]voxel.Cell
	for y := range chunk.Size {
		for i, c := range s.columns {
			from := c.section(2*chunkY + y/sectionSide)
			corner := i&1*sectionSide + i>>1*sectionSide*chunk.Size
			for z := range sectionSide {
				from.readRow((*[sectionSide]voxel.Cell)(layer[corner+z*chunk.Size:]), y%sectionSide*sectionArea+z*sectionSide)
			}
		}
		cells.Write(chunk.Index(y*len(layer)), layer[:])
	}
	return cells
}

// write stores the chunks and then their components.
func (s *columnGroup) write(tx *store.Tx) error {
	for _, c := range s.chunks {
		if err := tx.SetChunk(c.pos, c.cells); err != nil {
			return err
		}
	}
	for _, c := range s.present() {
		for _, e := range c.blockEntities {
			if err := tx.SetComponent(e.Pos, e.Name, e.Value); err != nil {
				return err
			}
		}
		for part, value := range c.parts {
			pos, name := ColumnComponent(c.at.X*sectionSide, c.at.Z*sectionSide, part)
			if err := tx.SetChunkComponent(pos, name, value); err != nil {
				return err
			}
		}
	}
	return nil
}
