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

func (tx *Tx) poke(p voxel.Pos, cell voxel.Cell, keepComponents bool) error {
	if near := &tx.near; !near.pokable || chunk.Of(p) != near.pos || !tx.world.shape.Contains(p) {
		if !keepComponents && tx.queuePoke(p, cell) {
			return nil
		}
		if err := cmp.Or(tx.prepareWrite(), tx.checkInside(p)); err != nil {
			return tx.fail(err)
		}
		if err := tx.approachToPoke(p); err != nil {
			return tx.fail(err)
		}
		if near.cells.Base == snapshot.Absent && tx.world.generator != nil {
			return tx.generateAndPoke(p, cell, keepComponents)
		}
		tx.noteReady()
	}
	if err := tx.pokeNearby(p, cell, keepComponents); err != nil {
		return tx.fail(err)
	}
	return nil
}

// pokeNearby pokes the nearby chunk. It compares the cell, unless the chunk is cold.
// It then works out what the poke does to components and heights, and reads all that
// this takes, so that nothing can fail once it starts to write.
func (tx *Tx) pokeNearby(p voxel.Pos, cell voxel.Cell, keepComponents bool) error {
	near, target, i := &tx.near, &tx.near.target, chunk.IndexOf(p)
	cold, newBlock := near.cells.Base == nil, true
	if !cold {
		old := near.cells.Base.At(i)
		if !near.cells.InBase(i) {
			old = near.cells.At(i, tx.pin)
		}
		if old == cell {
			return nil
		}
		newBlock = old.ID() != cell.ID()
	}
	if err := tx.draft.Reserve(pokeBytes); err != nil {
		return err
	}

	dropsComponents := newBlock && !keepComponents && target.hasComponents(i)
	reachesHeights := newBlock && p.Y >= target.heights.floor
	if dropsComponents && target.components == nil || reachesHeights && !target.heights.loaded {
		if err := tx.loadDependents(dropsComponents, reachesHeights); err != nil {
			return err
		}
	}
	var before, after heights.Column
	topKnown := true
	if reachesHeights {
		before = target.heights.patch.At(p.X, p.Z)
		after, topKnown = before.AfterPoke(p.Y, cell.ID(), tx.catalog.blocks)
	}

	if target.canPend {
		needsCells := !topKnown || cold && dropsComponents
		if needsCells || !tx.draft.AddPoke(target.key, &near.cells, i, cell) {
			if err := tx.loadCells(); err != nil {
				return err
			}
			return tx.pokeNearby(p, cell, keepComponents)
		}
	} else {
		if target.item == nil {
			tx.copyCells()
		}
		near.cells.Base.Set(i, cell)
		tx.draft.LogPoke(target.item, near.cells.Base, i, cell)
	}

	if tx.isNew(cell.ID()) {
		tx.noteStored(cell.ID())
	}
	if dropsComponents {
		target.components = tx.dropComponents(target.key.Pos(), target.components, components.Owner(i))
	}
	if y := i.Local().Y; !topKnown {
		after = heights.Slab{Cells: near.cells.Base, Base: p.Y - y, Blocks: tx.catalog.blocks}.AfterWrite(before, p.X, p.Z, y, y)
	}
	if after != before || after.Unresolved {
		target.heights.set(tx, p.X, p.Z, after)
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

// loadDependents replaces the summaries of the nearby chunk by the values.
func (tx *Tx) loadDependents(withComponents, withHeights bool) (err error) {
	target := &tx.near.target
	if withComponents {
		if target.components, err = get[*components.Set](tx, target.key.Sibling(item.Components)); err != nil {
			return err
		}
		target.owners = nil
	}
	if withHeights {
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
