package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/blockname"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// ErrUnknownBlock means that a step names a block that the world does not have.
var ErrUnknownBlock = errors.New("the world has no block called")

// blocksNamed returns the type that a name resolves to, followed by any other types with that name.
func (p *pass) blocksNamed(name string) ([]schema.BlockType, error) {
	id, known := p.blocks.Lookup(name)
	if !known {
		return nil, fmt.Errorf("%w %q", ErrUnknownBlock, name)
	}
	first, _ := p.blocks.Type(id)
	first.Name = cmp.Or(first.Name, name) // Air may have no entry in the table.
	types := []schema.BlockType{first}
	for t := range p.blocks.All() {
		if t.Name == name && t.ID != id {
			types = append(types, t)
		}
	}
	return types, nil
}

// editBlocks changes every type of a name.
func (p *pass) editBlocks(name string, edit func(*schema.BlockType) error) error {
	types, err := p.blocksNamed(name)
	for _, t := range types {
		if err = edit(&t); err == nil {
			err = p.blocks.Set(t)
		}
		if err != nil {
			break
		}
	}
	return err
}

// RenameBlock gives a block a new name. The old one still resolves to its id.
func RenameBlock(from, to string) Step {
	return Step{name: fmt.Sprintf("rename %q to %q", from, to), plan: func(p *pass, _ string) error {
		own, _ := p.blocks.Lookup(from)
		return p.editBlocks(from, func(t *schema.BlockType) error {
			if id, taken := p.blocks.Lookup(to); taken && id != own {
				return fmt.Errorf("it %w: id %d has that name; merge the two instead", store.ErrBlockConflict, id)
			}
			t.Name = to
			return nil
		})
	}}
}

// SetSurface changes whether heightmaps count the block with exactly this name.
func SetSurface(name string, surface bool) Step {
	return Step{name: fmt.Sprintf("surface of %q", name), plan: func(p *pass, _ string) error {
		return p.editBlocks(name, func(t *schema.BlockType) error { return setSurface(t, surface) })
	}}
}

// SetSurfaceOfStates is [SetSurface] for every state of a block: "minecraft:light" covers
// that name, "minecraft:light[level=7]" and the like.
func SetSurfaceOfStates(block string, surface bool) Step {
	return Step{name: fmt.Sprintf("surface of %q", block), plan: func(p *pass, _ string) error {
		named := map[voxel.BlockID]bool{} // by a name that it has or had
		for name, id := range p.blocks.Names() {
			named[id] = named[id] || blockname.Stateless(name) == block
		}
		err := fmt.Errorf("%w %q", ErrUnknownBlock, block)
		for t := range p.blocks.All() {
			if named[t.ID] || blockname.Stateless(t.Name) == block {
				if err = setSurface(&t, surface); err == nil {
					err = p.blocks.Set(t)
				}
				if err != nil {
					break
				}
			}
		}
		return err
	}}
}

func setSurface(t *schema.BlockType, surface bool) error {
	if t.ID == voxel.Air && surface {
		return fmt.Errorf("it %w: air is never surface", store.ErrBlockConflict)
	}
	t.NotSurface = !surface
	return nil
}

// MergeBlock turns every block of one name into another, as [RemapIDs] does.
func MergeBlock(from, into string) Step {
	return Step{name: fmt.Sprintf("merge %q into %q", from, into), plan: func(p *pass, _ string) error {
		old, errFrom := p.blocksNamed(from)
		target, errInto := p.blocksNamed(into)
		if err := cmp.Or(errFrom, errInto); err != nil {
			return err
		}
		ids := map[voxel.BlockID]voxel.BlockID{}
		for _, t := range old {
			ids[t.ID] = target[0].ID
		}
		return p.remap(ids)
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
	edit := func(c *chunkData) error {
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
	}
	for _, d := range p.dimensions {
		d.chunkEdits = append(d.chunkEdits, edit)
	}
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
	// A name belongs to the first id that is set with it, so bind every name, old ones
	// included, before setting the final types.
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
