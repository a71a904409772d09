package store

import (
	"errors"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/voxel"
)

// Every write of more than one cell comes through changeCells or replaceCells,
// which keep components, heights and the stored ids in step. They may fail half
// way, so their callers run in Tx.write.

// changeCells lets change write within a local box of a chunk, and log what it wrote.
func (tx *Tx) changeCells(p chunk.Pos, local voxel.Box, change func(*draft.Item, *chunk.Chunk) error) error {
	key := item.At(item.Cells, p)
	old, err := get[*chunk.Chunk](tx, key)
	if err != nil {
		return err
	}
	it, cells := edit(tx, key, old)
	return tx.followCells(p, local, cells, func() (*chunk.Chunk, error) { return cells, nil }, func() error { return change(it, cells) })
}

// replaceCells makes cells the chunk at p. It reads the old ones only if they
// have components, so it can replace a damaged chunk.
func (tx *Tx) replaceCells(p chunk.Pos, cells *chunk.Chunk) error {
	key := item.At(item.Cells, p)
	if _, err := tx.exists(key); err != nil {
		return err // the index could not record the new chunk
	}
	old := func() (*chunk.Chunk, error) {
		old, err := get[*chunk.Chunk](tx, key)
		if errors.Is(err, ErrCorrupt) {
			return nil, nil
		}
		return old, err
	}
	return tx.followCells(p, chunk.Bounds(), cells, old, func() error {
		tx.draft.Put(key, cells)
		return nil
	})
}

// followCells calls write, after which the chunk at p is cells, and brings what
// depends on a local box of it up to date. If before returns nil, the old block
// ids are unknown and count as changed.
func (tx *Tx) followCells(p chunk.Pos, local voxel.Box, cells *chunk.Chunk, before func() (*chunk.Chunk, error), write func() error) error {
	set, err := get[*components.Set](tx, item.At(item.Components, p))
	if err != nil {
		return err
	}
	owners := ownersIn(set, local)
	var old *chunk.Chunk
	if len(owners) > 0 {
		if old, err = before(); err != nil {
			return err
		} else if old != nil {
			old = old.Clone()
		}
	}
	if err := write(); err != nil {
		return err
	}
	for _, i := range owners {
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
	for c := range set.All() {
		i := chunk.Index(c.Owner)
		if c.Owner != components.WholeChunk && i.Local().In(local) && (len(owners) == 0 || owners[len(owners)-1] != i) {
			owners = append(owners, i)
		}
	}
	return owners
}
