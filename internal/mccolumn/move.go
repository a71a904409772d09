package mccolumn

import (
	"slices"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/rawnbt"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Share is the area of a column that a move takes to one column. A move by whole
// columns gives each column one share, and any other up to four.
type Share struct {
	Area   voxel.Box // before the move; only x and z count
	Offset voxel.Pos
	// Primary is set for one share of a column. It takes what must not be doubled: the
	// structures that start there, and occupants with no known cell.
	Primary bool
}

// Target returns the column that s moves to.
func (s Share) Target() Pos { return Of(s.Area.Min.Add(s.Offset)) }

// Has reports whether an occupant with that [Occupant.Cell] is in s.
func (s Share) Has(cell *voxel.Pos) bool {
	if cell == nil {
		return s.Primary
	}
	return voxel.At(cell.X, s.Area.Min.Y, cell.Z).In(s.Area)
}

// Nearest returns the number of whole columns that is nearest to an offset. A column's
// centre moves by that many.
func Nearest(offset voxel.Pos) Pos { return Of(offset.Add(voxel.At(Side/2, 0, Side/2))) }

// localKeys are the keys of [PartOther] whose positions count from the column's corner and
// the dimension's floor. They stay true only in a level move by whole columns.
var localKeys = []string{
	"PostProcessing", "Lights", "ToBeTicked", "LiquidsToBeTicked", "CarvingMasks", "carving_mask",
	"UpgradeData", "blending_data", "below_zero_retrogen",
}

// Move returns a share of c as it is in its new column, with the occupants in the share that
// keep accepts. It also returns the keys and parts whose positions it could not move.
func (c Column) Move(share Share, keep func(cell *voxel.Pos) bool) (moved Column, unmoved []string) {
	m := mover{Share: share, from: c.Pos, keep: keep}
	moved = Column{share.Target(), map[Part]components.Raw{}}
	for part, value := range c.Parts {
		m.shift = shift{offset: share.Offset}
		switch part {
		case PartBiomes:
			value = m.biomes(value)
		case PartEntities:
			value = components.Raw(m.entities(rawnbt.Tag(slices.Clone(value))))
		case PartOther:
			value = components.Raw(m.other(rawnbt.Tag(slices.Clone(value))))
		}
		if value != nil {
			moved.Parts[part] = value
		}
		if m.failed && share.Offset != (voxel.Pos{}) {
			m.unmoved = append(m.unmoved, prefix+string(part))
		}
	}
	return moved, m.unmoved
}

// A mover holds the state of one [Column.Move].
type mover struct {
	Share
	shift
	from    Pos
	keep    func(*voxel.Pos) bool
	unmoved []string
}

// within returns how far cells move relative to their column's origin.
func (m *mover) within() voxel.Pos { return m.from.Origin().Add(m.Offset).Sub(m.Target().Origin()) }

// occupants returns the items of a list that are kept, moved, and whether that is fewer.
func (m *mover) occupants(list []rawnbt.Tag, cellOf func(rawnbt.Tag) *voxel.Pos, move func(rawnbt.Tag)) (kept []rawnbt.Tag, fewer bool) {
	for _, item := range list {
		if cell := cellOf(item); m.Has(cell) && m.keep(cell) {
			move(item)
			kept = append(kept, item)
		}
	}
	return kept, len(kept) < len(list)
}

func (m *mover) biomes(value components.Raw) components.Raw {
	value, ok := moveBiomes(value, m.within())
	m.failed = !ok
	return value
}

// entities returns nil if none are left.
func (m *mover) entities(t rawnbt.Tag) rawnbt.Tag {
	list, ok := t.List()
	kept, fewer := m.occupants(list, m.from.entityCell, m.entity)
	switch m.failed = m.failed || !ok; {
	case len(kept) == 0 && (fewer || !m.Primary):
		return nil
	case fewer:
		return rawnbt.PackList(kept)
	}
	return t
}

func (m *mover) other(t rawnbt.Tag) rawnbt.Tag {
	c, ok := t.Compound()
	m.failed = !ok
	resized := false
	for i, f := range c {
		switch {
		case slices.Contains(tickKeys, f.Name):
			list, _ := f.Value.List()
			if kept, fewer := m.occupants(list, m.from.tickCell, m.tick); fewer {
				c[i].Value, resized = rawnbt.PackList(kept), true
			}
		case f.Name == "structures" || f.Name == "Structures":
			c[i].Value = m.structures(f.Value)
			resized = resized || len(c[i].Value) != len(f.Value)
		case m.Primary && m.within() != voxel.Pos{} && slices.Contains(localKeys, f.Name) && !f.Value.Empty(3):
			m.unmoved = append(m.unmoved, f.Name)
		}
	}
	if resized {
		return c.Pack()
	}
	return t
}

// structures moves those that start in the column, and its references to the columns
// where others start.
func (m *mover) structures(t rawnbt.Tag) rawnbt.Tag {
	c := t.Fields()
	for i, f := range c {
		isStarts := f.Name == "starts" || f.Name == "Starts"
		if isStarts && !m.Primary {
			c[i].Value = rawnbt.Compound{}.Pack()
			continue
		}
		for _, structure := range f.Value.Fields() {
			if to := m.Target(); isStarts {
				m.start(structure.Value, Pos{to.X - m.from.X, to.Z - m.from.Z})
			} else if f.Name == "References" {
				m.references(structure.Value)
			}
		}
	}
	if m.Primary || len(c) == 0 {
		return t
	}
	return c.Pack()
}

// references moves positions of columns. Each is a Long with z in the high half, and x in the low.
func (m *mover) references(t rawnbt.Tag) {
	by := Nearest(m.Offset)
	for _, column := range t.Items() {
		m.failed = !column.AddHalves(by.Z, by.X) || m.failed
	}
}

// Merge returns a part of a column with that of a moved share added: its entities and ticks,
// and its biomes in its own area. It returns false, and old, if they cannot be merged.
func Merge(part Part, old, added components.Raw, share Share) (components.Raw, bool) {
	switch part {
	case PartBiomes:
		return overlayBiomes(old, added, share.Area.Add(share.Offset).Sub(share.Target().Origin()))
	case PartEntities:
		joined, ok := join(rawnbt.Tag(old), rawnbt.Tag(added))
		return components.Raw(joined), ok
	case PartOther:
		return mergeTicks(old, added)
	}
	return old, true
}

// join appends one list to another, which may be missing.
func join(old, added rawnbt.Tag) (rawnbt.Tag, bool) {
	first, okFirst := old.List()
	second, okSecond := added.List()
	if !okFirst && old != nil || !okSecond {
		return old, false
	}
	return rawnbt.PackList(append(first, second...)), true
}

func mergeTicks(old, added components.Raw) (components.Raw, bool) {
	c, isCompound := rawnbt.Tag(old).Compound()
	merged := old
	for _, f := range rawnbt.Tag(added).Fields() {
		if !slices.Contains(tickKeys, f.Name) || f.Value.Empty(0) {
			continue
		}
		joined, ok := join(c.Get(f.Name), f.Value)
		if !ok || !isCompound {
			return old, false
		}
		c.Set(f.Name, joined)
		merged = components.Raw(c.Pack())
	}
	return merged, true
}
