package picture

import (
	"image/color"

	"github.com/voxeldb/voxeldb/voxel"
)

const (
	cutLight     = 0.22 // the brightness of a cut
	deepLight    = 0.55 // the brightness of water of MaxDepth
	shallowDepth = 6    // water up to this deep shows its bed, and deeper water gets darker

	// Of water that is one block deep:
	bedShare     = 0.2 // the share of its bed's colour
	shallowLight = 1.3 // its brightness
)

// A palette asks for the colour of each id once.
type palette struct {
	ask    func(voxel.BlockID) color.RGBA
	colors map[voxel.BlockID]color.RGBA
}

func (p palette) ofBlock(id voxel.BlockID) color.RGBA {
	c, known := p.colors[id]
	if !known {
		c = p.ask(id)
		p.colors[id] = c
	}
	return c
}

// of returns the colour of a column before it is lit.
func (p palette) of(c Column) color.RGBA {
	top, depth := p.ofBlock(c.ID), float64(c.Depth)
	switch {
	case c.Cut:
		return Scaled(top, cutLight)
	case depth > shallowDepth:
		return Scaled(top, 1-(1-deepLight)*(depth-shallowDepth)/(MaxDepth-shallowDepth))
	case c.Bed != voxel.Air:
		clarity := (shallowDepth + 1 - depth) / shallowDepth
		return Scaled(Mixed(top, p.ofBlock(c.Bed), bedShare*clarity), 1+(shallowLight-1)*clarity)
	}
	return top
}

// Mixed returns c, opaque, with a share of another colour from 0 to 1.
func Mixed(c, other color.RGBA, share float64) color.RGBA {
	channel := func(u, v uint8) uint8 { return uint8(float64(u)*(1-share) + float64(v)*share) }
	return color.RGBA{channel(c.R, other.R), channel(c.G, other.G), channel(c.B, other.B), 255}
}

// Scaled returns c, opaque, with its brightness multiplied.
func Scaled(c color.RGBA, light float64) color.RGBA {
	if light > 1 {
		// Pale colours gain less, or sunlit snow would be one flat white.
		const room = 100
		light = 1 + (light-1)*min(float64(255-max(c.R, c.G, c.B))/room, 1)
	}
	channel := func(v uint8) uint8 {
		if lit := float64(v)*light + 0.5; lit < 255 {
			return uint8(max(int(lit), 0))
		}
		return 255
	}
	return color.RGBA{channel(c.R), channel(c.G), channel(c.B), 255}
}
