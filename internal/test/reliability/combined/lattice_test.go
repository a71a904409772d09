package combined

import (
	"github.com/voxeldb/voxeldb/internal/test/model"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/lattice"
	"github.com/voxeldb/voxeldb/voxel"
)

func (g *game) setBlock(tx *store.Tx, m *model.World, p voxel.Pos) {
	b := lattice.Block{ID: uint8(1 + g.IntN(3)), Rotation: lattice.Rotation(g.IntN(24))}
	check(g.t, lattice.In(tx).SetBlock(lattice.Global(p), b))
	m.SetBlock(p, b)
}

// moveLatticeChunk despawns a chunk, and spawns it in place of another, in any dimension.
func (g *game) moveLatticeChunk() {
	from, to, source, target := g.pickDimension(), g.pickDimension(), g.Pos(), g.Pos()
	taken, spawn := g.despawn(from, source)
	if taken == nil {
		return
	}
	if replaced, _ := g.despawn(to, target); replaced != nil {
		g.apart(func(next *state) {
			check(g.t, taken.Spawn(to.lattice, lattice.Global(target).Origin()))
			m, _ := next.WithID(to.id)
			spawn(m, target)
		})
	}
}

// despawn returns nil unless the chunk that holds p is wholly in the world.
func (g *game) despawn(d *dimension, p voxel.Pos) (c *lattice.Chunk, spawn func(*model.World, voxel.Pos)) {
	if m, _ := g.states[len(g.states)-1].WithID(d.id); !m.InsideBox(model.Cube(p)) {
		return nil, nil
	}
	g.update(func(tx *store.Tx, next *state) {
		in, m := g.in(d, tx, *next)
		g.setBlock(in, m, p)
	})
	c, found, err := d.lattice.Chunk(lattice.Global(p))
	check(g.t, err)
	storetest.Equal(g.t, "the chunk is spawned", found, true)
	g.apart(func(next *state) {
		check(g.t, c.Despawn())
		m, _ := next.WithID(d.id)
		spawn = m.Despawn(p)
	})
	return c, spawn
}

// tick checks the bodies that ticks have reported. It tries again if a commit in the background races it.
func (g *game) tick() {
	d := g.pickDimension()
	for raced := true; raced; {
		storetest.View(g.t, d.world, func(tx *store.Tx) {
			changes, err := d.lattice.Tick(g.t.Context())
			check(g.t, err)
			d.physics.Apply(g.t, changes)
			if raced = g.world.Stats().LastCommit != tx.Cursor().Commit; !raced {
				_, m := g.in(d, tx, g.expected(tx))
				m.VerifyPhysics(g.t, d.physics)
			}
		})
	}
}
