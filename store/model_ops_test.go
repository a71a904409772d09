package store_test

import (
	"encoding/hex"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A player does random things to a transaction and its model alike.
type player struct {
	*rand.Rand
	t       failer
	anchors []voxel.Pos // play stays near these, so that writes collide
}

func newPlayer(t failer, seed uint64) *player {
	p := &player{Rand: rand.New(rand.NewPCG(seed, 0)), t: t}
	edges := []int{0, 0, 0, -256, 256, 32, 512}
	if bits.UintSize == 64 {
		edges = append(edges, math.MinInt32, math.MaxInt32)
	}
	for range 2 {
		x, z := pick(p, edges), pick(p, edges)
		p.anchors = append(p.anchors, voxel.At(x, 0, z), voxel.At(x, pick(p, edges), z))
	}
	return p
}

func pick[T any](p *player, from []T) T { return from[p.IntN(len(from))] }

func (p *player) pos() voxel.Pos {
	reach := pick(p, []int{1, 1, 3, 30})
	offset := func() int { return p.IntN(2*reach+1) - reach }
	return pick(p, p.anchors).Add(voxel.At(offset(), offset()*pick(p, []int{1, 1, 3}), offset()))
}

func (p *player) box() voxel.Box {
	if at := p.pos(); p.IntN(5) == 0 {
		b := chunk.Of(at).Box()
		b.Min.Y -= pick(p, []int{0, 0, 5, 32})
		return b
	}
	corner := p.pos()
	return voxel.Span(corner, corner.Add(voxel.At(p.IntN(13)-6, p.IntN(61)-30, p.IntN(13)-6)))
}

func (p *player) cell() voxel.Cell {
	cell := voxel.Block(pick(p, []voxel.BlockID{0, 0, 0, 1, 2, 3, glass, 65535}))
	if p.IntN(4) == 0 {
		cell = cell.WithSunlight(uint8(p.IntN(16))).WithMeta(uint8(p.IntN(3)))
	}
	return cell
}

// texture returns a source of cells: empty, sparse, dense, or all different.
func (p *player) texture() func(voxel.Pos) voxel.Cell {
	palette, salt, style := []voxel.Cell{p.cell(), p.cell(), p.cell()}, p.Uint32(), p.IntN(8)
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

func (p *player) value() string {
	data := make([]byte, pick(p, []int{1, 1, 1, 1, 8, 8, 8, 400, 400, 80_000}))
	for i := range data {
		data[i] = byte(p.Uint32())
	}
	return hex.EncodeToString(data)
}

func (p *player) key() string {
	return pick(p, []string{"a", "a/", "a/\x00", "b", "\xff"}) + pick(p, []string{"", "1", "2"})
}

// wrote checks the error of a write, and reports whether the model must follow.
func (p *player) wrote(err error, inside bool) bool {
	p.t.Helper()
	if inside {
		check(p.t, err)
	} else {
		wantErr(p.t, err, store.ErrOutOfBounds)
	}
	return inside
}

func (p *player) write(tx *store.Tx, m *model) {
	switch n := p.IntN(23); {
	case n < 7:
		for range pick(p, []int{1, 1, 10}) {
			at, cell, retype := p.pos(), p.cell(), p.IntN(5) == 0
			poke := tx.Poke
			if retype {
				poke = tx.Retype
			}
			if p.wrote(poke(at, cell), m.inside(at)) {
				m.write(voxel.Span(at, at), func(voxel.Pos) voxel.Cell { return cell }, retype)
			}
		}
	case n < 10:
		if b, cell := p.box(), p.cell(); p.wrote(tx.Fill(b, cell), m.insideBox(b)) {
			m.write(b, func(voxel.Pos) voxel.Cell { return cell }, false)
		}
	case n < 12:
		b, cellAt := p.box(), p.texture()
		src := make([]voxel.Cell, 0, b.Volume())
		for at := range b.All() {
			src = append(src, cellAt(at))
		}
		if p.wrote(tx.WriteBox(b, src), m.insideBox(b)) {
			m.write(b, cellAt, false)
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
			check(p.t, tx.DeleteRecord(key))
			delete(m.records, key)
		} else {
			m.records[key] = p.value()
			check(p.t, tx.SetRecord(key, m.records[key]))
		}
	}
}

func (p *player) savepoint(tx *store.Tx, m *model) {
	before, outcome := m.clone(), pick(p, []error{nil, errRollback})
	equal(p.t, "savepoint's error", tx.Savepoint(func() error { p.play(tx, m); return outcome }), outcome)
	if outcome != nil {
		*m = *before
	}
}

func (p *player) paste(tx *store.Tx, m *model) {
	from, corner, skipAir, before := p.box(), p.pos(), p.IntN(2) == 0, m.clone()
	c, err := tx.Copy(from)
	check(p.t, err)
	offset := corner.Sub(from.Min)
	if !p.wrote(tx.Paste(c, corner, &store.PasteOptions{SkipAir: skipAir}), m.insideBox(from.Add(offset))) {
		return
	}
	skipped := func(source voxel.Pos) bool { return skipAir && before.peek(source).IsAir() }
	m.write(from.Add(offset), func(at voxel.Pos) voxel.Cell {
		if skipped(at.Sub(offset)) {
			return before.peek(at)
		}
		return before.peek(at.Sub(offset))
	}, true)
	for c := range before.components {
		if source := from.Min.Add(m.wrap(c.pos.Sub(corner))); !c.whole && source.In(from) && !skipped(source) {
			delete(m.components, c)
		}
	}
	for c, value := range before.components {
		if source := from.Min.Add(m.wrap(c.pos.Sub(from.Min))); !c.whole && source.In(from) && !skipped(source) {
			c.pos = m.wrap(source.Add(offset))
			m.store(c.pos)
			m.components[c] = value
		}
	}
}

func (p *player) writeChunk(tx *store.Tx, m *model) {
	at := p.pos()
	if !m.inside(at) {
		return
	}
	pos := chunk.Of(at)
	if p.IntN(2) == 0 {
		check(p.t, tx.DeleteChunk(pos))
		m.deleteChunk(at)
		return
	}
	c, cellAt, b := new(chunk.Chunk), p.texture(), m.shape.Clip(pos.Box())
	for at := range b.All() {
		c.Set(chunk.IndexOf(at), cellAt(at))
	}
	check(p.t, tx.SetChunk(pos, c))
	c.Set(chunk.IndexOf(at), voxel.Block(999)) // the world must not notice
	m.store(at)
	m.write(b, cellAt, false)
}

func (p *player) writeComponent(tx *store.Tx, m *model) {
	at, value := p.pos(), p.value()
	c, remove := modelComponent{m.wrap(at), p.IntN(4) == 0, pick(p, componentNames)}, p.IntN(4) == 0
	var err error
	switch {
	case c.whole && !m.inside(at):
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
	if !p.wrote(err, m.inside(at)) || remove {
		delete(m.components, c)
		return
	}
	m.store(at)
	m.components[c] = value
}

// read checks one random query.
func (p *player) read(tx *store.Tx, m *model) {
	switch at := p.pos(); p.IntN(7) {
	case 0, 1:
		wantCell(p.t, tx, at, m.peek(at))
	case 2:
		wantSurface(p.t, tx, at.X, at.Z, m.surface(at.X, at.Z))
	case 3:
		name := pick(p, componentNames)
		wantComponent(p.t, tx, at, name, m.components[modelComponent{m.wrap(at), false, name}])
		stored, err := tx.HasChunk(chunk.Of(at))
		check(p.t, err)
		equal(p.t, "chunk is stored", stored, m.chunks[chunk.Of(m.wrap(at))] != nil)
	case 4:
		m.verifyRecords(p.t, tx, p.key())
	default:
		p.readBox(tx, m)
	}
}

func (p *player) readBox(tx *store.Tx, m *model) {
	b := p.box()
	cells := make([]voxel.Cell, b.Volume())
	check(p.t, tx.ReadBox(b, cells))
	chunks, components := map[chunk.Pos]bool{}, 0
	for at := range b.All() {
		if cells[0] != m.peek(at) {
			p.t.Fatalf("box %v at %v: got %v, want %v", b, at, cells[0], m.peek(at))
		}
		if cells = cells[1:]; m.inside(at) && m.chunks[chunk.Of(m.wrap(at))] != nil {
			chunks[chunk.Of(at)] = true
		}
	}
	listed := collect(p.t, tx.Chunks(b))
	equal(p.t, "chunks in "+b.String(), len(listed), len(chunks))
	for _, at := range listed {
		equal(p.t, "listed chunk is in the box", chunks[at], true)
	}
	for c := range m.components {
		if !c.whole && b.Min.Add(m.wrap(c.pos.Sub(b.Min))).In(b) {
			components++
		}
	}
	found := collect(p.t, tx.Components(b))
	equal(p.t, "components in "+b.String(), len(found), components)
	for _, c := range found {
		equal(p.t, "listed component is in the box", c.Pos.In(b), true)
	}
}

// play does one transaction's worth of things.
func (p *player) play(tx *store.Tx, m *model) {
	for range 1 + p.IntN(6) {
		if len(m.dimensions) > 0 && p.IntN(4) == 0 {
			p.travel(tx, m)
		} else if p.write(tx, m); p.IntN(2) == 0 {
			p.read(tx, m)
		}
	}
}
