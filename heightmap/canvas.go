package heightmap

import (
	"fmt"
	"image"
	"image/color"
	"math"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/voxel"
)

// MaxPixels limits the image of a [Canvas]: 8192×8192, or any shape of that area.
const MaxPixels = 1 << 26

// A Canvas gathers tiles and draws them as one shaded map, with x to the right
// and z downwards. It takes at most 10 bytes for each pixel, however many columns
// those cover. It is not safe for concurrent use.
type Canvas struct {
	// Mark enlarges builds that would be only a pixel or two of a reduced map.
	Mark bool

	minX, minZ   int64
	sizeX, sizeZ int64 // in columns; this can overflow a 32-bit int
	step         int64 // columns along each side of a sample
	zoom         int   // pixels along each side of a sample
	samples      grid
}

// NewCanvas returns an empty canvas for the columns of b, whose Y is ignored.
//
// The scale is in pixels per block, and is rounded to the nearest whole number
// or one over a whole number. A pixel that covers several columns shows the
// highest. An image of more than [MaxPixels] is a store.ErrTooLarge.
func NewCanvas(b voxel.Box, scale float64) (*Canvas, error) {
	if !(scale > 0) {
		return nil, fmt.Errorf("scale %v is not a positive number of pixels per block", scale)
	}
	if b.Min.X >= b.Max.X || b.Min.Z >= b.Max.Z {
		return nil, fmt.Errorf("box %v has no columns to draw", b)
	}
	c := &Canvas{minX: int64(b.Min.X), minZ: int64(b.Min.Z)}
	c.sizeX, c.sizeZ = int64(b.Max.X)-c.minX, int64(b.Max.Z)-c.minZ
	const maxColumns = 1 << 40
	if uint64(c.sizeX) > maxColumns || uint64(c.sizeZ) > maxColumns {
		return nil, fmt.Errorf("box %v is %w for any world", b, errs.ErrTooLarge)
	}
	zoom, step := max(math.Round(scale), 1), min(max(math.Round(1/scale), 1), maxColumns)
	width, height := math.Ceil(float64(c.sizeX)/step), math.Ceil(float64(c.sizeZ)/step)
	if width*zoom*height*zoom > MaxPixels {
		return nil, fmt.Errorf("a map of %.0f×%.0f pixels is %w (the limit is the area of 8192×8192); use a smaller box or scale",
			width*zoom, height*zoom, errs.ErrTooLarge)
	}
	c.zoom, c.step, c.samples = int(zoom), int64(step), newGrid(int(width), int(height))
	return c, nil
}

// Scale returns the pixels per block, as rounded.
func (c *Canvas) Scale() float64 { return float64(c.zoom) / float64(c.step) }

// Add puts on the canvas whatever part of the tile at p is in its box. It does
// not keep t.
func (c *Canvas) Add(p Pos, t *Tile) {
	left, top := int64(p.X)*TileSize-c.minX, int64(p.Z)*TileSize-c.minZ
	fromX, toX := overlap(left, c.sizeX)
	fromZ, toZ := overlap(top, c.sizeZ)
	var sampleX [TileSize]int
	for x := fromX; x < toX; x++ {
		sampleX[x] = int((left + int64(x)) / c.step)
	}
	for z := fromZ; z < toZ; z++ {
		row := int((top+int64(z))/c.step) * c.samples.width
		for x := fromX; x < toX; x++ {
			c.samples.keepHighest(row+sampleX[x], t.y[z*TileSize+x], t.id[z*TileSize+x])
		}
	}
}

// overlap returns which columns of a tile that starts at offset are in [0, size).
func overlap(offset, size int64) (from, to int) {
	if offset <= -TileSize || offset >= size {
		return 0, 0
	}
	return int(max(-offset, 0)), int(min(size-offset, TileSize))
}

// Image draws the map, lit from the upper left, with its first column at pixel
// (0, 0). It is transparent where there is no surface and opaque elsewhere.
//
// colorOf is asked once for each id, and the alpha of its answer is ignored. If
// it is nil, ids have the [DefaultColor] of an unnamed block.
func (c *Canvas) Image(colorOf func(voxel.BlockID) color.RGBA) *image.NRGBA {
	if colorOf == nil {
		colorOf = func(id voxel.BlockID) color.RGBA { return DefaultColor(id, "") }
	}
	img := newPainter(c, colorOf).paint()
	if c.Mark && c.step > 1 {
		c.markIsolated(img)
	}
	return img
}

// markIsolated draws a dot around each pixel that has no surface around it. The map must
// be reduced, so that pixels and samples correspond.
func (c *Canvas) markIsolated(img *image.NRGBA) {
	const radius = 4
	g := &c.samples
	alone := func(x, z int) bool {
		return g.at(x-radius, z).none() && g.at(x+radius, z).none() && g.at(x, z-radius).none() && g.at(x, z+radius).none()
	}
	for i, id := range g.id {
		x, z := i%g.width, i/g.width
		if id == voxel.Air || !alone(x, z) {
			continue
		}
		for dz := -radius; dz <= radius; dz++ {
			for dx := -radius; dx <= radius; dx++ {
				if dx*dx+dz*dz <= radius*(radius+1) && g.at(x+dx, z+dz).none() {
					img.SetNRGBA(x+dx, z+dz, img.NRGBAAt(x, z))
				}
			}
		}
	}
}
