package mapdata

import (
	"fmt"
	"image"
	"math"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// An Area is a rectangle of columns of chunks, with z as its Y. Unless its user says
// otherwise it is wrapped, and so crosses no seam.
type Area = image.Rectangle

const (
	chunkBits = 5
	farthest  = 1 << (31 - chunkBits) // in chunks

	// MaxZoom is the highest zoom, at which a pixel is 2²³ blocks.
	MaxZoom = 23
)

// Everywhere is the area of any dimension.
var Everywhere = image.Rect(-farthest, -farthest, farthest, farthest)

// AreaOf returns the area of a dimension.
func AreaOf(shape schema.Shape) Area { return areaAround(shape.Bounds()) }

// areaAround returns the area that a box touches.
func areaAround(b voxel.Box) Area {
	low, high := space.Span{Box: b}.Corners()
	return image.Rect(low.X, low.Z, high.X+1, high.Z+1)
}

func areaAt(k item.Key) Area {
	p := k.Pos()
	return image.Rect(p.X, p.Z, p.X+1, p.Z+1)
}

// boxOf returns the cells of an area that are in a dimension.
func boxOf(a Area, shape schema.Shape) voxel.Box {
	b := shape.Bounds()
	a = a.Intersect(AreaOf(shape))
	cell := func(chunks int) int { return int(min(int64(chunks)*chunk.Size, math.MaxInt)) }
	b.Min.X, b.Min.Z, b.Max.X, b.Max.Z = cell(a.Min.X), cell(a.Min.Y), cell(a.Max.X), cell(a.Max.Y)
	return b
}

// keysIn returns the keys of a kind in an area that is not empty.
func keysIn(tx *store.Tx, kind item.Kind, a Area) item.Range {
	return bridge.DimensionOf(tx).Within(kind, chunk.Pos{X: a.Min.X, Y: -farthest, Z: a.Min.Y}, chunk.Pos{X: a.Max.X - 1, Y: farthest - 1, Z: a.Max.Y - 1})
}

// hasLand reports whether any heights are stored in an area.
func hasLand(tx *store.Tx, a Area) (bool, error) {
	if a.Empty() {
		return false, nil
	}
	for _, err := range bridge.SnapshotOf(tx).Keys(keysIn(tx, item.Heights, a)) {
		return true, err
	}
	return false, nil
}

// A Zoom is a scale: at zoom n, a pixel is 2ⁿ blocks.
type Zoom int

// unit returns the side, in chunks, of the smallest square that is whole chunks and whole pixels.
func (z Zoom) unit() int { return 1 << max(z-chunkBits, 0) }

// Align widens an area to whole pixels.
func (z Zoom) Align(a Area) Area {
	u := z.unit()
	return image.Rect(a.Min.X&-u, a.Min.Y&-u, (a.Max.X+u-1)&-u, (a.Max.Y+u-1)&-u)
}

// Pixel returns the first pixel of a chunk's x or z.
func (z Zoom) Pixel(chunks int) int64 { return int64(chunks) << chunkBits >> z }

// Pixels returns the size of an aligned area.
func (z Zoom) Pixels(a Area) (width, height int64) { return z.Pixel(a.Dx()), z.Pixel(a.Dy()) }

// maxSide is the most pixels that an area of a request may have each way.
const maxSide = 512

// check refuses an area that no tile would ask for.
func (z Zoom) check(a Area) error {
	if z >= 0 && z <= MaxZoom && !a.Empty() && a.In(Everywhere) && z.Align(a) == a {
		if width, height := z.Pixels(a); max(width, height) <= maxSide {
			return nil
		}
	}
	return fmt.Errorf("area %v at zoom %d is %w for a map query", a, z, store.ErrOutOfBounds)
}

// A Box is the columns from Min up to, but not including, Max. Each is an x and a z.
type Box struct{ Min, Max [2]int64 }

// BoxOf returns the columns of an area.
func BoxOf(a Area) Box {
	var z Zoom
	return Box{[2]int64{z.Pixel(a.Min.X), z.Pixel(a.Min.Y)}, [2]int64{z.Pixel(a.Max.X), z.Pixel(a.Max.Y)}}
}

// An enclosure finds a small box around wrapped boxes, which crosses a seam if that makes it smaller.
type enclosure struct {
	shape schema.Shape
	// For each axis, the range in use in each half of the world. An unbounded axis has only the first.
	halves [2][2]struct {
		from, to int64
		used     bool
	}
}

func (e *enclosure) size(axis int) int64 { return int64([2]int{e.shape.SizeX, e.shape.SizeZ}[axis]) }

func (e *enclosure) add(b Box) {
	for axis := range e.halves {
		h := &e.halves[axis][0]
		if size := e.size(axis); size != 0 && b.Min[axis] >= size/2 {
			h = &e.halves[axis][1]
		}
		if !h.used {
			h.from, h.to, h.used = b.Min[axis], b.Max[axis], true
		}
		h.from, h.to = min(h.from, b.Min[axis]), max(h.to, b.Max[axis])
	}
}

// box returns nil if nothing was added.
func (e *enclosure) box() *Box {
	var b Box
	for axis, halves := range e.halves {
		switch low, high := halves[0], halves[1]; {
		case !low.used && !high.used:
			return nil
		case !high.used:
			b.Min[axis], b.Max[axis] = low.from, low.to
		case !low.used:
			b.Min[axis], b.Max[axis] = high.from, high.to
		case low.to-(high.from-e.size(axis)) < high.to-low.from:
			b.Min[axis], b.Max[axis] = high.from-e.size(axis), low.to
		default:
			b.Min[axis], b.Max[axis] = low.from, high.to
		}
	}
	return &b
}
