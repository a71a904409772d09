package store

import (
	"cmp"
	"fmt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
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

// A pokeTarget is what pokes need of the nearby chunk, besides its cells.
type pokeTarget struct {
	key     item.Key
	canPend bool        // pokes may be left pending
	item    *draft.Item // of the cells, once pokes are changing them in place

	// Of the components and the heights, only a summary may be at hand.
	components *components.Set
	owners     *item.Summary
	heights    heightsEdit
}

// poke takes these steps. It finds the chunk, and what the poke does to its components
// and heights. Most pokes need not know the old cell for that, and are only added to
// the chunk's pending pokes. The others change a private copy of the chunk.
func (tx *Tx) poke(p voxel.Pos, cell voxel.Cell, keepComponents bool) error {
	near, target := &tx.near, &tx.near.target
	if !near.pokable || chunk.Of(p) != near.pos || !tx.world.shape.Contains(p) {
		if err := tx.approachToPoke(p); err != nil {
			return tx.fail(err)
		}
		if near.cells.Base == snapshot.Absent && tx.world.generator != nil {
			return tx.generateAndPoke(p, cell, keepComponents)
		}
	}
	i := chunk.IndexOf(p)
	hasComponents := !keepComponents && target.hasComponents(i)
	if hasComponents && target.components == nil || p.Y >= target.heights.floor && !target.heights.loaded {
		if err := tx.loadDependents(p.Y, hasComponents); err != nil {
			return tx.fail(err)
		}
	}
	var column heights.Column
	changesHeights, heightKnown := false, true
	if p.Y >= target.heights.floor {
		old := target.heights.patch.At(p.X, p.Z)
		column, heightKnown = old.AfterPoke(p.Y, cell.ID(), tx.catalog.blocks)
		changesHeights = column != old || !heightKnown || old.Unresolved
		heightKnown = heightKnown && !old.Unresolved
	}
	if err := tx.draft.Reserve(pokeBytes); err != nil {
		return tx.fail(err)
	}

	if !target.canPend || hasComponents || !heightKnown || !tx.draft.AddPoke(target.key, &near.cells, i, cell) {
		if target.canPend {
			if err := tx.loadCells(); err != nil {
				return tx.fail(err)
			}
		}
		old := near.cells.Base.At(i)
		if old == cell {
			return nil
		}
		if target.item == nil {
			tx.copyCells()
		}
		near.cells.Base.Set(i, cell)
		if tx.draft.LogPoke(target.item, near.cells.Base, i, cell); old.ID() == cell.ID() {
			return nil
		}
	}

	if tx.isNew(cell.ID()) {
		tx.noteStored(cell.ID())
	}
	if hasComponents {
		target.components = tx.dropComponents(target.key.Pos(), target.components, components.Owner(i))
	}
	if changesHeights {
		if y := i.Local().Y; !heightKnown {
			slab := heights.Slab{Cells: near.cells.Base, Base: p.Y - y, Blocks: tx.catalog.blocks}
			column = slab.AfterWrite(target.heights.patch.At(p.X, p.Z), p.X, p.Z, y, y)
		}
		target.heights.set(tx, p.X, p.Z, column)
	}
	return nil
}

func (t *pokeTarget) hasComponents(i chunk.Index) bool {
	if t.components != nil {
		return t.components.Has(components.Owner(i))
	}
	return t.owners != nil && t.owners.Has(components.Owner(i))
}

// approachToPoke makes the chunk of p the nearby one, ready for pokes.
func (tx *Tx) approachToPoke(p voxel.Pos) (err error) {
	if !tx.catalog.loaded || !tx.world.shape.Contains(p) {
		if err := cmp.Or(tx.prepareWrite(), tx.checkInside(p)); err != nil {
			return err
		}
	}
	near, target := &tx.near, &tx.near.target
	near.pos, near.pokable = chunk.Of(p), false
	target.key, target.item = item.At(item.Cells, chunk.Of(tx.world.shape.Wrap(p))), nil
	if near.cells, target.canPend, err = tx.draft.CellsToPoke(target.key); err != nil {
		near.cells = draft.Cells{}
		return err
	}
	set, owners, err := tx.draft.Summary(target.key.Sibling(item.Components))
	if err != nil {
		return err
	}
	target.components, target.owners = item.As[*components.Set](set), owners
	if err := target.heights.open(tx, target.key.Sibling(item.Heights)); err != nil {
		return err
	}
	near.pokable = true
	return nil
}

// loadDependents loads the heights, if a poke at y needs them, and the components if asked.
func (tx *Tx) loadDependents(y int, withComponents bool) (err error) {
	target := &tx.near.target
	if withComponents {
		if target.components, err = get[*components.Set](tx, target.key.Sibling(item.Components)); err != nil {
			return err
		}
		target.owners = nil
	}
	if y >= target.heights.floor {
		return target.heights.load(tx)
	}
	return nil
}

// loadCells gives the nearby chunk a base with every poke so far, and ends its pending pokes.
func (tx *Tx) loadCells() error {
	cells, err := tx.draft.Get(tx.near.target.key)
	if err == nil {
		tx.near.cells, tx.near.target.canPend = draft.Cells{Cells: snapshot.CellsOf(cells)}, false
	}
	return err
}

// copyCells makes the nearby chunk's base a copy that pokes may change in place.
func (tx *Tx) copyCells() {
	cells := tx.near.cells.Base
	if cells == snapshot.Absent {
		cells = nil
	}
	tx.near.target.item, tx.near.cells.Base = edit(tx, tx.near.target.key, cells)
}

func (tx *Tx) generateAndPoke(p voxel.Pos, cell voxel.Cell, keepComponents bool) error {
	at := tx.near.target.key.Pos()
	return tx.atomically(func() error {
		if err := tx.generate(at); err != nil {
			return tx.fail(err)
		}
		return tx.poke(p, cell, keepComponents)
	})
}

func (tx *Tx) checkInside(p voxel.Pos) error {
	if !tx.world.shape.Contains(p) {
		return fmt.Errorf("%v is %w (%v)", p, ErrOutOfBounds, tx.world.shape)
	}
	return nil
}
