// Package space maps the boxes that callers give onto the chunks of a world.
package space

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/region"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// Wrap brings a coordinate into [0, size), in any unit. A size of 0 is an unbounded axis.
func Wrap[T int | int64](v, size T) T {
	if size == 0 {
		return v
	}
	return (v%size + size) % size
}

// ChunkIn returns the wrapped position of the chunk at p, if any of its cells is
// in the world.
func ChunkIn(s schema.Shape, p chunk.Pos) (wrapped chunk.Pos, ok bool) {
	inChunks := schema.Shape{SizeX: s.SizeX / chunk.Size, SizeZ: s.SizeZ / chunk.Size}
	wrapped = chunk.Pos(inChunks.Wrap(voxel.Pos(p)))
	low, high := Span{Box: s.Bounds()}.Corners()
	return wrapped, voxel.Pos(wrapped).In(voxel.Span(voxel.Pos(low), voxel.Pos(high)))
}

// RegionIn is [ChunkIn] for a region.
func RegionIn(s schema.Shape, p region.Pos) (wrapped region.Pos, ok bool) {
	inRegions := schema.Shape{SizeX: s.SizeX / region.Size, SizeZ: s.SizeZ / region.Size}
	wrapped = region.Pos(inRegions.Wrap(voxel.Pos(p)))
	low, high := Span{Box: s.Bounds()}.Corners()
	return wrapped, voxel.Pos(wrapped).In(voxel.Span(voxel.Pos(region.Of(low)), voxel.Pos(region.Of(high))))
}

// TileIn is [ChunkIn] for a heightmap tile.
func TileIn(s schema.Shape, p heightmap.Pos) (wrapped heightmap.Pos, ok bool) {
	r, ok := RegionIn(schema.Shape{SizeX: s.SizeX, SizeZ: s.SizeZ}, region.Pos{X: p.X, Z: p.Z})
	return heightmap.Pos{X: r.X, Z: r.Z}, ok
}

// A Span is a part of a caller's box that crosses no seam.
type Span struct {
	Box   voxel.Box // wrapped, inside the world, and not empty
	Shift voxel.Pos // add it to Box to get the caller's coordinates

	earlier []Span // the spans of the same box that precede this one
}

// Split returns the parts of b that are inside the world: at most four. A box
// that is wider than the world is ErrOutOfBounds, as it would name cells twice.
func Split(s schema.Shape, b voxel.Box) ([]Span, error) {
	if b.Empty() {
		return nil, nil
	}
	if size := b.Size(); s.SizeX != 0 && uint(size.X) > uint(s.SizeX) || s.SizeZ != 0 && uint(size.Z) > uint(s.SizeZ) {
		return nil, fmt.Errorf("box %v is wider than the world (%v): %w", b, s, errs.ErrOutOfBounds)
	}
	if b = s.Clip(b); b.Empty() {
		return nil, nil
	}
	var spans []Span
	shift := b.Min.Sub(s.Wrap(b.Min))
	for dx, dz := range Laps(s, 0, 1) {
		shift := shift.Add(voxel.At(dx, 0, dz))
		if part := b.Sub(shift).Intersect(s.Bounds()); !part.Empty() {
			spans = append(spans, Span{part, shift, spans})
		}
	}
	return spans, nil
}

// Laps yields the offsets (i×SizeX, j×SizeZ) for i and j from first to last, a range that
// must include 0. Each moves a position onto itself in a wrapped world. On an
// unbounded axis the only offset is 0.
func Laps(s schema.Shape, first, last int) iter.Seq2[int, int] {
	return func(yield func(dx, dz int) bool) {
		for x := first; x <= last; x++ {
			for z := first; z <= last; z++ {
				if (x == 0 || s.SizeX != 0) && (z == 0 || s.SizeZ != 0) && !yield(x*s.SizeX, z*s.SizeZ) {
					return
				}
			}
		}
	}
}

// FromSeam returns a box with the same cells as b. On an axis where b is as wide as the
// wrapped world, the result starts at 0.
func FromSeam(s schema.Shape, b voxel.Box) voxel.Box {
	if s.SizeX != 0 && b.Size().X == s.SizeX {
		b.Min.X, b.Max.X = 0, s.SizeX
	}
	if s.SizeZ != 0 && b.Size().Z == s.SizeZ {
		b.Min.Z, b.Max.Z = 0, s.SizeZ
	}
	return b
}

// SplitWhole is [Split] for a write: any part of b outside the world is ErrOutOfBounds.
func SplitWhole(s schema.Shape, b voxel.Box) ([]Span, error) {
	spans, err := Split(s, b)
	if err == nil && !b.Empty() && s.Clip(b) != b {
		return nil, fmt.Errorf("box %v reaches %w (%v)", b, errs.ErrOutOfBounds, s)
	}
	return spans, err
}

// Corners returns the lowest and highest chunks that s touches.
func (s Span) Corners() (low, high chunk.Pos) {
	return chunk.Of(s.Box.Min), chunk.Of(s.Box.Max.Sub(voxel.At(1, 1, 1)))
}

// Touches reports whether s has any cell of the chunk at p.
func (s Span) Touches(p chunk.Pos) bool { return !s.Box.Intersect(p.Box()).Empty() }

// Keys returns the keys of a kind for the chunks that s touches.
func (s Span) Keys(d item.Dimension, kind item.Kind) item.Range {
	low, high := s.Corners()
	return d.Within(kind, low, high)
}

// CountChunks returns how many chunks the spans touch, or at most [math.MaxInt32].
func CountChunks(spans []Span) (n int64) {
	for _, s := range spans {
		low, high := s.Corners()
		n += min(int64(voxel.Span(voxel.Pos(low), voxel.Pos(high)).Volume()), math.MaxInt32)
	}
	return min(n, math.MaxInt32)
}

// A Piece is the part of a caller's box that lies in one chunk.
type Piece struct {
	Chunk  chunk.Pos // wrapped
	Local  voxel.Box // within the chunk
	Origin voxel.Pos // the chunk's origin, in the caller's coordinates
	// Again is set if an earlier piece had this chunk: a box about as wide as the
	// world can touch one at both ends.
	Again bool
}

// Piece returns the part of s in a chunk that it touches.
func (s Span) Piece(p chunk.Pos) Piece {
	again := slices.ContainsFunc(s.earlier, func(earlier Span) bool { return earlier.Touches(p) })
	return Piece{p, s.Box.Intersect(p.Box()).Sub(p.Origin()), p.Origin().Add(s.Shift), again}
}

// Distance ranks p by how far its chunk is from the centre of the caller's box b.
func (p Piece) Distance(b voxel.Box) int {
	offset, size := p.Origin.Sub(b.Min), b.Size()
	axis := func(offset, size int) float64 { return float64(offset) + (chunk.Size-float64(uint(size)))/2 }
	return int(min(math.Hypot(math.Hypot(axis(offset.X, size.X), axis(offset.Z, size.Z)), axis(offset.Y, size.Y)), math.MaxInt32))
}

// Read copies p's cells from its chunk to their places among those of the caller's box b.
func (p Piece) Read(cells *chunk.Chunk, b voxel.Box, dst []voxel.Cell) {
	width := p.Local.Size().X
	for i, at := range p.Rows(b) {
		cells.Read(i, dst[at:at+width])
	}
}

// Pieces yields every piece of the spans, each column from the top down, which
// is the cheapest order for updating heightmaps.
func Pieces(spans []Span) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		for _, s := range spans {
			low, high := s.Corners()
			for x := low.X; x <= high.X; x++ {
				for z := low.Z; z <= high.Z; z++ {
					for y := high.Y; y >= low.Y; y-- {
						if !yield(s.Piece(chunk.Pos{X: x, Y: y, Z: z})) {
							return
						}
					}
				}
			}
		}
	}
}

// Rows yields the rows of p along x: the index of each one's first cell in the
// chunk, and its place among the cells of the caller's box b.
func (p Piece) Rows(b voxel.Box) iter.Seq2[chunk.Index, int] {
	return func(yield func(chunk.Index, int) bool) {
		for y := p.Local.Min.Y; y < p.Local.Max.Y; y++ {
			for z := p.Local.Min.Z; z < p.Local.Max.Z; z++ {
				first := voxel.At(p.Local.Min.X, y, z)
				if !yield(chunk.IndexOf(first), b.Index(p.Origin.Add(first))) {
					return
				}
			}
		}
	}
}
