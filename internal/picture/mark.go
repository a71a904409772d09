package picture

import (
	"image"

	"github.com/voxeldb/voxeldb/voxel"
)

// DotRadius is the size of the dots of [Canvas.MarkIsolated], in pixels.
const DotRadius = 4

// MarkIsolated draws a dot around each pixel of c's image that has nothing around it. It does
// nothing unless the map is reduced.
func (c *Canvas) MarkIsolated(img *image.NRGBA) {
	if c.x.step == 1 {
		return
	}
	const radius = DotRadius
	blank := func(x, z int) bool { return c.samples.at(x+c.x.border, z+c.z.border).ID == voxel.Air }
	for i := range c.x.samples * c.z.samples {
		x, z := i%c.x.samples, i/c.x.samples
		if blank(x, z) || !blank(x-radius, z) || !blank(x+radius, z) || !blank(x, z-radius) || !blank(x, z+radius) {
			continue
		}
		for dz := -radius; dz <= radius; dz++ {
			for dx := -radius; dx <= radius; dx++ {
				if dx*dx+dz*dz <= radius*(radius+1) && blank(x+dx, z+dz) {
					img.SetNRGBA(x+dx, z+dz, img.NRGBAAt(x, z))
				}
			}
		}
	}
}
