package store_test

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// glass is the one id that the model's worlds do not count as surface.
const glass voxel.BlockID = 4

// A model is a world as plain maps, with no cleverness to get wrong.
type model struct {
	shape      schema.Shape
	chunks     map[chunk.Pos]*[chunk.Volume]voxel.Cell
	owned      map[chunk.Pos]bool // not shared with a clone
	components map[modelComponent]string
	records    map[string]string
	// dimensions are the others, by name. It is nil in those, and where a test has none.
	dimensions map[string]*model
}

// A modelComponent is on the cell at pos or, if whole, on the chunk that starts there.
type modelComponent struct {
	pos   voxel.Pos
	whole bool
	name  string
}

var componentNames = []string{"inventory", "text"}

func newModel(shape schema.Shape) *model {
	return &model{shape, map[chunk.Pos]*[chunk.Volume]voxel.Cell{}, map[chunk.Pos]bool{}, map[modelComponent]string{}, map[string]string{}, nil}
}

func (m *model) clone() *model {
	clear(m.owned)
	dimensions := maps.Clone(m.dimensions)
	for name, d := range dimensions {
		dimensions[name] = d.clone()
	}
	return &model{m.shape, maps.Clone(m.chunks), map[chunk.Pos]bool{}, maps.Clone(m.components), maps.Clone(m.records), dimensions}
}

func (m *model) wrap(p voxel.Pos) voxel.Pos {
	if size := m.shape.SizeX; size != 0 {
		p.X = (p.X%size + size) % size
	}
	if size := m.shape.SizeZ; size != 0 {
		p.Z = (p.Z%size + size) % size
	}
	return p
}

func (m *model) inside(p voxel.Pos) bool {
	p = m.wrap(p)
	return min(p.X, p.Y, p.Z) >= math.MinInt32 && max(p.X, p.Y, p.Z) <= math.MaxInt32 &&
		(m.shape.MinY == m.shape.MaxY || p.Y >= m.shape.MinY && p.Y < m.shape.MaxY)
}

func (m *model) insideBox(b voxel.Box) bool {
	return m.inside(b.Min) && m.inside(b.Max.Sub(voxel.At(1, 1, 1)))
}

func (m *model) peek(p voxel.Pos) voxel.Cell {
	if cells := m.chunks[chunk.Of(m.wrap(p))]; cells != nil {
		return cells[chunk.IndexOf(p)]
	}
	return voxel.Empty
}

// store makes the chunk of p stored, and returns its cells for changing.
func (m *model) store(p voxel.Pos) *[chunk.Volume]voxel.Cell {
	at := chunk.Of(m.wrap(p))
	if !m.owned[at] {
		cells := new([chunk.Volume]voxel.Cell)
		if old := m.chunks[at]; old != nil {
			*cells = *old
		}
		m.chunks[at], m.owned[at] = cells, true
	}
	return m.chunks[at]
}

// write sets the cells of b.
func (m *model) write(b voxel.Box, cellAt func(voxel.Pos) voxel.Cell, keepComponents bool) {
	before := map[modelComponent]voxel.BlockID{}
	for c := range m.components {
		before[c] = m.peek(c.pos).ID()
	}
	var at chunk.Pos
	var cells *[chunk.Volume]voxel.Cell
	for p := range b.All() {
		cell := cellAt(p)
		if cells == nil || chunk.Of(p) != at {
			if at, cells = chunk.Of(p), nil; cell == m.peek(p) {
				continue
			}
			cells = m.store(p)
		}
		cells[chunk.IndexOf(p)] = cell
	}
	maps.DeleteFunc(m.components, func(c modelComponent, _ string) bool {
		return !keepComponents && !c.whole && m.peek(c.pos).ID() != before[c]
	})
}

func (m *model) deleteChunk(p voxel.Pos) {
	at := chunk.Of(m.wrap(p))
	delete(m.chunks, at)
	delete(m.owned, at)
	maps.DeleteFunc(m.components, func(c modelComponent, _ string) bool { return chunk.Of(c.pos) == at })
}

// surfaces returns the surface of a column of chunks, x fastest.
func (m *model) surfaces(x, z int) (all [chunk.Size * chunk.Size]heightmap.Surface) {
	for at, cells := range m.chunks {
		if at.X != x || at.Z != z {
			continue
		}
		for i, cell := range cells {
			if id := cell.ID(); id != voxel.Air && id != glass {
				if s, y := &all[i%len(all)], at.Y*chunk.Size+i/len(all); s.ID == voxel.Air || y > s.Y {
					*s = heightmap.Surface{Y: y, ID: id}
				}
			}
		}
	}
	return all
}

func (m *model) surface(x, z int) heightmap.Surface {
	p := m.wrap(voxel.At(x, 0, z))
	return m.surfaces(chunk.Of(p).X, chunk.Of(p).Z)[chunk.IndexOf(p)]
}

// changedSince returns the chunks whose cells or components differ from an older model's.
func (m *model) changedSince(old *model) map[chunk.Pos]bool {
	changed := map[chunk.Pos]bool{}
	for _, pair := range [][2]*model{{m, old}, {old, m}} {
		for at, cells := range pair[0].chunks {
			if other := pair[1].chunks[at]; other == nil || *other != *cells {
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

// verify checks that tx holds exactly what m does.
func (m *model) verify(t failer, tx *store.Tx) {
	t.Helper()
	m.verifyCells(t, tx)
	m.verifyHeights(t, tx)
	m.verifyComponents(t, tx)
	m.verifyRecords(t, tx, "")
	if m.dimensions != nil {
		m.verifyDimensions(t, tx)
	}
}

func (m *model) verifyCells(t failer, tx *store.Tx) {
	t.Helper()
	listed := collect(t, tx.Chunks(m.shape.Bounds()))
	equal(t, "stored chunks", len(listed), len(m.chunks))
	cells := new([chunk.Volume]voxel.Cell)
	for _, at := range listed {
		c, found, err := tx.Chunk(at)
		check(t, err)
		c.Read(0, cells[:])
		if want := m.chunks[at]; !found || want == nil || *cells != *want {
			t.Fatalf("chunk %v differs: found %v, in the model %v", at, found, want != nil)
		}
	}
}

func (m *model) verifyHeights(t failer, tx *store.Tx) {
	t.Helper()
	want := map[heightmap.Pos]*heightmap.Tile{}
	for _, p := range collect(t, tx.Tiles(m.shape.Bounds())) {
		want[p] = new(heightmap.Tile)
	}
	done := map[chunk.Pos]bool{}
	for at := range m.chunks {
		if at.Y = 0; done[at] {
			continue
		}
		done[at] = true
		for i, s := range m.surfaces(at.X, at.Z) {
			if p := at.Origin().Add(chunk.Index(i).Local()); s.ID != voxel.Air {
				tile := want[heightmap.Of(p.X, p.Z)]
				if tile == nil {
					t.Fatalf("the tile over %v is not listed", p)
				}
				tile.Set(p.X&255, p.Z&255, s)
			}
		}
	}
	for p, tile := range want {
		got, found, err := tx.Tile(p)
		check(t, err)
		if *got != *tile || found != (*tile != heightmap.Tile{}) {
			t.Fatalf("tile %v differs (found %v)", p, found)
		}
	}
}

func (m *model) verifyComponents(t failer, tx *store.Tx) {
	t.Helper()
	got := map[modelComponent]string{}
	var value string
	for _, c := range collect(t, tx.Components(m.shape.Bounds())) {
		check(t, c.Value.Decode(&value))
		got[modelComponent{c.Pos, false, c.Name}] = value
	}
	for _, c := range collect(t, tx.ChunkComponents(m.shape.Bounds())) {
		check(t, c.Value.Decode(&value))
		got[modelComponent{c.Pos.Origin(), true, c.Name}] = value
	}
	if !maps.Equal(got, m.components) {
		t.Fatalf("components: got %.20v, want %.20v", got, m.components)
	}
}

func (m *model) verifyRecords(t failer, tx *store.Tx, prefix string) {
	t.Helper()
	want := slices.DeleteFunc(slices.Sorted(maps.Keys(m.records)), func(key string) bool { return !strings.HasPrefix(key, prefix) })
	got := collect(t, tx.Records(prefix))
	equal(t, "records", len(got), len(want))
	for i, r := range got {
		var value string
		check(t, r.Value.Decode(&value))
		equal(t, "record key", r.Key, want[i])
		equal(t, "record "+r.Key+" is as written", value == m.records[r.Key], true)
	}
}
