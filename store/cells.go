package store

import (
	"cmp"
	"fmt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/draft"
	"github.com/voxeldb/voxeldb/internal/heights"
	"github.com/voxeldb/voxeldb/internal/item"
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
	if err := tx.approach(p); err != nil {
		return voxel.Empty, tx.fail(err)
	}
	return tx.near.cells.At(chunk.IndexOf(p)), nil
}

// approach makes the chunk of p, which is in the world, the nearby one.
func (tx *Tx) approach(p voxel.Pos) error {
	key := item.At(item.Cells, chunk.Of(tx.world.shape.Wrap(p)))
	cells, err := get[*chunk.Chunk](tx, key)
	if err != nil {
		return err
	}
	if cells == nil {
		cells = noCells
	}
	tx.near.pos, tx.near.cells, tx.near.key, tx.near.pokable = chunk.Of(p), cells, key, false
	return nil
}

// Poke sets the cell at p. If that changes its block id, its components go.
func (tx *Tx) Poke(p voxel.Pos, cell voxel.Cell) error { return tx.poke(p, cell, false) }

// Retype is a [Tx.Poke] that keeps the cell's components: a furnace lights up.
func (tx *Tx) Retype(p voxel.Pos, cell voxel.Cell) error { return tx.poke(p, cell, true) }

// pokeBytes is more than one poke can add to a chunk that has already changed.
const pokeBytes = 4 << 10

func (tx *Tx) poke(p voxel.Pos, cell voxel.Cell, keepComponents bool) error {
	near := &tx.near
	if !near.pokable || chunk.Of(p) != near.pos || !tx.world.shape.Contains(p) {
		if err := tx.preparePoke(p); err != nil {
			return tx.fail(err)
		}
		if near.cells == noCells && tx.world.generator != nil {
			return tx.generateAndPoke(p, cell, keepComponents)
		}
	}
	i := chunk.IndexOf(p)
	// Read together, the two wait for memory together.
	column, old := near.heights.patch.At(p.X, p.Z), near.cells.At(i)
	if old == cell {
		return nil
	}
	if err := tx.draft.Reserve(pokeBytes); err != nil {
		return tx.fail(err)
	}
	// Nothing below can fail.
	if near.item == nil {
		if near.cells == noCells {
			near.cells = nil
		}
		near.item, near.cells = edit(tx, near.key, near.cells)
	}
	near.cells.Set(i, cell)
	tx.draft.Log(near.item, near.item.Edits.Poke(i, cell))
	if old.ID() == cell.ID() {
		return nil
	}
	tx.noteStored(cell.ID())
	if !keepComponents && near.components.Has(components.Owner(i)) {
		near.components = tx.dropComponents(near.key.Pos(), near.components, components.Owner(i))
	}
	if column.Unresolved || !column.Above(p.Y) {
		y := i.Local().Y
		slab := heights.Slab{Cells: near.cells, Base: p.Y - y, Blocks: tx.catalog.blocks}
		near.heights.set(tx, p.X, p.Z, slab.AfterWrite(column, p.X, p.Z, y, y))
	}
	return nil
}

func (tx *Tx) generateAndPoke(p voxel.Pos, cell voxel.Cell, keepComponents bool) error {
	at := tx.near.key.Pos()
	return tx.atomically(func() error {
		if err := tx.generate(at); err != nil {
			return tx.fail(err)
		}
		return tx.poke(p, cell, keepComponents)
	})
}

// preparePoke reads everything that a poke at p may need.
func (tx *Tx) preparePoke(p voxel.Pos) (err error) {
	if !tx.catalog.loaded || !tx.world.shape.Contains(p) {
		if err := cmp.Or(tx.prepareWrite(), tx.checkInside(p)); err != nil {
			return err
		}
	}
	if err := tx.approach(p); err != nil {
		return err
	}
	near, at := &tx.near, tx.near.key.Pos()
	if near.components, err = get[*components.Set](tx, item.At(item.Components, at)); err != nil {
		return err
	}
	if near.heights, err = tx.heightsAbove(at); err != nil {
		return err
	}
	near.item, near.pokable = nil, true
	return nil
}

func (tx *Tx) checkInside(p voxel.Pos) error {
	if !tx.world.shape.Contains(p) {
		return fmt.Errorf("%v is %w (%v)", p, ErrOutOfBounds, tx.world.shape)
	}
	return nil
}
