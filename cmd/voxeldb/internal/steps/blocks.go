package steps

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/voxeldb/voxeldb/internal/admin/edits"
	"github.com/voxeldb/voxeldb/internal/base/blockname"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// A plan holds the steps so far, and tracks what block names will mean after them.
type plan struct {
	steps  []migrate.Step
	table  *schema.BlockTable              // the world's table, with the renames applied
	merged map[voxel.BlockID]voxel.BlockID // where the blocks of each merged id end up
}

func (p *plan) addBlockSteps(r *Request) error {
	for _, pair := range r.Renames {
		if err := p.rename(pair); err != nil {
			return fmt.Errorf("rename %q: %w", pair, err)
		}
	}
	for _, s := range r.Surfaces {
		if err := p.surface(s); err != nil {
			return fmt.Errorf("surface of %q: %w", s.Block, err)
		}
	}
	for _, pair := range r.Merges {
		from, into, err := p.ids(pair)
		if err != nil {
			return fmt.Errorf("merge %q: %w", pair, err)
		}
		p.merge(from, into)
	}
	return p.remap(r.Remaps)
}

func (p *plan) rename(pair Pair) error {
	block, to, err := pair.splitWith(func(block, _ string) error {
		_, err := p.id(block)
		return err
	})
	if err != nil {
		return err
	}
	from, err := p.name(block)
	if err != nil {
		return err
	}
	to = strings.TrimSpace(to)
	p.steps = append(p.steps, migrate.RenameBlock(from, to))
	id, _ := p.table.Lookup(from)
	return p.table.Set(schema.BlockType{ID: id, Name: to})
}

// surface takes a name without properties for all of its states.
func (p *plan) surface(s Surface) error {
	block := strings.TrimSpace(s.Block)
	for name := range p.table.Names() {
		if name != block && blockname.Stateless(name) == block {
			p.steps = append(p.steps, migrate.SetSurfaceOfStates(block, s.Surface))
			return nil
		}
	}
	name, err := p.name(s.Block)
	if err == nil {
		p.steps = append(p.steps, migrate.SetSurface(name, s.Surface))
	}
	return err
}

func (p *plan) merge(from, into voxel.BlockID) {
	p.steps = append(p.steps, migrate.RemapIDs(map[voxel.BlockID]voxel.BlockID{from: into}))
	for id, target := range p.merged {
		if target == from {
			p.merged[id] = into
		}
	}
	if _, moved := p.merged[from]; !moved {
		p.merged[from] = into
	}
}

func (p *plan) remap(pairs []Pair) error {
	ids := map[voxel.BlockID]voxel.BlockID{}
	for _, pair := range pairs {
		from, to, err := p.ids(pair)
		if other, twice := ids[from]; err == nil && twice && other != to {
			err = fmt.Errorf("id %d is already remapped to %d", from, other)
		}
		if err != nil {
			return fmt.Errorf("remap %q: %w", pair, err)
		}
		ids[from] = to
	}
	if len(ids) > 0 {
		p.steps = append(p.steps, migrate.RemapIDs(ids))
	}
	return nil
}

func (p *plan) ids(pair Pair) (from, to voxel.BlockID, err error) {
	resolve := func(left, right string) error {
		var errFrom, errTo error
		from, errFrom = p.id(left)
		to, errTo = p.id(right)
		return cmp.Or(errFrom, errTo)
	}
	left, right, err := pair.splitWith(resolve)
	if err == nil {
		err = resolve(left, right)
	}
	return from, to, err
}

// id returns the id that a name or a number means. A name follows its block
// through a merge.
func (p *plan) id(block string) (voxel.BlockID, error) {
	if id, err := edits.Block(nil, block); err == nil && id != voxel.Air {
		return id, nil // With no table only a number resolves, and a number does not follow merges.
	}
	id, err := edits.Block(p.table, block)
	if target, moved := p.merged[id]; moved {
		id = target
	}
	return id, err
}

// name returns a name that resolves to a block, for the steps that take no id.
func (p *plan) name(block string) (string, error) {
	id, err := p.id(block)
	if err != nil {
		return "", err
	}
	t, _ := p.table.Type(id)
	for _, name := range []string{block, t.Name, "air"} {
		if named, found := p.table.Lookup(name); found && named == id {
			return name, nil
		}
	}
	return "", fmt.Errorf(`id %d has no name of its own; give it one with the "voxeldb apply" line {"define":"NAME","id":%[1]d}`, id)
}
