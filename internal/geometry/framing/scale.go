package framing

import (
	"math"

	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// Sizes in pixels.
const (
	targetSide = 1024 // the side that a small map is magnified towards
	maxSide    = 2048 // the side that a large one is reduced to
	maxZoom    = 16   // the most that one block takes on each side
	margin     = 24
)

// Scale returns the pixels per block at which the columns of b make a picture
// that is neither tiny nor huge.
func Scale(b voxel.Box) float64 {
	side := max(float64(b.Max.X)-float64(b.Min.X), float64(b.Max.Z)-float64(b.Min.Z), 1)
	if side > maxSide {
		return 1 / math.Ceil(side/maxSide)
	}
	return min(math.Round(targetSide/side), maxZoom)
}

// WithMargin widens a box that [Scale] would reduce, as far as the world allows.
// Otherwise the builds at its ends would be specks on the picture's border, and
// two that share a z would make a picture one pixel high.
func WithMargin(b voxel.Box, shape schema.Shape) voxel.Box {
	scale := Scale(b)
	if scale >= 1 {
		return b
	}
	by, world := int64(math.Round(margin/scale)), shape.Bounds()
	widen := func(from, to, wrap, lowest, highest int) (int, int) {
		if wrap != 0 {
			by := int(min(by, int64(wrap-(to-from))/2))
			return from - by, to + by
		}
		return int(max(int64(from)-by, int64(lowest))), int(min(int64(to)+by, int64(highest)))
	}
	b.Min.X, b.Max.X = widen(b.Min.X, b.Max.X, shape.SizeX, world.Min.X, world.Max.X)
	b.Min.Z, b.Max.Z = widen(b.Min.Z, b.Max.Z, shape.SizeZ, world.Min.Z, world.Max.Z)
	return b
}

// AtMostOneLap returns b with the x and z of a wider box around it. Where that is wider than the world,
// the result goes once around the world, from the start of b.
func AtMostOneLap(wider, b voxel.Box, shape schema.Shape) voxel.Box {
	widen := func(from, to, start, wrap int) (int, int) {
		if wrap != 0 && uint(to-from) > uint(wrap) {
			start = min(start, math.MaxInt-wrap)
			return start, start + wrap
		}
		return from, to
	}
	b.Min.X, b.Max.X = widen(wider.Min.X, wider.Max.X, b.Min.X, shape.SizeX)
	b.Min.Z, b.Max.Z = widen(wider.Min.Z, wider.Max.Z, b.Min.Z, shape.SizeZ)
	return b
}
