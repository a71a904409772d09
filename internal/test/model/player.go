package model

import (
	"encoding/hex"
	"errors"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

var errRollback = errors.New("roll back")

// A Player does random things to a transaction and its model alike.
type Player struct {
	*rand.Rand
	t       storetest.T
	anchors []voxel.Pos // Play stays near these, so that writes collide
}

// NewPlayer returns a player whose choices follow from a seed.
func NewPlayer(t storetest.T, seed uint64) *Player {
	p := &Player{Rand: rand.New(rand.NewPCG(seed, 0)), t: t}
	edges := []int{0, 0, 0, -256, 256, 32, 512}
	if bits.UintSize == 64 {
		edges = append(edges, math.MinInt32, math.MaxInt32)
	}
	for range 2 {
		x, z := Pick(p, edges), Pick(p, edges)
		p.anchors = append(p.anchors, voxel.At(x, 0, z), voxel.At(x, Pick(p, edges), z))
	}
	return p
}

// Pick returns a random element.
func Pick[T any](p *Player, from []T) T { return from[p.IntN(len(from))] }

// Pos returns a position, which may be outside the world.
func (p *Player) Pos() voxel.Pos {
	reach := Pick(p, []int{1, 1, 3, 30})
	offset := func() int { return p.IntN(2*reach+1) - reach }
	return Pick(p, p.anchors).Add(voxel.At(offset(), offset()*Pick(p, []int{1, 1, 3}), offset()))
}

// Box returns a box of at most a few chunks.
func (p *Player) Box() voxel.Box {
	if at := p.Pos(); p.IntN(5) == 0 {
		b := chunk.Of(at).Box()
		b.Min.Y -= Pick(p, []int{0, 0, 5, 32})
		return b
	}
	corner := p.Pos()
	return voxel.Span(corner, corner.Add(voxel.At(p.IntN(13)-6, p.IntN(61)-30, p.IntN(13)-6)))
}

// Cell returns a cell, which is often air.
func (p *Player) Cell() voxel.Cell {
	cell := voxel.Block(Pick(p, []voxel.BlockID{0, 0, 0, 1, 2, 3, Glass, 65535}))
	if p.IntN(4) == 0 {
		cell = cell.WithSunlight(uint8(p.IntN(16))).WithMeta(uint8(p.IntN(3)))
	}
	return cell
}

// texture returns a source of cells: empty, sparse, dense, or all different.
func (p *Player) texture() func(voxel.Pos) voxel.Cell {
	palette, salt, style := []voxel.Cell{p.Cell(), p.Cell(), p.Cell()}, p.Uint32(), p.IntN(8)
	return func(at voxel.Pos) voxel.Cell {
		hash := (uint32(at.X)*73856093 ^ uint32(at.Y)*19349663 ^ uint32(at.Z)*83492791 ^ salt) * 0x9E3779B1
		switch {
		case style == 0:
			return voxel.Cell(hash)
		case style == 1 || style < 5 && hash>>24 != 0:
			return voxel.Empty
		}
		return palette[hash>>8%3]
	}
}

func (p *Player) value() string {
	data := make([]byte, Pick(p, []int{1, 1, 1, 1, 8, 8, 8, 400, 400, 80_000}))
	for i := range data {
		data[i] = byte(p.Uint32())
	}
	return hex.EncodeToString(data)
}

func (p *Player) key() string {
	return Pick(p, []string{"a", "a/", "a/\x00", "b", "\xff"}) + Pick(p, []string{"", "1", "2"})
}

// wrote checks the error of a write, and reports whether the model must follow.
func (p *Player) wrote(err error, inside bool) bool {
	p.t.Helper()
	if inside {
		storetest.Check(p.t, err)
	} else {
		storetest.WantErr(p.t, err, store.ErrOutOfBounds)
	}
	return inside
}

func (p *Player) write(tx *store.Tx, m *World) {
	switch n := p.IntN(23); {
	case n < 7:
		for range Pick(p, []int{1, 1, 10}) {
			at, cell, retype := p.Pos(), p.Cell(), p.IntN(5) == 0
			poke := tx.Poke
			if retype {
				poke = tx.Retype
			}
			if p.wrote(poke(at, cell), m.Inside(at)) {
				m.Poke(at, cell, retype)
			}
		}
	case n < 10:
		if b, cell := p.Box(), p.Cell(); p.wrote(tx.Fill(b, cell), m.InsideBox(b)) {
			m.generateBox(b)
			m.Write(b, func(voxel.Pos) voxel.Cell { return cell }, false)
		}
	case n < 12:
		b, cellAt := p.Box(), p.texture()
		src := make([]voxel.Cell, 0, b.Volume())
		for at := range b.All() {
			src = append(src, cellAt(at))
		}
		if p.wrote(tx.WriteBox(b, src), m.InsideBox(b)) {
			m.generateBox(b)
			m.Write(b, cellAt, false)
		}
	case n < 14:
		p.writeChunk(tx, m)
	case n < 18:
		p.writeComponent(tx, m)
	case n < 20:
		p.savepoint(tx, m)
	case n < 21:
		p.paste(tx, m)
	default:
		if key := p.key(); p.IntN(3) == 0 {
			storetest.Check(p.t, tx.DeleteRecord(key))
			delete(m.records, key)
		} else {
			m.records[key] = p.value()
			storetest.Check(p.t, tx.SetRecord(key, m.records[key]))
		}
	}
}

func (p *Player) savepoint(tx *store.Tx, m *World) {
	before, outcome := m.Clone(), Pick(p, []error{nil, errRollback})
	storetest.Equal(p.t, "savepoint's error", tx.Savepoint(func() error { p.Play(tx, m); return outcome }), outcome)
	if outcome != nil {
		*m = *before
	}
}

func (p *Player) paste(tx *store.Tx, m *World) {
	from, corner, skipAir := p.Box(), p.Pos(), p.IntN(2) == 0
	c, err := tx.Copy(from)
	storetest.Check(p.t, err)
	if p.wrote(tx.Paste(c, corner, &store.PasteOptions{SkipAir: skipAir}), m.InsideBox(from.Add(corner.Sub(from.Min)))) {
		m.paste(m.Clone(), from, corner, skipAir)
	}
}

func (p *Player) writeChunk(tx *store.Tx, m *World) {
	at := p.Pos()
	if !m.Inside(at) {
		return
	}
	pos := chunk.Of(at)
	if p.IntN(2) == 0 {
		storetest.Check(p.t, tx.DeleteChunk(pos))
		m.DeleteChunk(at)
		return
	}
	c, cellAt, b := new(chunk.Chunk), p.texture(), m.Shape.Clip(pos.Box())
	for at := range b.All() {
		c.Set(chunk.IndexOf(at), cellAt(at))
	}
	storetest.Check(p.t, tx.SetChunk(pos, c))
	c.Set(chunk.IndexOf(at), voxel.Block(999)) // the world must not notice
	m.Store(at)
	m.Write(b, cellAt, false)
}

func (p *Player) writeComponent(tx *store.Tx, m *World) {
	at, value := p.Pos(), p.value()
	c, remove := componentKey{m.wrap(at), p.IntN(4) == 0, Pick(p, componentNames)}, p.IntN(4) == 0
	var err error
	switch {
	case c.whole && !m.Inside(at):
		return
	case c.whole && remove:
		c.pos, err = chunk.Of(c.pos).Origin(), tx.DeleteChunkComponent(chunk.Of(at), c.name)
	case c.whole:
		c.pos, err = chunk.Of(c.pos).Origin(), tx.SetChunkComponent(chunk.Of(at), c.name, value)
	case remove:
		err = tx.DeleteComponent(at, c.name)
	default:
		err = tx.SetComponent(at, c.name, value)
	}
	if !p.wrote(err, m.Inside(at)) {
		return
	}
	if m.Generate(at); remove {
		delete(m.components, c)
	} else {
		m.set(c, value)
	}
}

// Read checks one random query.
func (p *Player) Read(tx *store.Tx, m *World) {
	switch at := p.Pos(); p.IntN(7) {
	case 0, 1:
		storetest.WantCell(p.t, tx, at, m.Peek(at))
	case 2:
		surface, err := tx.Surface(at.X, at.Z)
		storetest.Check(p.t, err)
		storetest.Equal(p.t, "surface over "+at.String(), surface, m.surface(at.X, at.Z))
	case 3:
		name := Pick(p, componentNames)
		storetest.WantText(p.t, tx, at, name, m.components[componentKey{m.wrap(at), false, name}])
		stored, err := tx.HasChunk(chunk.Of(at))
		storetest.Check(p.t, err)
		storetest.Equal(p.t, "chunk is stored", stored, m.Chunks[chunk.Of(m.wrap(at))] != nil)
	case 4:
		m.verifyRecords(p.t, tx, p.key())
	default:
		p.readBox(tx, m)
	}
}

func (p *Player) readBox(tx *store.Tx, m *World) {
	b := p.Box()
	cells := make([]voxel.Cell, b.Volume())
	storetest.Check(p.t, tx.ReadBox(b, cells))
	chunks, components := map[chunk.Pos]bool{}, 0
	for at := range b.All() {
		if cells[0] != m.Peek(at) {
			p.t.Fatalf("box %v at %v: got %v, want %v", b, at, cells[0], m.Peek(at))
		}
		if cells = cells[1:]; m.Inside(at) && m.Chunks[chunk.Of(m.wrap(at))] != nil {
			chunks[chunk.Of(at)] = true
		}
	}
	listed := storetest.Collect(p.t, tx.Chunks(b))
	storetest.Equal(p.t, "chunks in "+b.String(), len(listed), len(chunks))
	for _, at := range listed {
		storetest.Equal(p.t, "listed chunk is in the box", chunks[at], true)
	}
	for c := range m.components {
		if !c.whole && b.Min.Add(m.wrap(c.pos.Sub(b.Min))).In(b) {
			components++
		}
	}
	found := storetest.Collect(p.t, tx.Components(b))
	storetest.Equal(p.t, "components in "+b.String(), len(found), components)
	for _, c := range found {
		storetest.Equal(p.t, "listed component is in the box", c.Pos.In(b), true)
	}
}

// Play does one transaction's worth of things.
func (p *Player) Play(tx *store.Tx, m *World) {
	for range 1 + p.IntN(6) {
		if len(m.Dimensions) > 0 && p.IntN(4) == 0 {
			p.travel(tx, m)
		} else if p.write(tx, m); p.IntN(2) == 0 {
			p.Read(tx, m)
		}
	}
}
