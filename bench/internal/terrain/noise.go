package terrain

import "math"

// A noise is a smooth random field with values from -1 to 1, named by its seed.
type noise uint64

func (n noise) corner(x, y, z int) float64 {
	h := uint64(n)*0xD6E8FEB86659FD93 + uint64(x)*0x9E3779B97F4A7C15 + uint64(y)*0xC2B2AE3D27D4EB4F + uint64(z)*0x165667B19E3779F9
	h = (h ^ h>>32) * 0xD6E8FEB86659FD93
	h = (h ^ h>>32) * 0xD6E8FEB86659FD93
	return float64(h>>11)/(1<<52) - 1
}

// at returns the value at a point. Features are about one unit across.
func (n noise) at(x, y, z float64) float64 {
	split := func(v float64) (int, float64) {
		whole := math.Floor(v)
		t := v - whole
		return int(whole), t * t * (3 - 2*t)
	}
	ix, tx := split(x)
	iy, ty := split(y)
	iz, tz := split(z)
	edge := func(y, z int) float64 { return lerp(n.corner(ix, y, z), n.corner(ix+1, y, z), tx) }
	return lerp(lerp(edge(iy, iz), edge(iy, iz+1), tz), lerp(edge(iy+1, iz), edge(iy+1, iz+1), tz), ty)
}

func lerp(a, b, t float64) float64 { return a + (b-a)*t }
