package heightmap

import (
	"image"
	"image/color"
	"math"

	"github.com/voxeldb/voxeldb/voxel"
)

// How much each effect can change a pixel's brightness. Level ground at the
// map's mean height keeps its block's colour exactly.
const (
	slopeLight    = 0.30
	altitudeLight = 0.16
	shadowLight   = 0.24
	edgeLight     = 0.13

	sunSlope    = 2.5 // blocks that a shadow falls for each block along the diagonal
	minEdgeZoom = 4   // at a lower zoom, edge lines would hide the blocks
)

// A painter shades a whole canvas at once, so that tile borders do not show.
type painter struct {
	*Canvas
	colors map[voxel.BlockID]color.RGBA
	meanY  float64
}

func newPainter(c *Canvas, colorOf func(voxel.BlockID) color.RGBA) *painter {
	p := &painter{Canvas: c, colors: map[voxel.BlockID]color.RGBA{}}
	var sum, count int64
	last := voxel.Air
	for i, id := range c.samples.id {
		if id == voxel.Air {
			continue
		}
		sum, count = sum+int64(c.samples.y[i]), count+1
		if id != last {
			if _, known := p.colors[id]; !known {
				p.colors[id] = colorOf(id)
			}
			last = id
		}
	}
	p.meanY = float64(sum) / float64(max(count, 1))
	return p
}

// A face is the top of one sample, with how far its neighbours rise above it.
type face struct {
	color                    color.RGBA
	y, light                 float64
	west, north, east, south float64
}

func (p *painter) paint() *image.NRGBA {
	g := &p.samples
	img := image.NewNRGBA(image.Rect(0, 0, g.width*p.zoom, g.height*p.zoom))
	sun := newSunlight(img.Rect.Size(), p.Scale())
	for z := range g.height {
		for x := range g.width {
			if s := g.at(x, z); !s.none() {
				p.paintFace(img, sun, x*p.zoom, z*p.zoom, p.face(x, z, s))
			}
		}
	}
	return img
}

func (p *painter) face(x, z int, s Surface) face {
	f := face{color: p.colors[s.ID], y: float64(s.Y)}
	rise := func(dx, dz int) float64 {
		if next := p.samples.at(x+dx, z+dz); !next.none() {
			return float64(next.Y) - f.y
		}
		return 0
	}
	f.west, f.north, f.east, f.south = rise(-1, 0), rise(0, -1), rise(1, 0), rise(0, 1)
	// Only drops count: the ground at the foot of a wall does not slope.
	facing := min(f.east, 0) + min(f.south, 0) - min(f.west, 0) - min(f.north, 0)
	// Terrain is flatter the further apart it is sampled, but not in proportion.
	facing /= math.Sqrt(float64(p.step))
	slope := slopeLight
	if p.zoom >= minEdgeZoom {
		slope *= 0.6 // the edges show some of the relief
	}
	f.light = 1 + slope*saturate(facing/2) + altitudeLight*saturate((f.y-p.meanY)/12)
	return f
}

func (p *painter) paintFace(img *image.NRGBA, sun *sunlight, left, top int, f face) {
	for v := range p.zoom {
		for u := range p.zoom {
			light := f.light - shadowLight*sun.shadow(left+u, top+v, f.y)
			if p.zoom >= minEdgeZoom {
				light += edgeLight * (p.edge(u, f.west, f.east) + p.edge(v, f.north, f.south))
			}
			img.SetNRGBA(left+u, top+v, color.NRGBA(scaled(f.color, light)))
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

// sunlight casts shadows down the diagonals of an image. The pixels of each
// diagonal must be visited in order, from the upper left.
type sunlight struct {
	rows  int
	fall  float64   // how far a shadow descends, in blocks per pixel
	reach []float64 // per diagonal: the height of the highest ray so far, at row 0
}

func newSunlight(size image.Point, scale float64) *sunlight {
	s := &sunlight{rows: size.Y, fall: sunSlope / scale, reach: make([]float64, size.X+size.Y)}
	for i := range s.reach {
		s.reach[i] = math.Inf(-1)
	}
	return s
}

// shadow returns how shaded a pixel at height y is, from 0 to 1.
func (s *sunlight) shadow(column, row int, y float64) float64 {
	reach, ray := &s.reach[column-row+s.rows], y+float64(row)*s.fall
	if ray >= *reach {
		*reach = ray
		return 0
	}
	return saturate((*reach - ray) * 1.5)
}

// saturate maps all numbers smoothly into -1 to 1.
func saturate(v float64) float64 { return v / (1 + math.Abs(v)) }

// scaled returns c, opaque, with its brightness multiplied.
func scaled(c color.RGBA, light float64) color.RGBA {
	if light > 1 {
		// Pale colours gain less, or sunlit snow would be one flat white.
		const room = 100
		light = 1 + (light-1)*min(float64(255-max(c.R, c.G, c.B))/room, 1)
	}
	channel := func(v uint8) uint8 { return uint8(min(max(float64(v)*light+0.5, 0), 255)) }
	return color.RGBA{channel(c.R), channel(c.G), channel(c.B), 255}
}
