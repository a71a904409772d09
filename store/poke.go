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
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/voxel"
)

// Poke sets the cell at p. If that changes its block id, its components go.
// In a world that outgrows its cache, setting a cell to what it already is may
// count as a write.
//
// Scattered pokes to cached chunks are made in batches. If such a chunk is evicted
// meanwhile and then cannot be read, a later call reports that, and the innermost
// savepoint or else the Update fails.
func (tx *Tx) Poke(p voxel.Pos, cell voxel.Cell) error { return tx.poke(p, cell, false) }

// Retype is a [Tx.Poke] that keeps the cell's components: a furnace lights up.
func (tx *Tx) Retype(p voxel.Pos, cell voxel.Cell) error { return tx.poke(p, cell, true) }

// pokeBytes is more than one poke can add to a chunk that has already changed.
const pokeBytes = 4 << 10

// A pokeTarget is the chunk that a Tx last poked, with all that a poke needs.
type pokeTarget struct {
	chunk   *nearChunk // nil if there is no target
	key     item.Key
	canPend bool        // pokes may be left pending
	item    *draft.Item // of the cells, once pokes are changing them in place

	// Of the components and the heights, only a summary may be at hand.
	components *components.Set
	owners     *item.Summary
	heights    heightsEdit
}

func (tx *Tx) poke(p voxel.Pos, cell voxel.Cell, keepComponents bool) error {
	if near := tx.near.target.chunk; near == nil || chunk.Of(p) != near.pos || !tx.shape.Contains(p) {
		if !keepComponents && tx.queuePoke(p, cell) {
			return nil
		}
		if err := cmp.Or(tx.prepareWrite(), tx.checkInside(p)); err != nil {
			return tx.fail(err)
		}
		if err := tx.openTarget(p); err != nil {
			return tx.fail(err)
		}
		if tx.near.target.chunk.cells.Base == snapshot.Absent && tx.generator != nil {
			return tx.generateAndPoke(p, cell, keepComponents)
		}
		tx.noteReady()
	}
	if err := tx.pokeTarget(p, cell, keepComponents); err != nil {
		return tx.fail(err)
	}
	return nil
}

// pokeTarget pokes the target chunk. It reads all that it needs before it writes, so
// that a poke that fails has changed nothing.
func (tx *Tx) pokeTarget(p voxel.Pos, cell voxel.Cell, keepComponents bool) error {
	target, i := &tx.near.target, chunk.IndexOf(p)
	cells := &target.chunk.cells

	// Compare with the old cell, unless the chunk is cold.
	var old voxel.Cell
	cold, absent, newBlock := cells.Base == nil, cells.Base == snapshot.Absent, true
	if cold && tx.recording() {
		return tx.loadAndPoke(p, cell, keepComponents)
	} else if !cold {
		old = cells.Base.At(i)
		if !cells.Plain() {
			old = cells.At(i, tx.pin)
		}
		if old == cell {
			return nil
		}
		newBlock = old.ID() != cell.ID()
	}
	if tx.queued != tx { // a queued poke was given its room when it was accepted
		if err := tx.draft.Reserve(pokeBytes); err != nil {
			return err
		}
	}

	// Work out what becomes of the components and the surface.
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

	// Set the cell: as a pending poke if possible, or else in a private copy.
	if !target.canPend {
		if target.item == nil {
			tx.copyCells()
		}
		cells.Base.Set(i, cell)
		tx.draft.LogPoke(target.item, cells.Base, i, cell)
	} else if cold && (dropsComponents || !topKnown) || !tx.draft.AddPoke(target.key, cells, i, cell) {
		return tx.loadAndPoke(p, cell, keepComponents)
	}

	if tx.recording() {
		if absent {
			tx.recordChunk(target.key, past.Create)
		}
		tx.draft.History.AddPoke(target.key, i, old, cell)
	}
	if tx.isNew(cell.ID()) {
		tx.noteStored(cell.ID())
	}
	if dropsComponents {
		target.components = tx.dropComponents(target.key.Pos(), target.components, components.Owner(i))
	}
	if !topKnown {
		after = heights.Below(p, tx.catalog.blocks, func(i chunk.Index) voxel.Cell { return cells.At(i, tx.pin) })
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

// openTarget makes the chunk of p, which is in the world, the target.
func (tx *Tx) openTarget(p voxel.Pos) (err error) {
	target, near := &tx.near.target, tx.near.slot(chunk.Of(p))
	target.chunk, target.item, near.pos = nil, nil, chunk.Of(p)
	target.key = tx.dimension.At(item.Cells, chunk.Of(tx.shape.Wrap(p)))
	tx.surfaces.Forget(target.key)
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
	target.chunk = near
	return nil
}

// loadDependents replaces the target's summaries by the values.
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

// loadAndPoke gives the target a base with every poke so far, which ends its pending pokes,
// and then pokes it.
func (tx *Tx) loadAndPoke(p voxel.Pos, cell voxel.Cell, keepComponents bool) error {
	target := &tx.near.target
	cells, err := tx.draft.Get(target.key)
	if err != nil {
		return err
	}
	target.chunk.cells, target.canPend = draft.Cells{Cells: snapshot.CellsOf(cells)}, false
	return tx.pokeTarget(p, cell, keepComponents)
}

// copyCells makes the target's base a copy that pokes may change in place.
func (tx *Tx) copyCells() {
	target := &tx.near.target
	cells := target.chunk.cells.Base
	if cells == snapshot.Absent {
		cells = nil
	}
	target.item, target.chunk.cells.Base = edit(tx, target.key, cells)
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
	if !tx.shape.Contains(p) {
		return fmt.Errorf("%v is %w (%v)", p, ErrOutOfBounds, tx.shape)
	}
	return nil
}
