package repair

import (
	"fmt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// A dimension's number is used again once it has been dropped, and the table that salvage
// recovers may be older than other items. Commits tell these cases apart: an item that is
// older than its dimension belonged to an earlier one, and an item that is newer than the
// table may belong to one that the table does not know.

// startAt discards whatever f has from before the commit that created its dimension.
func (f *recovered) startAt(created uint64) {
	if f.commit >= created {
		return
	}
	if known := max(f.commit, f.listed); known > 0 && known < created {
		f.problem = ""
	} else if f.value != nil {
		f.problem, f.detail = Lost, "the only version that is left is of a dimension that was dropped"
	}
	f.value, f.commit = nil, created-1
}

// admit reports whether the new world should have an item, or list it as lost. If the
// item needs a dimension that the table lacks, or a larger one, admit changes the table.
func (r *salvager) admit(f recovered) (bool, error) {
	e, listed := r.Numbered(f.key.Dimension())
	newer := max(f.commit, f.listed, f.edited) > r.tableCommit
	switch {
	case f.key.Dimension() == item.Main:
		return true, nil
	case f.value == nil && f.problem == "":
		return false, nil
	case listed && !e.Dropped && (!newer || f.fits(e.Shape)):
		return true, nil
	case listed && !e.Dropped:
		e.Shape = schema.Shape{}
		return true, r.replaceEntry(e, fmt.Sprintf("its shape in the table of commit %d cannot hold %v", r.tableCommit, r.placeOf(f.key).local()))
	case !newer && (listed || f.problem != ""):
		return false, nil // it was dropped
	}
	adopted := item.DimensionEntry{Number: f.key.Dimension(), Name: r.nameOf(f.key.Dimension())}
	if e.Dropped {
		adopted.Created = r.tableCommit + 1
	}
	err := r.replaceEntry(adopted, "its name and shape are lost")
	for _, g := range r.gaps {
		r.noteGap(g, adopted.Number)
	}
	return true, err
}

// fits reports whether a shape holds all of f, though it may end within f's chunk.
func (f *recovered) fits(shape schema.Shape) bool {
	box := f.key.Pos().Box()
	inside := shape.Bounds().Intersect(box).Add(voxel.Pos{}.Sub(box.Min))
	if inside.Empty() || inside == chunk.Bounds() {
		return !inside.Empty()
	}
	switch v := f.value.(type) {
	case *chunk.Chunk:
		rest := v.Clone()
		return rest.Fill(inside, voxel.Empty) == nil && !rest.Contains(func(c voxel.Cell) bool { return c != voxel.Empty })
	case *components.Set:
		for c := range v.All() {
			if c.Owner != components.WholeChunk && !chunk.Index(c.Owner).Local().In(inside) {
				return false
			}
		}
	}
	return true
}

func (r *salvager) replaceEntry(e item.DimensionEntry, why string) error {
	r.Table = r.Table.With(e)
	r.note(Finding{Problem: Partial, Place: Place{Kind: Dimensions, Dimension: e.Name}, Detail: why + "; it now has no bounds and does not wrap"})
	return r.keepTable()
}

// keepTable gives the new world the dimensions that exist, under the same numbers.
func (r *salvager) keepTable() error {
	var table *item.DimensionTable
	for e := range r.Table.All() {
		if !e.Dropped {
			e.Created = min(max(e.Created, 1), r.start+1) // no later than the new world's first commit
			table = table.With(e)
		}
	}
	if table == nil {
		return nil
	}
	return r.keep(item.DimensionsKey, table)
}
