package store

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/voxel"
)

// SetComponent stores v under a name on the cell at p, until the cell's block id
// changes. So poke the block first. If the chunk is absent, it becomes stored.
//
// Package components says which values can be stored. A [components.Raw] is
// stored byte for byte.
func (tx *Tx) SetComponent(p voxel.Pos, name string, v any) error {
	return tx.setComponent(tx.cellOwner(p), name, v)
}

// Component zeroes *dst and decodes into it a component of the cell at p, if
// there is one. A *[components.Raw] gets the stored bytes.
func (tx *Tx) Component(p voxel.Pos, name string, dst any) (found bool, err error) {
	return tx.component(tx.cellOwner(p), name, dst)
}

// DeleteComponent removes a component of the cell at p, if it is there.
func (tx *Tx) DeleteComponent(p voxel.Pos, name string) error {
	return tx.deleteComponent(tx.cellOwner(p), name)
}

// SetChunkComponent is [Tx.SetComponent] for a value that belongs to a whole
// chunk, such as its biomes. It stays until it or the chunk is deleted.
func (tx *Tx) SetChunkComponent(p chunk.Pos, name string, v any) error {
	return tx.setComponent(tx.chunkOwner(p), name, v)
}

// ChunkComponent is [Tx.Component] for a component of a whole chunk.
func (tx *Tx) ChunkComponent(p chunk.Pos, name string, dst any) (found bool, err error) {
	return tx.component(tx.chunkOwner(p), name, dst)
}

// DeleteChunkComponent removes a component of a whole chunk, if it is there.
func (tx *Tx) DeleteChunkComponent(p chunk.Pos, name string) error {
	return tx.deleteComponent(tx.chunkOwner(p), name)
}

// A Component is a component of a cell.
type Component struct {
	Pos   voxel.Pos
	Name  string
	Value components.Raw
}

// Components lists the components of the cells in b.
func (tx *Tx) Components(b voxel.Box) iter.Seq2[Component, error] {
	return list(tx, func(emit func(Component) bool) error {
		return tx.walkComponents(b, func(c components.Entry, piece space.Piece) bool {
			local := chunk.Index(c.Owner).Local()
			return c.Owner == components.WholeChunk || !local.In(piece.Local) ||
				emit(Component{piece.Origin.Add(local), c.Name, bytes.Clone(c.Value)})
		})
	})
}

// A ChunkComponent is a component of a whole chunk.
type ChunkComponent struct {
	Pos   chunk.Pos
	Name  string
	Value components.Raw
}

// ChunkComponents lists the components of the chunks that b touches.
func (tx *Tx) ChunkComponents(b voxel.Box) iter.Seq2[ChunkComponent, error] {
	return list(tx, func(emit func(ChunkComponent) bool) error {
		return tx.walkComponents(b, func(c components.Entry, piece space.Piece) bool {
			return c.Owner != components.WholeChunk || piece.Again ||
				emit(ChunkComponent{chunk.Of(piece.Origin), c.Name, bytes.Clone(c.Value)})
		})
	})
}

func (tx *Tx) walkComponents(b voxel.Box, visit func(c components.Entry, piece space.Piece) bool) error {
	return tx.walk(b, item.Components, func(k item.Key, piece space.Piece) (bool, error) {
		set, err := get[*components.Set](tx, k)
		for c := range set.All() {
			if !visit(c, piece) {
				return false, nil
			}
		}
		return true, err
	})
}

// An owner is a cell or a chunk, as its components know it.
type owner struct {
	chunk   chunk.Pos // wrapped
	id      components.Owner
	outside error // not nil if it is not in the world
}

func (tx *Tx) cellOwner(p voxel.Pos) owner {
	return owner{chunk.Of(tx.shape.Wrap(p)), components.Owner(chunk.IndexOf(p)), tx.checkInside(p)}
}

func (tx *Tx) chunkOwner(p chunk.Pos) owner {
	at, err := tx.chunkToWrite(p)
	return owner{at, components.WholeChunk, err}
}

func (tx *Tx) keyOf(o owner) item.Key { return tx.dimension.At(item.Components, o.chunk) }

func (o owner) wrap(name string, err error) error {
	const shown = 64
	switch {
	case err == nil:
		return nil
	case o.id == components.WholeChunk:
		return fmt.Errorf("component %.*q of chunk %v: %w", shown, name, o.chunk, err)
	}
	return fmt.Errorf("component %.*q at %v: %w", shown, name, o.chunk.Origin().Add(chunk.Index(o.id).Local()), err)
}

func (tx *Tx) component(o owner, name string, dst any) (bool, error) {
	if err := cmp.Or(arg.Reset(dst), arg.CheckName(name)); err != nil {
		return false, tx.fail(o.wrap(name, err))
	}
	if err := cmp.Or(tx.readable(), tx.past.CheckComponent(name)); err != nil || o.outside != nil {
		return false, tx.fail(err)
	}
	set, err := get[*components.Set](tx, tx.keyOf(o))
	value, found := set.Get(o.id, name)
	if found {
		err = o.wrap(name, value.Decode(dst))
	}
	return found, tx.fail(err)
}

func (tx *Tx) setComponent(o owner, name string, v any) error {
	if err := cmp.Or(tx.prepareWrite(), o.outside, o.wrap(name, arg.CheckName(name))); err != nil {
		return tx.fail(err)
	}
	value, err := components.Marshal(v)
	if err != nil {
		return tx.fail(o.wrap(name, err))
	}
	return tx.changeComponents(o, func() error { return tx.putComponent(o, name, value) })
}

// changeComponents generates o's chunk if need be, and calls change, which must
// change nothing if it fails.
func (tx *Tx) changeComponents(o owner, change func() error) error {
	if needed, err := tx.needsGenerating(o.chunk); !needed && err == nil {
		// Tx.write would copy the chunk's components for each one that changes.
		tx.near = nearby{}
		return tx.fail(change())
	}
	return tx.write(func() error {
		if err := tx.generate(o.chunk); err != nil {
			return err
		}
		return change()
	})
}

// putComponent takes value over. If it fails, it has changed no content.
func (tx *Tx) putComponent(o owner, name string, value components.Raw) error {
	cells := tx.dimension.At(item.Cells, o.chunk)
	stored, err := tx.exists(cells)
	// The value is held once in the set and once in its edits.
	if err := cmp.Or(err, tx.draft.Reserve(2*int64(len(value)+draft.ItemBytes))); err != nil {
		return err
	}
	set, err := get[*components.Set](tx, tx.keyOf(o))
	old, found := set.Get(o.id, name)
	if err != nil || found && bytes.Equal(old, value) {
		return err
	}
	cell, err := tx.prepareToRecord(o, name, len(old)+3*len(value))
	if err != nil {
		return err
	}
	c := components.Entry{Owner: o.id, Name: name, Value: value}
	it, set := edit(tx, tx.keyOf(o), set)
	if err := set.Put(c); err != nil {
		return o.wrap(name, err)
	}
	tx.draft.Log(it, it.Edits.PutComponent(c))
	if !stored {
		tx.draft.Put(cells, new(chunk.Chunk)) // only stored chunks have components
		tx.recordChunk(cells, past.Create)
	}
	tx.recordComponent(past.SetComponent, cells, cell, old, c)
	return nil
}

func (tx *Tx) deleteComponent(o owner, name string) error {
	if err := cmp.Or(tx.prepareWrite(), o.outside, o.wrap(name, arg.CheckName(name))); err != nil {
		return tx.fail(err)
	}
	return tx.changeComponents(o, func() error { return tx.removeComponent(o, name) })
}

// removeComponent changes nothing if it fails.
func (tx *Tx) removeComponent(o owner, name string) error {
	set, err := get[*components.Set](tx, tx.keyOf(o))
	old, found := set.Get(o.id, name)
	if !found {
		return err
	}
	cell, err := tx.prepareToRecord(o, name, len(old))
	if err := cmp.Or(err, tx.draft.Reserve(int64(len(name)+draft.ItemBytes))); err != nil {
		return err
	}
	tx.recordComponent(past.SetComponent, tx.dimension.At(item.Cells, o.chunk), cell, old, components.Entry{Owner: o.id, Name: name})
	it, set := edit(tx, tx.keyOf(o), set)
	set.Delete(o.id, name)
	tx.draft.Log(it, it.Edits.DeleteComponent(o.id, name))
	return nil
}

// dropComponents removes all of a cell's components from a chunk's set, and returns the set
// as it is then. History takes that as part of the cell's change, which must come just before.
func (tx *Tx) dropComponents(p chunk.Pos, set *components.Set, id components.Owner) *components.Set {
	it, set := edit(tx, tx.dimension.At(item.Components, p), set)
	for _, c := range slices.Collect(set.Of(id)) {
		tx.recordComponent(past.DropComponent, tx.dimension.At(item.Cells, p), voxel.Empty, c.Value, components.Entry{Owner: id, Name: c.Name})
		set.Delete(id, c.Name)
		tx.draft.Log(it, it.Edits.DeleteComponent(id, c.Name))
	}
	return set
}
