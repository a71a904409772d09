package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// ErrUnknownBlock means that a step names a block that the world does not have.
var ErrUnknownBlock = errors.New("the world has no block called")

func (p *pass) blockNamed(name string) (schema.BlockType, error) {
	id, known := p.blocks.Lookup(name)
	if !known {
		return schema.BlockType{}, fmt.Errorf("%w %q", ErrUnknownBlock, name)
	}
	t, _ := p.blocks.Type(id)
	t.Name = cmp.Or(t.Name, name) // air needs no type
	return t, nil
}

// RenameBlock gives a block a new name. The old one still resolves to its id.
func RenameBlock(from, to string) Step {
	return Step{name: fmt.Sprintf("rename %q to %q", from, to), plan: func(p *pass, _ string) error {
		t, err := p.blockNamed(from)
		if err != nil {
			return err
		}
		if id, taken := p.blocks.Lookup(to); taken && id != t.ID {
			return fmt.Errorf("it %w: id %d has that name; merge the two instead", store.ErrBlockConflict, id)
		}
		t.Name = to
		return p.blocks.Set(t)
	}}
}

// SetSurface changes whether heightmaps count a block.
func SetSurface(name string, surface bool) Step {
	return Step{name: fmt.Sprintf("surface of %q", name), plan: func(p *pass, _ string) error {
		t, err := p.blockNamed(name)
		if err != nil {
			return err
		}
		if t.ID == voxel.Air && surface {
			return fmt.Errorf("it %w: air is never surface", store.ErrBlockConflict)
		}
		t.NotSurface = !surface
		return p.blocks.Set(t)
	}}
}

// MergeBlock turns every block of one name into another, as [RemapIDs] does.
func MergeBlock(from, into string) Step {
	return Step{name: fmt.Sprintf("merge %q into %q", from, into), plan: func(p *pass, _ string) error {
		old, errFrom := p.blockNamed(from)
		target, errInto := p.blockNamed(into)
		if err := cmp.Or(errFrom, errInto); err != nil {
			return err
		}
		return p.remap(map[voxel.BlockID]voxel.BlockID{old.ID: target.ID})
	}}
}

// RemapIDs replaces block ids, all at once, so two can be swapped. Light, meta
// and components stay. A block's type moves with it, unless the new id keeps a
// type of its own; either way its names resolve to the new id. An id that is
// left unused is never given to a new name. Air cannot be remapped.
func RemapIDs(ids map[voxel.BlockID]voxel.BlockID) Step {
	ids = maps.Clone(ids)
	return Step{name: "remap ids", plan: func(p *pass, _ string) error { return p.remap(ids) }}
}

func (p *pass) remap(ids map[voxel.BlockID]voxel.BlockID) (err error) {
	if ids[voxel.Air] != voxel.Air {
		return errors.New("air cannot be remapped, as absent chunks would stay air")
	}
	to := func(id voxel.BlockID) voxel.BlockID {
		if target, moved := ids[id]; moved {
			return target
		}
		return id
	}
	if p.blocks, err = remapTable(p.blocks, to); err != nil {
		return err
	}
	p.retired = slices.AppendSeq(p.retired, maps.Keys(ids))
	cells := make([]voxel.Cell, chunk.Volume)
	p.chunkEdits = append(p.chunkEdits, func(c *parcel) error {
		if c.cells.Contains(func(cell voxel.Cell) bool { return to(cell.ID()) != cell.ID() }) {
			cells = cells[:0]
			for cell, n := range c.cells.Runs() {
				for cell = cell.WithID(to(cell.ID())); n > 0; n-- {
					cells = append(cells, cell)
				}
			}
			c.cells.Write(0, cells)
		}
		return nil
	})
	return nil
}

func remapTable(old *schema.BlockTable, to func(voxel.BlockID) voxel.BlockID) (*schema.BlockTable, error) {
	types := map[voxel.BlockID]schema.BlockType{}
	for t := range old.All() {
		target := to(t.ID)
		switch _, taken := types[target]; {
		case target == t.ID:
			types[target] = t
		case target == voxel.Air && !taken:
			types[target] = schema.BlockType{Name: "air"}
		case !taken:
			t.ID = target
			types[target] = t
		}
	}
	// A name stays with the first id to have it, so each is given out before the types are.
	table := new(schema.BlockTable)
	for name, id := range old.Names() {
		if err := table.Set(schema.BlockType{ID: to(id), Name: name}); err != nil {
			return nil, err
		}
	}
	for _, id := range slices.Sorted(maps.Keys(types)) {
		if err := table.Set(types[id]); err != nil {
			return nil, err
		}
	}
	return table, nil
}
