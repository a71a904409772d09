package voxel

import (
	"fmt"
	"iter"
	"math"
	"math/bits"
)

// A Pos is the position of a cell. Y points up.
type Pos struct{ X, Y, Z int }

// At is shorthand for Pos{X: x, Y: y, Z: z}.
func At(x, y, z int) Pos { return Pos{x, y, z} }

// Add returns the vector p+q.
func (p Pos) Add(q Pos) Pos { return Pos{p.X + q.X, p.Y + q.Y, p.Z + q.Z} }

// Sub returns the vector p-q.
func (p Pos) Sub(q Pos) Pos { return Pos{p.X - q.X, p.Y - q.Y, p.Z - q.Z} }

// In reports whether p is in b.
func (p Pos) In(b Box) bool {
	return b.Min.X <= p.X && p.X < b.Max.X &&
		b.Min.Y <= p.Y && p.Y < b.Max.Y &&
		b.Min.Z <= p.Z && p.Z < b.Max.Z
}

// String returns a form like "(3,-4,5)".
func (p Pos) String() string { return fmt.Sprintf("(%d,%d,%d)", p.X, p.Y, p.Z) }

func lowest(p, q Pos) Pos  { return Pos{min(p.X, q.X), min(p.Y, q.Y), min(p.Z, q.Z)} }
func highest(p, q Pos) Pos { return Pos{max(p.X, q.X), max(p.Y, q.Y), max(p.Z, q.Z)} }

// A Box holds the positions from Min up to, but not including, Max on each axis.
type Box struct{ Min, Max Pos }

// Span returns the smallest box that holds both p and q, which may be any two
// opposite corners. No box holds a coordinate of [math.MaxInt].
func Span(p, q Pos) Box {
	last := lowest(highest(p, q), Pos{math.MaxInt - 1, math.MaxInt - 1, math.MaxInt - 1})
	return Box{lowest(p, q), last.Add(Pos{1, 1, 1})}
}

// Empty reports whether b holds no position.
func (b Box) Empty() bool {
	return b.Min.X >= b.Max.X || b.Min.Y >= b.Max.Y || b.Min.Z >= b.Max.Z
}

// Size returns b's extent on each axis.
func (b Box) Size() Pos { return b.Max.Sub(b.Min) }

// Volume returns the number of positions in b, or [math.MaxInt] if there are more.
func (b Box) Volume() int {
	if b.Empty() {
		return 0
	}
	size, volume := b.Size(), uint(1)
	for _, extent := range [...]int{size.X, size.Y, size.Z} {
		var overflow uint
		if overflow, volume = bits.Mul(volume, uint(extent)); overflow != 0 || volume > math.MaxInt {
			return math.MaxInt
		}
	}
	return int(volume)
}

// Add returns b translated by p.
func (b Box) Add(p Pos) Box { return Box{b.Min.Add(p), b.Max.Add(p)} }

// Sub returns b translated by -p.
func (b Box) Sub(p Pos) Box { return Box{b.Min.Sub(p), b.Max.Sub(p)} }

// Intersect returns the positions in both b and c: the zero Box if there are none.
func (b Box) Intersect(c Box) Box {
	if b = (Box{highest(b.Min, c.Min), lowest(b.Max, c.Max)}); b.Empty() {
		return Box{}
	}
	return b
}

// Union returns the smallest box that holds both b and c.
func (b Box) Union(c Box) Box {
	switch {
	case b.Empty():
		return c
	case c.Empty():
		return b
	}
	return Box{lowest(b.Min, c.Min), highest(b.Max, c.Max)}
}

// In reports whether every position in b is in c.
func (b Box) In(c Box) bool { return b.Empty() || b.Intersect(c) == b }

// Index returns the place of p, which must be in b, in the order of [Box.All].
func (b Box) Index(p Pos) int {
	size, d := b.Size(), p.Sub(b.Min)
	return (d.Y*size.Z+d.Z)*size.X + d.X
}

// All yields the positions in b: x fastest, then z, then y.
func (b Box) All() iter.Seq[Pos] {
	return func(yield func(Pos) bool) {
		if b.Empty() {
			return
		}
		for y := b.Min.Y; y < b.Max.Y; y++ {
			for z := b.Min.Z; z < b.Max.Z; z++ {
				for x := b.Min.X; x < b.Max.X; x++ {
					if !yield(Pos{x, y, z}) {
						return
					}
				}
			}
		}
	}
}

// String returns a form like "(0,0,0)-(4,5,6)".
func (b Box) String() string { return b.Min.String() + "-" + b.Max.String() }
