// Package framing chooses what part of a world a map shows, and at what scale.
package framing

import (
	"maps"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// An Extent records the x and z coordinates at which tiles have a surface. The zero
// value is empty.
type Extent struct{ x, z axis }

// An axis says which coordinates are in use, by tile.
type axis map[int]*[heightmap.TileSize]bool

// Add notes the columns of the tile at p, which must be wrapped.
func (e *Extent) Add(p heightmap.Pos, t *heightmap.Tile) {
	xs, zs := e.x.of(p.X), e.z.of(p.Z)
	for z := range heightmap.TileSize {
		for x := range heightmap.TileSize {
			if t.At(x, z).ID != voxel.Air {
				xs[x], zs[z] = true, true
			}
		}
	}
}

// Covers reports whether the tile at p could add nothing, as is true of nearly
// every tile of continuous terrain.
func (e *Extent) Covers(p heightmap.Pos) bool { return e.x.full(p.X) && e.z.full(p.Z) }

// Box returns a tight box of the world's full height around the columns that were
// seen: the zero Box if there were none. If it crosses a seam, Min is negative.
func (e *Extent) Box(shape schema.Shape) voxel.Box {
	b := shape.Bounds()
	b.Min.X, b.Max.X = e.x.span(shape.SizeX)
	b.Min.Z, b.Max.Z = e.z.span(shape.SizeZ)
	if b.Empty() {
		return voxel.Box{}
	}
	return b
}

func (a *axis) of(tile int) *[heightmap.TileSize]bool {
	if *a == nil {
		*a = axis{}
	}
	if (*a)[tile] == nil {
		(*a)[tile] = new([heightmap.TileSize]bool)
	}
	return (*a)[tile]
}

func (a axis) full(tile int) bool { return a[tile] != nil && !slices.Contains(a[tile][:], false) }

// span returns the range to show of an axis that wraps at size, unless that is 0.
func (a axis) span(size int) (from, to int) {
	var gapFrom, gapTo int // the widest run that is not in use
	seen := false
	for _, tile := range slices.Sorted(maps.Keys(a)) {
		for i, used := range a[tile] {
			if !used {
				continue
			}
			v := tile*heightmap.TileSize + i
			if !seen {
				from, seen = v, true
			} else if v-to > gapTo-gapFrom {
				gapFrom, gapTo = to, v
			}
			to = min(v, math.MaxInt-1) + 1
		}
	}
	// A world that is mostly covered is shown from its origin. Show it across the seam
	// only if that makes the picture clearly smaller.
	if seamGap := size - (to - from); size != 0 && gapTo-gapFrom > seamGap+size/16 {
		return gapTo - size, gapFrom
	}
	return from, to
}
