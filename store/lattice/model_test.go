package lattice_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/test/model"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/lattice"
	"github.com/voxeldb/voxeldb/voxel"
)

const water = 3

// A piece is what the model knows of 16³ cells, in the world or out of it.
type piece struct {
	cells  map[lattice.Local]voxel.Cell
	labels map[lattice.Local]string
	marked bool
}

func newPiece() *piece {
	return &piece{cells: map[lattice.Local]voxel.Cell{}, labels: map[lattice.Local]string{}}
}

func (p *piece) poke(at lattice.Local, cell voxel.Cell) {
	if p.cells[at].ID() != cell.ID() {
		delete(p.labels, at)
	}
	p.cells[at] = cell
}

func (p *piece) set(at lattice.Local, b lattice.Block) {
	p.poke(at, p.cells[at].WithID(voxel.BlockID(b.ID)).WithMeta(uint8(b.Rotation)))
}

func (p *piece) spawned() bool {
	for _, cell := range p.cells {
		if !cell.IsAir() {
			return true
		}
	}
	return p.marked
}

type detached struct {
	chunk *lattice.Chunk
	*piece
}

// A machine does everything to a lattice and to plain maps.
type machine struct {
	fixture
	*rand.Rand
	options  store.Options
	pieces   map[lattice.Origin]*piece
	detached []detached
	liquid   bool
	boxes    []voxel.Box // nil for the whole world
	physics  model.Physics
}

// pos is near the origin, where seams, signs and the borders of chunks all meet.
func (m *machine) pos() lattice.Global { return global(m.IntN(64)-32, m.IntN(32)-16, m.IntN(32)-16) }

func (m *machine) box() voxel.Box {
	p := voxel.Pos(m.pos())
	b := voxel.Span(p, p.Add(voxel.At(m.IntN(20), m.IntN(4), m.IntN(6))))
	return m.world.Shape().Clip(b)
}

func (m *machine) block() lattice.Block {
	if id := m.IntN(4); id != 0 {
		return lattice.Block{ID: uint8(id), Rotation: lattice.Rotation(m.IntN(24))}
	}
	return air
}

func (m *machine) origin(g lattice.Global) lattice.Origin {
	return lattice.Global(m.world.Shape().Wrap(voxel.Pos(g))).Origin()
}

func (m *machine) piece(g lattice.Global) *piece {
	o := m.origin(g)
	if m.pieces[o] == nil {
		m.pieces[o] = newPiece()
	}
	return m.pieces[o]
}

func (m *machine) step() {
	t, g := m.t, m.pos()
	p := m.piece(g)
	switch n := m.IntN(100); {
	case n < 15:
		b := m.block()
		if p.spawned() && n < 8 {
			check(t, m.chunk(g).SetBlock(g.Local(), b))
		} else {
			check(t, m.SetBlock(g, b))
		}
		p.set(g.Local(), b)
		p.marked = true
	case n < 25:
		cell := voxel.Cell(m.Uint32()).WithID([]voxel.BlockID{0, 1, water, 300}[m.IntN(4)])
		check(t, m.world.Poke(voxel.Pos(g), cell))
		p.poke(g.Local(), cell)
	case n < 38:
		b, id := m.box(), voxel.BlockID(m.IntN(4))
		m.fill(b, id)
		for at := range b.All() {
			m.piece(lattice.Global(at)).poke(lattice.Global(at).Local(), voxel.Block(id))
		}
	case n < 44:
		p.labels[g.Local()] = fmt.Sprint(n)
		m.label(voxel.Pos(g), fmt.Sprint(n))
	case n < 56:
		m.despawn(g)
	case n < 70:
		m.spawn(g)
	case n < 74:
		check(t, m.world.Update(func(tx *store.Tx) error { return tx.DeleteChunk(chunk.Of(voxel.Pos(g))) }))
		maps.DeleteFunc(m.pieces, func(o lattice.Origin, _ *piece) bool {
			return chunk.Of(voxel.Pos(o)) == chunk.Of(voxel.Pos(m.origin(g)))
		})
	case n < 77:
		m.liquid = !m.liquid
		m.setLiquid(water, m.liquid)
	case n < 81:
		m.boxes = []voxel.Box{m.box(), m.box(), m.box()}
		m.SimulateOnly(m.boxes...)
	case n < 84:
		m.boxes = nil
		m.SimulateOnly(m.world.Shape().Bounds())
	case n < 85:
		check(t, m.Clear())
		clear(m.pieces)
	case n < 86:
		m.fixture, m.physics, m.boxes = m.reopen(m.options), model.Physics{}, nil
	default:
		m.verify()
	}
}

func (m *machine) despawn(g lattice.Global) {
	p := m.piece(g)
	equal(m.t, "has the chunk", must(m.HasChunk(g)), p.spawned())
	if !p.spawned() {
		return
	}
	c, at, b := m.chunk(g), m.pos().Local(), m.block()
	check(m.t, c.Despawn(), c.SetBlock(at, b))
	p.set(at, b)
	delete(m.pieces, m.origin(g))
	m.detached = append(m.detached, detached{c, p})
}

func (m *machine) spawn(g lattice.Global) {
	if len(m.detached) == 0 {
		m.detached = append(m.detached, detached{new(lattice.Chunk), newPiece()})
	}
	d := m.detached[0]
	err := d.chunk.Spawn(m.Lattice, g.Origin())
	if m.piece(g).spawned() {
		wantErr(m.t, err, lattice.ErrOccupied)
		return
	}
	check(m.t, err)
	equal(m.t, "state", must(d.chunk.State()) >= lattice.Spawned, true)
	d.marked = true
	m.pieces[m.origin(g)], m.detached = d.piece, m.detached[1:]
}

func (m *machine) simulates(o lattice.Origin) bool {
	return m.boxes == nil || slices.ContainsFunc(m.boxes, func(b voxel.Box) bool {
		for p := range b.All() {
			if m.origin(lattice.Global(p)) == o {
				return true
			}
		}
		return false
	})
}

func (m *machine) verify() {
	t := m.t
	m.physics.Apply(t, m.tick())
	labels, listed := map[voxel.Pos]string{}, m.origins()
	spawned, simulated := 0, 0
	for o, p := range m.pieces {
		for at, text := range p.labels {
			labels[voxel.Pos(must(o.Global(at)))] = text
		}
		solid := m.verifyCells(o, p)
		equal(t, "listed "+o.String(), slices.Contains(listed, o), p.spawned())
		if !p.spawned() {
			continue
		}
		spawned++
		equal(t, "simulated "+o.String(), must(m.chunk(lattice.Global(o)).State()) == lattice.Simulated, m.simulates(o))
		if boxes, found := m.physics[o]; m.simulates(o) {
			simulated++
			equal(t, "colliders match at "+o.String(), found && model.Covered(t, boxes) == solid, true)
		}
	}
	equal(t, "chunks", len(listed), spawned)
	equal(t, "bodies", len(m.physics), simulated)
	same(t, "labels", m.labels(), labels)
}

// verifyCells returns which of them are solid.
func (m *machine) verifyCells(o lattice.Origin, p *piece) (solid [lattice.Volume]bool) {
	var got, want [lattice.Volume]voxel.Cell
	for at, cell := range p.cells {
		want[cube.Index(voxel.Pos(at))] = cell
		solid[must(at.Index())] = !cell.IsAir() && (cell.ID() != water || !m.liquid)
	}
	check(m.t, m.world.View(func(tx *store.Tx) error { return tx.ReadBox(cube.Add(voxel.Pos(o)), got[:]) }))
	equal(m.t, "cells match at "+o.String(), got == want, true)
	return solid
}

func TestRandomWorkAgreesWithAModel(t *testing.T) {
	wrapped := schema.Shape{SizeX: 256, SizeZ: 512, MinY: -16, MaxY: 16}
	for seed, o := range []store.Options{{}, {FeedBytes: 1}, {Shape: wrapped}, {Shape: wrapped, FeedBytes: 500, CacheBytes: 64 << 10}} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			o.SyncInterval = time.Hour
			m := &machine{
				fixture: open(t, o), Rand: rand.New(rand.NewPCG(uint64(seed), 16)), options: o,
				pieces: map[lattice.Origin]*piece{}, physics: model.Physics{},
			}
			for range 600 {
				m.step()
			}
			m.verify()
		})
	}
}
