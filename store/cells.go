package store

import (
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/voxel"
)

// nearby is the chunk that a Tx last used. Reaching it again takes no lookup.
// Every write but a poke resets it.
type nearby struct {
	pos   chunk.Pos    // as the caller gave it
	cells *chunk.Chunk // nil if there is no such chunk yet; noCells if it is absent

	// The rest is set once a poke needs it.
	pokable    bool
	key        item.Key
	item       *draft.Item // of cells, once they have changed
	components *components.Set
	heights    heightsEdit
}

// noCells stands in for an absent chunk. It is never written.
var noCells = new(chunk.Chunk)

// Peek returns the cell at p: [voxel.Empty] in an absent chunk and outside the world.
func (tx *Tx) Peek(p voxel.Pos) (voxel.Cell, error) {
	at, near := chunk.Of(p), &tx.near
	if at == near.pos && near.cells != nil && tx.pin.Live() {
		return near.cells.At(chunk.IndexOf(p)), nil
	}
	// The fewer instructions a cached peek takes, the more of them a core has
	// waiting for memory at once. So a View goes straight to the cache.
	if shape := &tx.world.shape; tx.draft == nil && tx.snap != nil && shape.Contains(p) && tx.pin.Live() {
		v, _ := tx.snap.Cache.Peek(item.At(item.Cells, chunk.Of(shape.Wrap(p))), tx.pin)
		if cells, ok := v.(*chunk.Chunk); ok {
			tx.snap.Hits++
			near.pos, near.cells = at, cells
			return cells.At(chunk.IndexOf(p)), nil
		}
	}
	return tx.peekFar(p)
}

func (tx *Tx) peekFar(p voxel.Pos) (voxel.Cell, error) {
	if err := tx.readable(); err != nil || !tx.world.shape.Contains(p) {
		return voxel.Empty, tx.fail(err)
	}
	key := item.At(item.Cells, chunk.Of(tx.world.shape.Wrap(p)))
	cells, err := get[*chunk.Chunk](tx, key)
	if err != nil {
		return voxel.Empty, tx.fail(err)
	}
	tx.near.approach(p, key, cells)
	return tx.near.cells.At(chunk.IndexOf(p)), nil
}

// approach makes the chunk of p, which may be nil, the nearby one.
func (n *nearby) approach(p voxel.Pos, key item.Key, cells *chunk.Chunk) {
	if cells == nil {
		cells = noCells
	}
	n.pos, n.cells, n.key, n.pokable = chunk.Of(p), cells, key, false
}
