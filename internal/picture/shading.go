package picture

import (
	"context"
	"image"
	"image/color"
	"math"

	"github.com/voxeldb/voxeldb/voxel"
)

// How much each effect can change a pixel's brightness. Ground with only level
// ground around it keeps its block's colour exactly.
const (
	slopeLight    = 0.30
	altitudeLight = 0.16
	shadowLight   = 0.24
	edgeLight     = 0.13

	sunSlope    = 2.5 // blocks that a shadow falls for each block along the diagonal
	minEdgeZoom = 4   // at a lower zoom, edge lines would hide the blocks
)

// A painter lights the samples of a canvas, from the upper left.
type painter struct {
	*Canvas
	img     *image.NRGBA
	palette palette
	mean    *localMean
	highest int32   // of all floors
	fall    float64 // how far a shadow descends, in blocks for each sample
}

// Image draws the box, with its first column at pixel (0, 0). It is transparent where
// nothing is seen. colorOf is asked once for each id. The only error is that of ctx.
func (c *Canvas) Image(ctx context.Context, colorOf func(voxel.BlockID) color.RGBA) (*image.NRGBA, error) {
	p := &painter{
		Canvas: c, img: image.NewNRGBA(image.Rect(0, 0, c.x.samples*c.zoom, c.z.samples*c.zoom)),
		palette: palette{colorOf, map[voxel.BlockID]color.RGBA{}}, mean: newLocalMean(&c.samples),
		highest: math.MinInt32, fall: sunSlope * float64(c.x.step),
	}
	for i, y := range c.samples.y {
		if c.samples.id[i] != voxel.Air {
			p.highest = max(p.highest, y)
		}
	}
	for row := range c.z.samples {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		z := row + c.z.border
		p.mean.moveTo(z)
		for column := range c.x.samples {
			x := column + c.x.border
			if seen := c.samples.at(x, z); seen.ID != voxel.Air {
				p.paint(column*c.zoom, row*c.zoom, p.face(x, z, seen))
			}
		}
	}
	return p.img, nil
}

// A face is the top of one sample.
type face struct {
	color color.RGBA
	light float64
	// How far its neighbours rise above it.
	west, north, east, south float64
	// How far above it the shadows are that enter through its corner and its two sunny sides.
	cornerShadow, westShadow, northShadow float64
}

func (p *painter) face(x, z int, seen Column) face {
	f := face{color: p.palette.of(seen), light: 1}
	if seen.Cut {
		return f
	}
	y := float64(seen.Y)
	rise := func(dx, dz int) float64 {
		if next, found := p.samples.floor(x+dx, z+dz); found {
			return float64(next) - y
		}
		return 0
	}
	f.west, f.north, f.east, f.south = rise(-1, 0), rise(0, -1), rise(1, 0), rise(0, 1)
	// Only drops count: the ground at the foot of a wall does not slope.
	facing := min(f.east, 0) + min(f.south, 0) - min(f.west, 0) - min(f.north, 0)
	// Terrain is flatter the further apart it is sampled, but not in proportion.
	facing /= math.Sqrt(float64(p.x.step))
	slope := slopeLight
	if p.zoom >= minEdgeZoom {
		slope *= 0.6 // the edges show some of the relief
	}
	f.light += slope*saturate(facing/2) + altitudeLight*saturate((y-p.mean.at(x))/8)
	if f.cornerShadow = p.shadow(x-1, z-1, y); p.zoom > 1 {
		f.westShadow, f.northShadow = p.shadow(x-1, z, y), p.shadow(x, z-1, y)
	}
	return f
}

// shadow returns how far above y the shadow is that leaves a sample, cast by it or by
// those on its diagonal towards the sun. It is 0 if there is none.
func (p *painter) shadow(x, z int, y float64) (above float64) {
	for i := range Border {
		ray := y + float64(i)*p.fall
		if ray >= float64(p.highest) {
			break
		}
		if top, found := p.samples.floor(x-i, z-i); found && float64(top)-ray > above {
			above = float64(top) - ray
		}
	}
	return above
}

func (p *painter) paint(left, top int, f face) {
	fall := p.fall / float64(p.zoom)
	for v := range p.zoom {
		for u := range p.zoom {
			shadow := f.cornerShadow - float64(max(u, v)+1)*fall
			if u < v {
				shadow = max(shadow, f.westShadow-float64(u+1)*fall)
			} else if v < u {
				shadow = max(shadow, f.northShadow-float64(v+1)*fall)
			}
			light := f.light
			if shadow > 0 {
				light -= shadowLight * saturate(shadow*1.5)
			}
			if p.zoom >= minEdgeZoom {
				light += edgeLight * (p.edge(u, f.west, f.east) + p.edge(v, f.north, f.south))
			}
			p.img.SetNRGBA(left+u, top+v, color.NRGBA(Scaled(f.color, light)))
		}
	}
}

// edge returns the light, from -1 to 1, at one pixel across a face: a bright rim
// above a drop on the sunny side, and a dark one above a drop on the other.
func (p *painter) edge(at int, sunny, shady float64) float64 {
	switch width := (p.zoom + 4) / 8; {
	case at < width && sunny < 0:
		return 1
	case at >= p.zoom-width && shady < 0:
		return -1
	case at >= p.zoom-width && shady > 0:
		return -0.5
	}
	return 0
}

// saturate maps all numbers smoothly into -1 to 1.
func saturate(v float64) float64 { return v / (1 + math.Abs(v)) }
