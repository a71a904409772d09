package mccolumn

import (
	"iter"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/rawnbt"
	"github.com/voxeldb/voxeldb/region"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Column is a position with its data.
type Column struct {
	Pos   Pos
	Parts map[Part]components.Raw
}

// Read returns the data that a column has among the components of its home.
func Read(p Pos, home *components.Set) Column {
	c := Column{p, map[Part]components.Raw{}}
	for entry := range home.Of(components.WholeChunk) {
		if column, part, ok := Parse(p.Home(), entry.Name); ok && column == p {
			c.Parts[part] = entry.Value
		}
	}
	return c
}

// tickKeys are the lists of scheduled ticks in [PartOther], from 1.18 on and before.
var tickKeys = []string{"block_ticks", "fluid_ticks", "TileTicks", "LiquidTicks"}

// An Occupant is an entity with its passengers, or a scheduled tick. It belongs with its cell.
type Occupant struct {
	Tick bool
	Cell *voxel.Pos // in the column; nil if its data does not say
}

// Occupants yields the column's entities and ticks.
func (c Column) Occupants() iter.Seq[Occupant] {
	return func(yield func(Occupant) bool) {
		entities, _ := rawnbt.Tag(c.Parts[PartEntities]).List()
		for _, entity := range entities {
			if !yield(Occupant{Cell: c.Pos.entityCell(entity)}) {
				return
			}
		}
		other := rawnbt.Tag(c.Parts[PartOther]).Fields()
		for _, key := range tickKeys {
			ticks, _ := other.Get(key).List()
			for _, tick := range ticks {
				if !yield(Occupant{Tick: true, Cell: c.Pos.tickCell(tick)}) {
					return
				}
			}
		}
	}
}

func (p Pos) entityCell(t rawnbt.Tag) *voxel.Pos { return p.nearest(t.Fields().Get("Pos").Items()) }

func (p Pos) tickCell(t rawnbt.Tag) *voxel.Pos { return p.nearest(ownPosition.in(t.Fields())) }

// nearest returns the cell of the column that a position stands for. An entity may have been
// saved just outside its column, and positions from a renamed file are out by whole regions.
func (p Pos) nearest(numbers []rawnbt.Tag) *voxel.Pos {
	at, known := cellOf(numbers)
	if !known {
		return nil
	}
	local := func(n int) int { return clamp((n+region.Size/2)&(region.Size-1) - region.Size/2) }
	at = at.Sub(p.Origin())
	return new(p.Origin().Add(voxel.At(local(at.X), at.Y, local(at.Z))))
}
