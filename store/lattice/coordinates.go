package lattice

import (
	"fmt"
	"math"

	"github.com/voxeldb/voxeldb/voxel"
)

// The dimensions of a chunk.
const (
	Size   = 16                 // blocks along each axis
	Volume = Size * Size * Size // blocks in all
)

const (
	shift = 4
	last  = Size - 1
)

// A Global is the position of a block in a world. It converts to and from a [voxel.Pos].
type Global struct{ X, Y, Z int }

// Local returns the position of g within its chunk: 15 for -1.
func (g Global) Local() Local { return Local{g.X & last, g.Y & last, g.Z & last} }

// Origin returns the origin of the chunk that holds g: -16 for -1.
func (g Global) Origin() Origin { return Origin{g.X &^ last, g.Y &^ last, g.Z &^ last} }

// String returns a form like "(3,-4,5)".
func (g Global) String() string { return voxel.Pos(g).String() }

// A Local is the position of a block in a chunk: 0 to 15 on each axis.
type Local struct{ X, Y, Z int }

// LocalOf is the inverse of [Local.Index].
func LocalOf(index int) (Local, error) {
	if index < 0 || index >= Volume {
		return Local{}, fmt.Errorf("lattice: block index %d is %w: it must be from 0 to %d", index, ErrInvalid, Volume-1)
	}
	return localOf(index), nil
}

func localOf(index int) Local { return Local{index % Size, index / Size % Size, index / (Size * Size)} }

// Validate returns [ErrInvalid] unless p is within a chunk.
func (p Local) Validate() error {
	if (p.X|p.Y|p.Z)&^last != 0 {
		return fmt.Errorf("lattice: local position %v is %w: each axis must be from 0 to %d", p, ErrInvalid, last)
	}
	return nil
}

// Index returns the place of p in [Chunk.IDs]: x + 16y + 256z.
func (p Local) Index() (int, error) {
	if err := p.Validate(); err != nil {
		return 0, err
	}
	return p.index(), nil
}

func (p Local) index() int { return p.X + Size*(p.Y+Size*p.Z) }

// String returns a form like "(3,4,5)".
func (p Local) String() string { return voxel.Pos(p).String() }

// An Origin is the lowest corner of a chunk, in blocks: a multiple of 16 on each axis.
type Origin struct{ X, Y, Z int }

// Validate returns [ErrInvalid] unless o is the corner of a chunk.
func (o Origin) Validate() error {
	if (o.X|o.Y|o.Z)&last != 0 {
		return fmt.Errorf("lattice: origin %v is %w: each axis must be a multiple of %d", o, ErrInvalid, Size)
	}
	return nil
}

// Global returns the position of the block at p in the chunk at o.
func (o Origin) Global(p Local) (Global, error) {
	if err := o.Validate(); err != nil {
		return Global{}, err
	}
	if err := p.Validate(); err != nil {
		return Global{}, err
	}
	return Global(o.at(p)), nil
}

// String returns a form like "(16,-32,0)".
func (o Origin) String() string { return voxel.Pos(o).String() }

func (o Origin) at(p Local) voxel.Pos { return voxel.Pos(o).Add(voxel.Pos(p)) }

// box returns the chunk's cells, as far as a box can hold them.
func (o Origin) box() voxel.Box {
	end := func(v int) int { return min(v, math.MaxInt-Size) + Size }
	return voxel.Box{Min: voxel.Pos(o), Max: voxel.At(end(o.X), end(o.Y), end(o.Z))}
}
