package lattice

import (
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// SimulateOnly limits simulation, from the next [Lattice.Tick], to the chunks
// that some box touches. The others stay spawned, but have no colliders and take
// no memory. On a large world, call it with a box around each player before each
// tick. Boxes may overlap, cross the seam and reach outside the world.
//
// With no box, nothing is simulated. A new lattice has the world's Shape().Bounds().
func (l *Lattice) SimulateOnly(boxes ...voxel.Box) {
	shape := l.world.Shape()
	var wanted areas
	for _, b := range boxes {
		if b = shape.Clip(b); !b.Empty() {
			wanted = append(wanted, areaOf(shape, b))
		}
	}
	l.ticker.wanted.Store(&wanted)
}

// An extent is a range of lattice chunks along one axis, in chunks.
type extent struct {
	first, count int
	period       int // the length of a wrapped axis in chunks, or 0 if it is unbounded
}

func extentOf(from, to, wrapSize int) extent {
	e := extent{first: from >> shift, period: wrapSize / Size}
	e.count = (to-1)>>shift - e.first + 1
	if e.period != 0 {
		e.first, e.count = (e.first%e.period+e.period)%e.period, min(e.count, e.period)
	}
	return e
}

// has reports whether e contains a wrapped coordinate, given in blocks.
func (e extent) has(v int) bool {
	offset := v>>shift - e.first
	if offset < 0 && e.period != 0 {
		offset += e.period
	}
	return 0 <= offset && offset < e.count
}

// An area is a box in whole chunks, so that a player who moves within one chunk
// keeps the same area.
type area struct{ x, y, z extent }

func areaOf(shape schema.Shape, b voxel.Box) area {
	return area{extentOf(b.Min.X, b.Max.X, shape.SizeX), extentOf(b.Min.Y, b.Max.Y, 0), extentOf(b.Min.Z, b.Max.Z, shape.SizeZ)}
}

func (a area) box() voxel.Box {
	top := Origin{(a.x.first + a.x.count - 1) * Size, (a.y.first + a.y.count - 1) * Size, (a.z.first + a.z.count - 1) * Size}
	return voxel.Box{Min: voxel.At(a.x.first*Size, a.y.first*Size, a.z.first*Size), Max: top.box().Max}
}

type areas []area

// octants returns the octants of the 32³ chunk at p, a wrapped position, that are in some area.
func (s areas) octants(p chunk.Pos) (inside octants) {
	corner := p.Origin()
	halves := func(e extent, v int, lower octants) (in octants) {
		if e.has(v) {
			in = lower
		}
		if e.has(v + Size) {
			in |= ^lower
		}
		return in
	}
	for _, a := range s {
		if in := halves(a.x, corner.X, 0b01010101); in != 0 {
			inside |= in & halves(a.y, corner.Y, 0b00110011) & halves(a.z, corner.Z, 0b00001111)
		}
	}
	return inside
}

// without returns the areas of s that t does not have.
func (s areas) without(t areas) areas {
	return slices.DeleteFunc(slices.Clone(s), func(a area) bool { return slices.Contains(t, a) })
}
