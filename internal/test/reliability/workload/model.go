package workload

import (
	"maps"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

type cells [chunk.Volume]voxel.Cell

// A componentKey identifies a component. A chunk's own component is at the chunk's origin.
type componentKey struct {
	pos        voxel.Pos
	name       string
	wholeChunk bool
}

// A model is a world in plain arrays and maps. Its positions are wrapped.
type model struct {
	chunks     map[chunk.Pos]*cells
	components map[componentKey][]byte
	records    map[string][]byte
	blocks     map[voxel.BlockID]schema.BlockType
}

func newModel() *model {
	return &model{map[chunk.Pos]*cells{}, map[componentKey][]byte{}, map[string][]byte{}, map[voxel.BlockID]schema.BlockType{}}
}

func chunkOf(p voxel.Pos) chunk.Pos { return chunk.Of(Shape.Wrap(p)) }

// stored returns the chunk that holds p, and stores it if it is absent.
func (m *model) stored(p voxel.Pos) *cells {
	at := chunkOf(p)
	if m.chunks[at] == nil {
		m.chunks[at] = new(cells)
	}
	return m.chunks[at]
}

// change runs fn, and then removes the components of cells whose id it changed.
func (m *model) change(fn func()) error {
	id := func(o componentKey) voxel.BlockID { return m.stored(o.pos)[chunk.IndexOf(o.pos)].ID() }
	before := map[componentKey]voxel.BlockID{}
	for o := range m.components {
		before[o] = id(o)
	}
	fn()
	maps.DeleteFunc(m.components, func(o componentKey, _ []byte) bool { return !o.wholeChunk && id(o) != before[o] })
	return nil
}

func (m *model) Poke(p voxel.Pos, cell voxel.Cell) error { return m.Fill(voxel.Span(p, p), cell) }

func (m *model) Fill(b voxel.Box, cell voxel.Cell) error {
	return m.change(func() {
		for at := range voxel.Span(voxel.Pos(chunk.Of(b.Min)), voxel.Pos(chunk.Of(b.Max))).All() {
			part := b.Intersect(chunk.Pos(at).Box())
			if part.Empty() || cell == voxel.Empty && m.chunks[chunkOf(part.Min)] == nil {
				continue
			}
			c := m.stored(part.Min)
			for p := range part.All() {
				c[chunk.IndexOf(p)] = cell
			}
		}
	})
}

func (m *model) SetChunk(p chunk.Pos, c *chunk.Chunk) error {
	return m.change(func() { c.Read(0, m.stored(p.Origin())[:]) })
}

func (m *model) DeleteChunk(p chunk.Pos) error {
	p = chunkOf(p.Origin())
	delete(m.chunks, p)
	maps.DeleteFunc(m.components, func(o componentKey, _ []byte) bool { return chunk.Of(o.pos) == p })
	return nil
}

func (m *model) SetComponent(p voxel.Pos, name string, v any) error {
	m.stored(p)
	m.components[componentKey{Shape.Wrap(p), name, false}] = v.([]byte)
	return nil
}

func (m *model) DeleteComponent(p voxel.Pos, name string) error {
	delete(m.components, componentKey{Shape.Wrap(p), name, false})
	return nil
}

func (m *model) SetChunkComponent(p chunk.Pos, name string, v any) error {
	m.stored(p.Origin())
	m.components[componentKey{Shape.Wrap(p.Origin()), name, true}] = v.([]byte)
	return nil
}

func (m *model) SetRecord(key string, v any) error {
	m.records[key] = v.([]byte)
	return nil
}

func (m *model) DeleteRecord(key string) error {
	delete(m.records, key)
	return nil
}

func (m *model) SetBlockType(t schema.BlockType) error {
	m.blocks[t.ID] = t
	return nil
}

// surface finds the top of a column by looking at its cells.
func (m *model) surface(x, z int) (heightmap.Surface, error) {
	for bottom := area.Max.Y - chunk.Size; bottom >= area.Min.Y; bottom -= chunk.Size {
		c := m.chunks[chunkOf(voxel.At(x, bottom, z))]
		for y := bottom + chunk.Size - 1; c != nil && y >= bottom; y-- {
			if id := c[chunk.IndexOf(voxel.At(x, y, z))].ID(); id != voxel.Air && id != glass {
				return heightmap.Surface{Y: y, ID: id}, nil
			}
		}
	}
	return heightmap.Surface{}, nil
}

func (m *model) watched() (cells watchedCells) {
	for p := range watched.All() {
		if c := m.chunks[chunkOf(p)]; c != nil {
			cells[watched.Index(p)] = c[chunk.IndexOf(p)]
		}
	}
	return cells
}

func (m *model) facts() facts {
	f := facts{}
	for p, c := range m.chunks {
		f.chunk(p, c)
	}
	for o, v := range m.components {
		f.component(o, v)
	}
	for key, v := range m.records {
		f.record(key, v)
	}
	for _, t := range m.blocks {
		f.block(t)
	}
	_ = f.heights(m.surface) // which never fails
	return f
}
