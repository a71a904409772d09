package lattice

import (
	"fmt"
	"iter"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Tx is a [store.Tx] in the lattice's terms. It has no state of its own, so
// the two may be used in turn, and savepoints and rollbacks cover both. A call
// that fails changes nothing.
type Tx struct{ store *store.Tx }

// In returns the lattice's view of a transaction.
func In(tx *store.Tx) Tx { return Tx{tx} }

// Block returns the block at g. An id above 255 is [ErrWideID].
func (tx Tx) Block(g Global) (Block, error) {
	cell, err := tx.store.Peek(voxel.Pos(g))
	if err != nil {
		return Block{}, err
	}
	b, fits := blockOf(cell)
	if !fits {
		return Block{}, wideID(cell, g.String())
	}
	return b, nil
}

// HasBlock reports whether the cell at g is not air, however wide its id.
func (tx Tx) HasBlock(g Global) (bool, error) {
	cell, err := tx.store.Peek(voxel.Pos(g))
	return isBlock(cell), err
}

// SetBlock sets the block at g and spawns its chunk, even if b is air.
func (tx Tx) SetBlock(g Global, b Block) error {
	if err := b.Rotation.Validate(); err != nil {
		return err
	}
	p, o := voxel.Pos(g), g.Origin()
	if !tx.store.Shape().Contains(p) {
		return tx.outside("block", p)
	}
	poke := func() error {
		old, err := tx.store.Peek(p)
		if err != nil {
			return err
		}
		return tx.store.Poke(p, b.applyTo(old))
	}
	marks, err := tx.marks(o.parent())
	if err != nil {
		return err
	}
	if marks&o.octant() != 0 {
		return poke()
	}
	return tx.store.Savepoint(func() error {
		// Mark first, because that write runs the generator, and the block keeps the generated light.
		if err := tx.mark(o, true); err != nil {
			return err
		}
		return poke()
	})
}

// HasChunk reports whether the chunk that holds g is spawned.
func (tx Tx) HasChunk(g Global) (bool, error) { return tx.isSpawned(g.Origin()) }

// Origins lists the origins of the spawned chunks, each once. It reads every
// stored chunk, one at a time. An error ends the list.
func (tx Tx) Origins() iter.Seq2[Origin, error] {
	return func(yield func(Origin, error) bool) {
		for p, err := range tx.store.Chunks(tx.store.Shape().Bounds()) {
			var spawned octants
			if err == nil {
				spawned, err = tx.spawned(p, allOctants)
			}
			if err != nil {
				yield(Origin{}, err)
				return
			}
			for o := range spawned.in(p) {
				if !yield(o, nil) {
					return
				}
			}
		}
	}
}

func (tx Tx) wrap(o Origin) Origin { return Origin(tx.store.Shape().Wrap(voxel.Pos(o))) }

// deleteChunks deletes every stored chunk.
func (tx Tx) deleteChunks() error {
	var stored []chunk.Pos
	for p, err := range tx.store.Chunks(tx.store.Shape().Bounds()) {
		if err != nil {
			return err
		}
		stored = append(stored, p)
	}
	for _, p := range stored {
		if err := tx.store.DeleteChunk(p); err != nil {
			return err
		}
	}
	return nil
}

func (tx Tx) outside(what string, p voxel.Pos) error {
	return fmt.Errorf("lattice: the %s at %v is %w (%v)", what, p, store.ErrOutOfBounds, tx.store.Shape())
}
