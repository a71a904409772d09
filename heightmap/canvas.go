package heightmap

import (
	"context"
	"image"
	"image/color"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/picture"
	"github.com/voxeldb/voxeldb/voxel"
)

// MaxPixels limits the image of a [Canvas]: 8192×8192, or any shape of that area.
const MaxPixels = picture.MaxPixels

// A Canvas gathers tiles and draws them as one shaded map, with x to the right
// and z downwards. It takes at most 10 bytes for each pixel, however many columns
// those cover. It is not safe for concurrent use.
type Canvas struct {
	// Mark enlarges builds that would be only a pixel or two of a reduced map.
	Mark bool

	canvas *picture.Canvas
}

// NewCanvas returns an empty canvas for the columns of b, whose Y is ignored.
//
// The scale is in pixels per block, and is rounded to the nearest whole number
// or one over a whole number. A pixel that covers several columns shows the
// highest. An image of more than [MaxPixels] is a store.ErrTooLarge.
func NewCanvas(b voxel.Box, scale float64) (*Canvas, error) {
	canvas, err := picture.New(b, scale, 0)
	if err != nil {
		return nil, err
	}
	return &Canvas{canvas: canvas}, nil
}

// Scale returns the pixels per block, as rounded.
func (c *Canvas) Scale() float64 { return c.canvas.Scale() }

// Add puts on the canvas whatever part of the tile at p is in its box. It does
// not keep t.
func (c *Canvas) Add(p Pos, t *Tile) {
	const across = TileSize / chunk.Size
	var patch picture.Patch
	for n := range across * across {
		left, top := n%across*chunk.Size, n/across*chunk.Size
		x, z := int64(p.X)*TileSize+int64(left), int64(p.Z)*TileSize+int64(top)
		if !c.canvas.Touches(x, z) {
			continue
		}
		for i := range patch {
			s := t.At(left+i%chunk.Size, top+i/chunk.Size)
			patch[i] = picture.Column{Y: int32(s.Y), ID: s.ID}
		}
		c.canvas.Add(x, z, &patch)
	}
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
	img, _ := c.canvas.Image(context.Background(), colorOf) // only its context can fail
	if c.Mark {
		c.canvas.MarkIsolated(img)
	}
	return img
}
