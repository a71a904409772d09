package anvil

import (
	"bytes"

	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
)

// openSky is one layer of full sunlight.
var openSky = nibbles(bytes.Repeat([]byte{0xff}, sectionArea/2))

// fillSkyLight works out the sunlight of sections that have no sky light array, and
// adds the sections of sunlit air that the file omits. Outside the overworld, a column
// counts as having a sky only if it stores some sunlight.
func (c *column) fillSkyLight(overworld bool) {
	top, stored := c.floor-1, false
	for y, s := range c.sections {
		c.sky = c.sky || !s.skyLight.isZero()
		if s.skyLight != nil && (!stored || y > top) {
			top, stored = y, true
		} else if !stored && s.hasBlocks() {
			top = max(top, y) // If no section has an array, those with blocks stay dark.
		}
	}
	if c.sky = c.sky || overworld; !c.sky {
		return
	}
	for y, s := range c.sections {
		if y > top {
			s.skyAbove = openSky
		}
	}
	c.skyFrom = top + 1
	above := openSky
	if !stored {
		above = nil
	}
	for y := top; y >= c.floor; y-- {
		switch s := c.sections[y]; {
		case s != nil && s.skyLight != nil:
			above = s.skyLight[:sectionArea/2]
		case s == nil:
			c.sections[y] = &section{skyAbove: above}
		case !s.hasBlocks():
			s.skyAbove = above
		}
	}
}

var darkAir, sunlitAir = new(section), &section{skyAbove: openSky}

// section returns the section at y, whether or not c lists it. A nil c is dark air.
func (c *column) section(y int) *section {
	switch {
	case c == nil:
		return darkAir
	case c.sections[y] != nil:
		return c.sections[y]
	case c.sky && y >= c.skyFrom:
		return sunlitAir
	}
	return darkAir
}

// lightIsFinal reports whether the game would use a column's light as it is.
func lightIsFinal(level nbt.Compound, version int, finished bool) bool {
	if flag, found := integer(either(level, "isLightOn", "LightPopulated")); found {
		return flag != 0
	}
	return finished && version >= versionFlattened && version < versionLightFlag
}
