package store

import (
	"errors"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/voxel"
)

// Every write of more than one cell comes through changeCells or replaceCells. They
// write nothing if no cell would change, and otherwise keep components, heights and
// the stored ids in step. They may fail half way, so their callers run in Tx.write.

// A cellChange writes within a box of a chunk, and reports whether it changed any cell.
// It also returns the edits that say how, or nil if the chunk should be journalled whole.
type cellChange func(cells *chunk.Chunk) (changed bool, edits journal.Edits)

// changeCells applies a change to a local box of the chunk at p.
func (tx *Tx) changeCells(p chunk.Pos, local voxel.Box, change cellChange) error {
	key := tx.dimension.At(item.Cells, p)
	stored, err := tx.items.Get(key)
	if err != nil {
		return err
	}
	old := snapshot.CellsOf(stored).Base
	cells := old.Clone()
	changed, edits := change(cells)
	if !changed {
		return nil
	}
	if err := tx.recordCells(key, local, item.As[*chunk.Chunk](stored), cells); err != nil {
		return err
	}
	tx.draft.Change(key, stored != nil, cells, edits)
	return tx.followCells(p, local, old, cells)
}

// replaceCells makes cells the chunk at p, which may be damaged.
func (tx *Tx) replaceCells(p chunk.Pos, cells *chunk.Chunk) error {
	key := tx.dimension.At(item.Cells, p)
	old, err := get[*chunk.Chunk](tx, key)
	switch {
	case errors.Is(err, ErrCorrupt):
		_, err = tx.exists(key) // a damaged index could not record the new chunk
		tx.recordChunk(key, past.Overwrite)
	case err != nil || old != nil && old.Equal(cells):
		return err
	default:
		err = tx.recordCells(key, chunk.Bounds(), old, cells)
	}
	if err != nil {
		return err
	}
	tx.draft.Put(key, cells)
	return tx.followCells(p, chunk.Bounds(), old, cells)
}

// followCells updates what depends on a local box of the chunk at p, now that it is
// cells. If old is nil, the old block ids are unknown and count as changed.
func (tx *Tx) followCells(p chunk.Pos, local voxel.Box, old, cells *chunk.Chunk) error {
	set, err := get[*components.Set](tx, tx.dimension.At(item.Components, p))
	if err != nil {
		return err
	}
	for _, i := range ownersIn(set, local) {
		if old == nil || old.At(i).ID() != cells.At(i).ID() {
			set = tx.dropComponents(p, set, components.Owner(i))
		}
	}
	tx.noteStoredIn(cells)
	if err := tx.followHeights(p, local, cells); err != nil {
		return err
	}
	return tx.draft.Reserve(0)
}

// ownersIn returns the cells in a local box that have components.
func ownersIn(set *components.Set, local voxel.Box) (owners []chunk.Index) {
	if local.Volume() < set.Len() {
		for p := range local.All() {
			if i := chunk.IndexOf(p); set.Has(components.Owner(i)) {
				owners = append(owners, i)
			}
		}
		return owners
	}
	for c := range set.All() {
		i := chunk.Index(c.Owner)
		if c.Owner != components.WholeChunk && i.Local().In(local) && (len(owners) == 0 || owners[len(owners)-1] != i) {
			owners = append(owners, i)
		}
	}
	return owners
}
