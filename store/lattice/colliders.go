package lattice

import (
	"math/bits"
	"slices"

	"github.com/voxeldb/voxeldb/voxel"
)

// A collider is a local box in 6 bytes, where a [voxel.Box] takes 48.
type collider struct{ x0, y0, z0, x1, y1, z1 uint8 }

func unpack(colliders []collider) []voxel.Box {
	if len(colliders) == 0 {
		return nil
	}
	boxes := make([]voxel.Box, len(colliders))
	for i, c := range colliders {
		boxes[i] = voxel.Box{Min: voxel.At(int(c.x0), int(c.y0), int(c.z0)), Max: voxel.At(int(c.x1), int(c.y1), int(c.z1))}
	}
	return boxes
}

// A mask is a set of a chunk's cells: bit x of row [y][z].
type mask [Size][Size]uint16

// merge empties m into boxes that do not overlap. Each grows from the first cell
// that is left as far as it can along x, then z, then y, which favours floors.
func (m *mask) merge() []collider {
	var boxes []collider
	for y := range Size {
		for z := range Size {
			for m[y][z] != 0 {
				boxes = append(boxes, m.take(y, z))
			}
		}
	}
	return slices.Clone(boxes) // The boxes are long-lived, so drop the unused capacity.
}

// take removes the box that starts at the first cell of a row.
func (m *mask) take(y, z int) collider {
	x := bits.TrailingZeros16(m[y][z])
	width := bits.TrailingZeros16(^(m[y][z] >> x))
	run := uint16((1<<width - 1) << x)
	lacksRun := func(row uint16) bool { return row&run != run }
	endZ, endY := z+1, y+1
	for endZ < Size && !lacksRun(m[y][endZ]) {
		endZ++
	}
	for endY < Size && !slices.ContainsFunc(m[endY][z:endZ], lacksRun) {
		endY++
	}
	for j := y; j < endY; j++ {
		for k := z; k < endZ; k++ {
			m[j][k] &^= run
		}
	}
	return collider{uint8(x), uint8(y), uint8(z), uint8(x + width), uint8(endY), uint8(endZ)}
}
