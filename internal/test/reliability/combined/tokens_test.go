package combined

import (
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/test/model"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A token holds one box.
type token struct {
	*store.Token
	box voxel.Box
}

// A place is a chunk in the dimension that has an ID.
type place struct {
	dimension uint64
	pos       chunk.Pos
}

// A chunkSet is the chunks that tokens have asked to be generated.
type chunkSet map[place]bool

// addGenerated adds to m the acquired chunks that tx has. A token generates those in the background, at any commit.
func (g *game) addGenerated(tx *store.Tx, m *model.World) {
	for p := range g.acquired {
		d, name := m.WithID(p.dimension)
		if d == nil || d.Chunks[p.pos] != nil {
			continue
		}
		in, err := tx.In(name)
		check(g.t, err)
		stored, err := in.HasChunk(p.pos)
		if check(g.t, err); stored {
			generates := d.Generates // at that commit, which may be of an earlier opening
			d.Generates = true
			d.Generate(p.pos.Origin())
			d.Generates = generates
		}
	}
}

// moveToken does not wait for the load, which so races the next steps.
func (g *game) moveToken() {
	d := g.pickDimension()
	if g.IntN(5) == 0 {
		d.token.ReleaseAll()
		d.token.box = voxel.Box{}
		return
	}
	d.token.box = g.Box()
	if m, _ := g.states[len(g.states)-1].WithID(d.id); m.Generates {
		for _, at := range m.ChunksIn(d.token.box) {
			g.acquired[place{d.id, at}] = true
		}
	}
	check(g.t, storetest.Err(d.token.HoldBox(d.token.box)))
}

// checkToken checks what a token holds, and again after deleting a chunk of that.
func (g *game) checkToken() {
	d := g.pickDimension()
	if g.checkLoaded(d); d.token.box.Empty() {
		return
	}
	g.update(func(tx *store.Tx, next *state) {
		if in, m := g.in(d, tx, *next); m.Inside(d.token.box.Min) {
			check(g.t, in.DeleteChunk(chunk.Of(d.token.box.Min)))
			m.DeleteChunk(d.token.box.Min)
		}
	})
	if g.IntN(2) == 0 { // or else generating it again races the next steps
		g.checkLoaded(d)
	}
}

// checkLoaded waits for a token's box. That must then be loaded and generated, and nothing else loaded.
func (g *game) checkLoaded(d *dimension) {
	load, err := d.token.HoldBox(d.token.box)
	check(g.t, err)
	check(g.t, load.Wait(g.t.Context()))
	storetest.View(g.t, d.world, func(tx *store.Tx) {
		_, m := g.in(d, tx, g.expected(tx))
		for _, p := range []voxel.Pos{d.token.box.Min, d.token.box.Max.Sub(voxel.At(1, 1, 1)), g.Pos(), g.Pos()} {
			cell, loaded, err := tx.PeekLoaded(p)
			check(g.t, err)
			storetest.Equal(g.t, p.String()+" is loaded", loaded, d.holds(m, p))
			if loaded {
				m.Generate(p)
				storetest.Equal(g.t, "loaded cell at "+p.String(), cell, m.Peek(p))
			}
		}
		m.VerifyCells(g.t, tx)
	})
}

func (d *dimension) holds(m *model.World, p voxel.Pos) bool {
	return m.Inside(p) && slices.Contains(m.ChunksIn(d.token.box), chunk.Of(m.Shape.Wrap(p)))
}

func (g *game) pokeLoaded(d *dimension, tx *store.Tx, next state) {
	in, m := g.in(d, tx, next)
	p, cell := model.Pick(g.Player, []voxel.Pos{d.token.box.Min, g.Pos()}), g.Cell()
	if !m.Inside(p) {
		return
	}
	loaded, err := in.PokeLoaded(p, cell)
	if check(g.t, err); loaded {
		storetest.Equal(g.t, "a loaded chunk is held", d.holds(m, p), true)
		m.Poke(p, cell, false)
	}
}
