// Package picture draws shaded top-down maps from what is seen in each column.
//
// A pixel depends only on the columns within [Border] samples of it, where a sample is a
// column or, in a reduced map, the columns of one pixel. So the pictures of adjacent
// boxes, each drawn with that border, join without a seam.
package picture

import (
	"fmt"
	"math"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/voxel"
)

const (
	// MaxPixels limits the area of a picture.
	MaxPixels = maxSide * maxSide
	// Border is how far, in samples, terrain casts shadows and changes the light.
	Border = 16

	maxSide    = 8192
	maxSamples = (maxSide + 2*Border) * (maxSide + 2*Border)
)

// A Canvas gathers the columns of a box and of a border around it, and draws the box.
type Canvas struct {
	x, z    axis
	zoom    int // pixels along each side of a sample
	samples grid
}

// An axis maps columns to samples.
type axis struct {
	min, size int64 // of the box, in columns; this can overflow a 32-bit int
	step      int64 // columns for each sample
	samples   int   // in the box
	border    int   // samples on each side of it
}

// New returns an empty canvas for the columns of b, with a border of at most [Border]
// samples. The scale is in pixels per block.
func New(b voxel.Box, scale float64, border int) (*Canvas, error) {
	if !(scale > 0) {
		return nil, fmt.Errorf("scale %v is not a positive number of pixels per block", scale)
	}
	if b.Min.X >= b.Max.X || b.Min.Z >= b.Max.Z {
		return nil, fmt.Errorf("box %v has no columns to draw", b)
	}
	sizeX, sizeZ := int64(b.Max.X)-int64(b.Min.X), int64(b.Max.Z)-int64(b.Min.Z)
	const maxColumns = 1 << 40
	if uint64(sizeX) > maxColumns || uint64(sizeZ) > maxColumns {
		return nil, fmt.Errorf("box %v is %w for any world", b, errs.ErrTooLarge)
	}
	zoom, step := max(math.Round(scale), 1), min(max(math.Round(1/scale), 1), maxColumns)
	width, height := math.Ceil(float64(sizeX)/step), math.Ceil(float64(sizeZ)/step)
	if width*zoom*height*zoom > MaxPixels {
		return nil, fmt.Errorf("a map of %.0f×%.0f pixels is %w (the limit is the area of 8192×8192); use a smaller box or scale",
			width*zoom, height*zoom, errs.ErrTooLarge)
	}
	for (width+float64(2*border))*(height+float64(2*border)) > maxSamples {
		border-- // The border of a very long strip would be many times its size.
	}
	return &Canvas{
		x:       axis{int64(b.Min.X), sizeX, int64(step), int(width), border},
		z:       axis{int64(b.Min.Z), sizeZ, int64(step), int(height), border},
		zoom:    int(zoom),
		samples: newGrid(int(width)+2*border, int(height)+2*border),
	}, nil
}

// NewSampled returns an empty, square canvas with a whole [Border], for a caller that has
// already reduced each step×step columns to a sample.
func NewSampled(side int, step int64) *Canvas {
	a := axis{size: int64(side) * step, step: step, samples: side, border: Border}
	return &Canvas{x: a, z: a, zoom: 1, samples: newGrid(side+2*Border, side+2*Border)}
}

// AddSample puts a sample at a pixel, which may be in the border.
func (c *Canvas) AddSample(x, z int, sample Column) {
	c.samples.keepHighest((z+c.z.border)*c.samples.width+x+c.x.border, sample)
}

// Scale returns the pixels per block, as rounded.
func (c *Canvas) Scale() float64 { return float64(c.zoom) / float64(c.x.step) }

// Reach returns the columns of the box and its border. Its Y is empty.
func (c *Canvas) Reach() (b voxel.Box) {
	b.Min.X, b.Max.X = c.x.reach()
	b.Min.Z, b.Max.Z = c.z.reach()
	return b
}

// Touches reports whether the patch whose first column is at x, z is within reach.
func (c *Canvas) Touches(x, z int64) bool {
	fromX, toX := c.x.overlap(x)
	fromZ, toZ := c.z.overlap(z)
	return fromX < toX && fromZ < toZ
}

// Add puts on the canvas what is within reach of the patch whose first column is at x, z.
func (c *Canvas) Add(x, z int64, p *Patch) {
	fromX, toX := c.x.overlap(x)
	fromZ, toZ := c.z.overlap(z)
	var sampleX [chunk.Size]int
	for u := fromX; u < toX; u++ {
		sampleX[u] = c.x.sample(x + int64(u))
	}
	for v := fromZ; v < toZ; v++ {
		row := c.z.sample(z+int64(v)) * c.samples.width
		for u := fromX; u < toX; u++ {
			c.samples.keepHighest(row+sampleX[u], p[v*chunk.Size+u])
		}
	}
}

func (a axis) margin() int64 { return int64(a.border) * a.step }

func (a axis) reach() (from, to int) {
	m := a.margin()
	return int(max(a.min, math.MinInt+m) - m), int(min(a.min+a.size, math.MaxInt-m) + m)
}

// overlap returns which columns of a patch that starts at first are within reach.
func (a axis) overlap(first int64) (from, to int) {
	offset, size := first-a.min+a.margin(), a.size+2*a.margin()
	if offset <= -chunk.Size || offset >= size {
		return 0, 0
	}
	return int(max(-offset, 0)), int(min(size-offset, chunk.Size))
}

// sample returns where a column that is within reach goes in the grid. The last sample of the
// box may have fewer columns than the others, as it shows none from outside.
func (a axis) sample(column int64) int {
	offset := column - a.min
	if offset >= a.size {
		return a.border + a.samples + int((offset-a.size)/a.step)
	}
	return int((offset + a.margin()) / a.step)
}
