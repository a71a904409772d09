package lattice

import (
	"iter"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

// octants is a set of the eight lattice chunks in a 32³ chunk. Bit x + 2y + 4z
// is the one at 16 × (x, y, z). It is stored, so the numbering is fixed.
type octants uint8

const allOctants octants = 0xff

// parent returns the 32³ chunk that holds the lattice chunk at o.
func (o Origin) parent() chunk.Pos { return chunk.Of(voxel.Pos(o)) }

func (o Origin) octant() octants {
	return 1 << (o.X>>shift&1 | o.Y>>shift&1<<1 | o.Z>>shift&1<<2)
}

// in yields the origins of the set's members in the 32³ chunk at p.
func (s octants) in(p chunk.Pos) iter.Seq[Origin] {
	return func(yield func(Origin) bool) {
		for i := range 8 {
			corner := voxel.At(i&1*Size, i>>1&1*Size, i>>2*Size)
			if s>>i&1 != 0 && !yield(Origin(p.Origin().Add(corner))) {
				return
			}
		}
	}
}

// octantsTouching returns the members of the 32³ chunk at p that b touches.
func octantsTouching(p chunk.Pos, b voxel.Box) (s octants) {
	for o := range allOctants.in(p) {
		if !o.box().Intersect(b).Empty() {
			s |= o.octant()
		}
	}
	return s
}

// A grid is the cells of a lattice chunk, by [Local.Index].
type grid [Volume]voxel.Cell

// read fills g with the lattice chunk at o, from its parent.
func (g *grid) read(parent *chunk.Chunk, o Origin) {
	for i := 0; i < Volume; i += Size {
		parent.Read(chunk.IndexOf(o.at(localOf(i))), g[i:i+Size])
	}
}

// holdsBlock reports whether the lattice chunk at o is anything but air.
func holdsBlock(parent *chunk.Chunk, o Origin) bool {
	if !parent.Contains(isBlock) {
		return false
	}
	var row [Size]voxel.Cell
	for i := 0; i < Volume; i += Size {
		parent.Read(chunk.IndexOf(o.at(localOf(i))), row[:])
		if slices.ContainsFunc(row[:], isBlock) {
			return true
		}
	}
	return false
}
