package store

import (
	"cmp"
	"fmt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/format/heights"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/voxel"
)

// Poke sets the cell at p. If that changes its block id, its components go.
// In a world that outgrows its cache, setting a cell to what it already is may
// count as a write.
func (tx *Tx) Poke(p voxel.Pos, cell voxel.Cell) error { return tx.poke(p, cell, false) }

// Retype is a [Tx.Poke] that keeps the cell's components: a furnace lights up.
func (tx *Tx) Retype(p voxel.Pos, cell voxel.Cell) error { return tx.poke(p, cell, true) }

// pokeBytes is more than one poke can add to a chunk that has already changed.
const pokeBytes = 4 << 10

func (tx *Tx) poke(p voxel.Pos, cell voxel.Cell, keepComponents bool) error {
	near := &tx.near
	if !near.pokable || chunk.Of(p) != near.pos || !tx.world.shape.Contains(p) {
		packed, err := tx.preparePoke(p)
		if err != nil {
			return tx.fail(err)
		}
		if packed != nil {
			return tx.pokePacked(p, cell, keepComponents, packed)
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
		after, known := column.AfterPoke(p.Y, cell.ID(), tx.catalog.blocks)
		if y := i.Local().Y; !known {
			after = heights.Slab{Cells: near.cells, Base: p.Y - y, Blocks: tx.catalog.blocks}.AfterWrite(column, p.X, p.Z, y, y)
		}
		near.heights.set(tx, p.X, p.Z, after)
	}
	return nil
}

// pokePacked pokes a chunk that has not been decoded. It leaves it so, unless it
// needs the cells that are there.
func (tx *Tx) pokePacked(p voxel.Pos, cell voxel.Cell, keepComponents bool, packed item.Packed) error {
	near, i := &tx.near, chunk.IndexOf(p)
	column, known := near.heights.patch.At(p.X, p.Z).AfterPoke(p.Y, cell.ID(), tx.catalog.blocks)
	amended, ok := packed.Amend(i, cell)
	if !ok || !known || !keepComponents && near.components.Has(components.Owner(i)) {
		cells, err := get[*chunk.Chunk](tx, near.key)
		if err != nil {
			return tx.fail(err)
		}
		near.cells, near.pokable = cells, true
		return tx.poke(p, cell, keepComponents)
	}
	if err := tx.draft.Reserve(pokeBytes + int64(amended.MemoryBytes())); err != nil {
		return tx.fail(err)
	}
	it := tx.draft.Amend(near.key, amended)
	tx.draft.Log(it, it.Edits.Poke(i, cell))
	tx.noteStored(cell.ID())
	near.heights.set(tx, p.X, p.Z, column)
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

// preparePoke reads everything that a poke at p may need. If the chunk has not been
// decoded, it returns its payload, and leaves the nearby chunk without cells.
func (tx *Tx) preparePoke(p voxel.Pos) (item.Packed, error) {
	if !tx.catalog.loaded || !tx.world.shape.Contains(p) {
		if err := cmp.Or(tx.prepareWrite(), tx.checkInside(p)); err != nil {
			return nil, err
		}
	}
	at := chunk.Of(tx.world.shape.Wrap(p))
	near, key := &tx.near, item.At(item.Cells, at)
	v, err := tx.draft.Fetch(key)
	if err != nil {
		return nil, err
	}
	near.approach(p, key, item.As[*chunk.Chunk](v))
	packed := item.As[item.Packed](v)
	if packed != nil {
		near.cells = nil
	}
	if near.components, err = get[*components.Set](tx, item.At(item.Components, at)); err != nil {
		return nil, err
	}
	if near.heights, err = tx.heightsAbove(at); err != nil {
		return nil, err
	}
	near.item, near.pokable = nil, packed == nil
	return packed, nil
}

func (tx *Tx) checkInside(p voxel.Pos) error {
	if !tx.world.shape.Contains(p) {
		return fmt.Errorf("%v is %w (%v)", p, ErrOutOfBounds, tx.world.shape)
	}
	return nil
}
