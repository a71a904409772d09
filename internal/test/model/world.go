// Package model is a world as plain maps, and a player that does random things to
// that and to a real world alike. The model tests compare the two.
package model

import (
	"maps"
	"math"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// Glass is the one id that the model's worlds do not count as surface.
const Glass voxel.BlockID = 4

// Shapes are those that the worlds and dimensions of a model test have.
var Shapes = []schema.Shape{
	{}, {SizeX: 256, SizeZ: 256, MaxY: 64}, {SizeX: 768, MinY: -40, MaxY: 45}, {SizeZ: 512}, {MinY: -64, MaxY: 320}, schema.Huge,
}

// A World is one dimension, and the records. Its positions are wrapped.
type World struct {
	Shape  schema.Shape
	Chunks map[chunk.Pos]*[chunk.Volume]voxel.Cell // only [World.Store] returns cells that may be changed
	// Dimensions are the others, by name. It is nil in those, and where a test has none.
	Dimensions map[string]*World
	// ID tells a dimension from every other, whatever their names become.
	ID uint64
	// Generates says that the real dimension has the [Generator].
	Generates bool

	owned      map[chunk.Pos]bool // not shared with a clone
	components map[componentKey]string
	records    map[string]string
}

// A componentKey is on the cell at pos or, if whole, on the chunk that starts there.
type componentKey struct {
	pos   voxel.Pos
	whole bool
	name  string
}

var componentNames = []string{"inventory", "text"}

// New returns an empty world.
func New(shape schema.Shape) *World {
	return &World{
		Shape: shape, Chunks: map[chunk.Pos]*[chunk.Volume]voxel.Cell{}, owned: map[chunk.Pos]bool{},
		components: map[componentKey]string{}, records: map[string]string{},
	}
}

// Clone returns a copy, with copies of the other dimensions.
func (m *World) Clone() *World {
	clear(m.owned)
	c := *m
	c.Chunks, c.owned, c.Dimensions = maps.Clone(m.Chunks), map[chunk.Pos]bool{}, maps.Clone(m.Dimensions)
	c.components, c.records = maps.Clone(m.components), maps.Clone(m.records)
	for name, d := range c.Dimensions {
		c.Dimensions[name] = d.Clone()
	}
	return &c
}

func (m *World) wrap(p voxel.Pos) voxel.Pos {
	if size := m.Shape.SizeX; size != 0 {
		p.X = (p.X%size + size) % size
	}
	if size := m.Shape.SizeZ; size != 0 {
		p.Z = (p.Z%size + size) % size
	}
	return p
}

// Inside reports whether p is in the world.
func (m *World) Inside(p voxel.Pos) bool {
	p = m.wrap(p)
	return min(p.X, p.Y, p.Z) >= math.MinInt32 && max(p.X, p.Y, p.Z) <= math.MaxInt32 &&
		(m.Shape.MinY == m.Shape.MaxY || p.Y >= m.Shape.MinY && p.Y < m.Shape.MaxY)
}

// InsideBox reports whether all of b is in the world.
func (m *World) InsideBox(b voxel.Box) bool {
	return m.Inside(b.Min) && m.Inside(b.Max.Sub(voxel.At(1, 1, 1)))
}

// Peek returns the cell at p.
func (m *World) Peek(p voxel.Pos) voxel.Cell {
	if cells := m.Chunks[chunk.Of(m.wrap(p))]; cells != nil {
		return cells[chunk.IndexOf(p)]
	}
	return voxel.Empty
}

// Store makes the chunk of p stored, and returns its cells for changing.
func (m *World) Store(p voxel.Pos) *[chunk.Volume]voxel.Cell {
	at := chunk.Of(m.wrap(p))
	if !m.owned[at] {
		cells := new([chunk.Volume]voxel.Cell)
		if old := m.Chunks[at]; old != nil {
			*cells = *old
		}
		m.Chunks[at], m.owned[at] = cells, true
	}
	return m.Chunks[at]
}

// Write sets the cells of b. The caller generates its chunks first.
func (m *World) Write(b voxel.Box, cellAt func(voxel.Pos) voxel.Cell, keepComponents bool) {
	before := map[componentKey]voxel.BlockID{}
	for c := range m.components {
		before[c] = m.Peek(c.pos).ID()
	}
	var at chunk.Pos
	var cells *[chunk.Volume]voxel.Cell
	for p := range b.All() {
		cell := cellAt(p)
		if cells == nil || chunk.Of(p) != at {
			if at, cells = chunk.Of(p), nil; cell == m.Peek(p) {
				continue
			}
			cells = m.Store(p)
		}
		cells[chunk.IndexOf(p)] = cell
	}
	maps.DeleteFunc(m.components, func(c componentKey, _ string) bool {
		return !keepComponents && !c.whole && m.Peek(c.pos).ID() != before[c]
	})
}

// DeleteChunk makes the chunk of p absent.
func (m *World) DeleteChunk(p voxel.Pos) {
	at := chunk.Of(m.wrap(p))
	delete(m.Chunks, at)
	delete(m.owned, at)
	maps.DeleteFunc(m.components, func(c componentKey, _ string) bool { return chunk.Of(c.pos) == at })
}

// SetComponent sets a component of the cell at p.
func (m *World) SetComponent(p voxel.Pos, name, value string) {
	m.set(componentKey{m.wrap(p), false, name}, value)
}

// SetRecord sets a record.
func (m *World) SetRecord(key, value string) { m.records[key] = value }

func (m *World) set(c componentKey, value string) {
	if m.Chunks[chunk.Of(c.pos)] == nil {
		m.Store(c.pos)
	}
	m.components[c] = value
}

// Poke generates the chunk of p, and sets the cell.
func (m *World) Poke(p voxel.Pos, cell voxel.Cell, keepComponents bool) {
	m.Generate(p)
	m.Write(voxel.Span(p, p), func(voxel.Pos) voxel.Cell { return cell }, keepComponents)
}

// paste copies a box of another model, with the components of its cells, to a corner of m.
func (m *World) paste(source *World, from voxel.Box, corner voxel.Pos, skipAir bool) {
	offset := corner.Sub(from.Min)
	pasted := func(p voxel.Pos) bool { return p.In(from) && (!skipAir || !source.Peek(p).IsAir()) }
	for p := range from.All() {
		if m.Generates && pasted(p) {
			m.Generate(p.Add(offset))
		}
	}
	m.Write(from.Add(offset), func(at voxel.Pos) voxel.Cell {
		if !pasted(at.Sub(offset)) {
			return m.Peek(at)
		}
		return source.Peek(at.Sub(offset))
	}, true)
	maps.DeleteFunc(m.components, func(c componentKey, _ string) bool {
		return !c.whole && pasted(from.Min.Add(m.wrap(c.pos.Sub(corner))))
	})
	for c, value := range source.components {
		if p := from.Min.Add(source.wrap(c.pos.Sub(from.Min))); !c.whole && pasted(p) {
			m.SetComponent(p.Add(offset), c.name, value)
		}
	}
}

// CopyChunk makes the chunk at a wrapped position what it is in another model.
func (m *World) CopyChunk(source *World, at chunk.Pos) {
	m.DeleteChunk(at.Origin())
	if cells := source.Chunks[at]; cells != nil {
		*m.Store(at.Origin()) = *cells
	}
	for c, value := range source.components {
		if chunk.Of(c.pos) == at {
			m.components[c] = value
		}
	}
}

// surfaces returns the surface of a column of chunks, x fastest.
func (m *World) surfaces(x, z int) (all [chunk.Size * chunk.Size]heightmap.Surface) {
	for at, cells := range m.Chunks {
		if at.X != x || at.Z != z {
			continue
		}
		for i, cell := range cells {
			if id := cell.ID(); id != voxel.Air && id != Glass {
				if s, y := &all[i%len(all)], at.Y*chunk.Size+i/len(all); s.ID == voxel.Air || y > s.Y {
					*s = heightmap.Surface{Y: y, ID: id}
				}
			}
		}
	}
	return all
}

func (m *World) surface(x, z int) heightmap.Surface {
	p := m.wrap(voxel.At(x, 0, z))
	return m.surfaces(chunk.Of(p).X, chunk.Of(p).Z)[chunk.IndexOf(p)]
}

// ChangedSince returns the chunks whose cells or components differ from an older model's.
func (m *World) ChangedSince(old *World) map[chunk.Pos]bool {
	changed := map[chunk.Pos]bool{}
	for _, pair := range [][2]*World{{m, old}, {old, m}} {
		for at, cells := range pair[0].Chunks {
			if other := pair[1].Chunks[at]; other == nil || other != cells && *other != *cells {
				changed[at] = true
			}
		}
		for c, value := range pair[0].components {
			if pair[1].components[c] != value {
				changed[chunk.Of(c.pos)] = true
			}
		}
	}
	return changed
}
