package model

import (
	"fmt"
	"strconv"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store/lattice"
	"github.com/voxeldb/voxeldb/voxel"
)

// Cube returns the cells of the lattice's chunk that holds p.
func Cube(p voxel.Pos) voxel.Box {
	origin := voxel.Pos(lattice.Global(p).Origin())
	return voxel.Box{Min: origin, Max: origin.Add(voxel.At(lattice.Size, lattice.Size, lattice.Size))}
}

// marks returns the component in which a lattice marks the chunk of p as spawned, its value, and that chunk's bit.
func (m *World) marks(p voxel.Pos) (key componentKey, marks, bit int) {
	key = componentKey{chunk.Of(m.wrap(p)).Origin(), true, "lattice/spawned"}
	marks, _ = strconv.Atoi(m.components[key]) // 0 if there is none
	return key, marks, 1 << (p.X>>4&1 | p.Y>>4&1<<1 | p.Z>>4&1<<2)
}

func (m *World) mark(p voxel.Pos, spawned bool) {
	m.Generate(p)
	key, marks, bit := m.marks(p)
	if marks &^= bit; spawned {
		marks |= bit
	}
	if delete(m.components, key); marks != 0 {
		m.set(key, fmt.Sprint(marks))
	}
}

// SetBlock is [lattice.Tx.SetBlock].
func (m *World) SetBlock(p voxel.Pos, b lattice.Block) {
	m.mark(p, true)
	m.Poke(p, m.Peek(p).WithID(voxel.BlockID(b.ID)).WithMeta(uint8(b.Rotation)), false)
}

// Despawn is [lattice.Chunk.Despawn] for the chunk that holds p. It returns the
// function that spawns those cells again, in any model.
func (m *World) Despawn(p voxel.Pos) (spawn func(in *World, at voxel.Pos)) {
	before := m.Clone()
	m.paste(New(m.Shape), Cube(p), Cube(p).Min, false)
	m.mark(p, false)
	return func(in *World, at voxel.Pos) {
		in.mark(at, true)
		in.paste(before, Cube(p), Cube(at).Min, false)
	}
}

// VerifyPhysics checks that an engine has a body for each spawned chunk, which covers its blocks.
func (m *World) VerifyPhysics(t storetest.T, engine Physics) {
	t.Helper()
	bodies := 0
	for at, cells := range m.Chunks {
		for half := range voxel.Span(voxel.Pos{}, voxel.At(1, 1, 1)).All() {
			origin := at.Origin().Add(voxel.At(half.X*lattice.Size, half.Y*lattice.Size, half.Z*lattice.Size))
			var solid, none [lattice.Volume]bool
			for i := range solid {
				solid[i] = !cells[chunk.IndexOf(origin.Add(voxel.At(i&15, i>>4&15, i>>8)))].IsAir()
			}
			if _, marks, bit := m.marks(origin); solid == none && marks&bit == 0 {
				continue
			}
			if boxes, found := engine[lattice.Origin(origin)]; !found || Covered(t, boxes) != solid {
				t.Fatalf("the body at %v is wrong (found %v)", origin, found)
			}
			bodies++
		}
	}
	storetest.Equal(t, "bodies", len(engine), bodies)
}
