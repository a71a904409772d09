// Package schema describes a world as a whole: its shape, its block table and
// the layout of its file.
package schema

import (
	"fmt"
	"math"
	"strings"

	"github.com/voxeldb/voxeldb/region"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Shape says which positions a world has. The zero value is unbounded.
//
// On a wrapped axis every int is valid, and x and x+size are the same cell. An
// unbounded axis covers the int32 range. Y never wraps.
type Shape struct {
	SizeX, SizeZ int // wrap width in blocks, a multiple of 256; 0 is unbounded
	MinY, MaxY   int // MaxY is exclusive; both 0 is unbounded
}

// MaxSize is the widest wrapped axis.
const MaxSize = 1 << 30

// The world sizes of Chunk Stories: wrapped, and 1024 high.
var (
	Tiny      = square(1024)
	Small     = square(2048)
	Medium    = square(4096)
	Big       = square(8192)
	Large     = square(16384)
	VeryLarge = square(32768)
	Huge      = square(65536)
)

func square(size int) Shape { return Shape{SizeX: size, SizeZ: size, MaxY: 1024} }

// Preset returns the shape that is called tiny, small, medium, big, large,
// verylarge or huge, in any case.
func Preset(name string) (s Shape, ok bool) {
	s, ok = map[string]Shape{
		"tiny": Tiny, "small": Small, "medium": Medium, "big": Big,
		"large": Large, "verylarge": VeryLarge, "huge": Huge,
	}[strings.ToLower(name)]
	return s, ok
}

// Validate says what is wrong with s, if anything.
func (s Shape) Validate() error {
	for _, size := range [...]int{s.SizeX, s.SizeZ} {
		if size < 0 || size > MaxSize || size%region.Size != 0 {
			return fmt.Errorf("wrap size %d is not a multiple of %d between 0 (unbounded) and %d", size, region.Size, MaxSize)
		}
	}
	switch {
	case s.MinY == 0 && s.MaxY == 0:
	case s.MinY >= s.MaxY:
		return fmt.Errorf("height %d:%d is empty: the maximum is exclusive and must be above the minimum", s.MinY, s.MaxY)
	case !fitsInt32(s.MinY) || !fitsInt32(s.MaxY):
		return fmt.Errorf("height %d:%d is beyond the int32 range", s.MinY, s.MaxY)
	}
	return nil
}

func fitsInt32(v int) bool { return int(int32(v)) == v }

// unboundedMax is one past the int32 range, or the largest int on a 32-bit system.
const unboundedMax = min(math.MaxInt32+1, math.MaxInt)

// Bounds returns the box that holds each cell of the world once.
func (s Shape) Bounds() voxel.Box {
	b := voxel.Box{
		Min: voxel.At(math.MinInt32, math.MinInt32, math.MinInt32),
		Max: voxel.At(unboundedMax, unboundedMax, unboundedMax),
	}
	if s.SizeX != 0 {
		b.Min.X, b.Max.X = 0, s.SizeX
	}
	if s.SizeZ != 0 {
		b.Min.Z, b.Max.Z = 0, s.SizeZ
	}
	if s.MinY != s.MaxY {
		b.Min.Y, b.Max.Y = s.MinY, s.MaxY
	}
	return b
}

// Contains reports whether p is a position in the world.
func (s Shape) Contains(p voxel.Pos) bool {
	return (s.SizeX != 0 || fitsInt32(p.X)) && (s.SizeZ != 0 || fitsInt32(p.Z)) &&
		(s.MinY <= p.Y && p.Y < s.MaxY || s.MinY == s.MaxY && fitsInt32(p.Y))
}

// Wrap returns p with each wrapped axis brought into [0, size).
func (s Shape) Wrap(p voxel.Pos) voxel.Pos {
	return voxel.At(wrap(p.X, s.SizeX), p.Y, wrap(p.Z, s.SizeZ))
}

func wrap(v, size int) int {
	if size == 0 || uint(v) < uint(size) {
		return v
	}
	if v %= size; v < 0 {
		v += size
	}
	return v
}

// Clip returns the part of b that can be written: what is inside the world and,
// on a wrapped axis, no more than one width from b.Min. It does not wrap b.
func (s Shape) Clip(b voxel.Box) voxel.Box {
	limit := s.Bounds()
	if s.SizeX != 0 {
		limit.Min.X, limit.Max.X = b.Min.X, min(b.Min.X, math.MaxInt-s.SizeX)+s.SizeX
	}
	if s.SizeZ != 0 {
		limit.Min.Z, limit.Max.Z = b.Min.Z, min(b.Min.Z, math.MaxInt-s.SizeZ)+s.SizeZ
	}
	return b.Intersect(limit)
}

// Offset returns the shortest vector from one position to another, which may
// cross the seam. If both directions are equally short, it is the negative one.
func (s Shape) Offset(from, to voxel.Pos) voxel.Pos {
	half := voxel.At(s.SizeX/2, 0, s.SizeZ/2)
	return s.Wrap(s.Wrap(to).Sub(s.Wrap(from)).Add(half)).Sub(half)
}

// String returns a form like "x wraps at 2048, y 0:1024, z unbounded".
func (s Shape) String() string {
	axis := func(size int) string {
		if size == 0 {
			return "unbounded"
		}
		return fmt.Sprintf("wraps at %d", size)
	}
	height := "unbounded"
	if s.MinY != s.MaxY {
		height = fmt.Sprintf("%d:%d", s.MinY, s.MaxY)
	}
	return fmt.Sprintf("x %s, y %s, z %s", axis(s.SizeX), height, axis(s.SizeZ))
}
