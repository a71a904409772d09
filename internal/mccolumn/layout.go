// Package mccolumn knows where an imported world keeps the data of Minecraft's columns, and
// which positions that data holds. The importer writes this layout, and rewrites keep it.
//
// A column is 16×16 blocks at every height. Its data is a component for each part, on the
// chunk at y = 0, its home, which it shares with three other columns.
package mccolumn

import (
	"fmt"
	"strings"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// Side is the width of a column in blocks.
const Side = 16

const prefix = "anvil/"

// BlockEntity is the cell component that holds a block entity's NBT.
const BlockEntity = prefix + "block_entity"

// A Part is one of the things that are kept about a column.
type Part string

// The parts that a move looks into. Package anvil documents their values. Any other part
// stays with its column as it is.
const (
	PartBiomes   Part = "biomes"
	PartStatus   Part = "status"
	PartEntities Part = "entities"
	PartOther    Part = "other"
)

// A Pos is the position of a column, in columns.
type Pos struct{ X, Z int }

// Of returns the column of a cell.
func Of(p voxel.Pos) Pos { return Pos{p.X >> 4, p.Z >> 4} }

// In returns the four columns that pass through a chunk.
func In(p chunk.Pos) [4]Pos {
	x, z := 2*p.X, 2*p.Z
	return [...]Pos{{x, z}, {x + 1, z}, {x, z + 1}, {x + 1, z + 1}}
}

// Origin returns the column's lowest corner at y = 0.
func (p Pos) Origin() voxel.Pos { return voxel.At(p.X*Side, 0, p.Z*Side) }

// Box returns the column's cells, at every height.
func (p Pos) Box() voxel.Box {
	b := schema.Shape{}.Bounds()
	b.Min.X, b.Min.Z = p.X*Side, p.Z*Side
	b.Max.X, b.Max.Z = b.Min.X+Side, b.Min.Z+Side
	return b
}

// Home returns the chunk that holds the column's data.
func (p Pos) Home() chunk.Pos { return chunk.Of(p.Origin()) }

// Homes returns a box that touches the homes of the columns that b touches, and no other chunk.
func Homes(b voxel.Box) voxel.Box {
	if !b.Empty() {
		b.Min.Y, b.Max.Y = 0, chunk.Size
	}
	return b
}

// Component returns the name that a part of the column has on its home.
func (p Pos) Component(part Part) string {
	return fmt.Sprintf("%s%s/%d,%d", prefix, part, p.X&1, p.Z&1)
}

// Parse returns the column and the part that a component of a whole chunk is, if it is one.
func Parse(at chunk.Pos, name string) (_ Pos, _ Part, ok bool) {
	if rest, ok := strings.CutPrefix(name, prefix); ok && at.Y == 0 {
		part, _, _ := strings.Cut(rest, "/")
		for _, column := range In(at) {
			if column.Component(Part(part)) == name {
				return column, Part(part), true
			}
		}
	}
	return Pos{}, "", false
}
