package anvil

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/blockname"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// blockIDs numbers states as they are first used. It sees columns in the order of
// their positions, so ids depend neither on timing nor on how the source is packed.
type blockIDs struct {
	byName  map[string]voxel.BlockID
	pending []schema.BlockType // not yet in the world
	forge   forgeNames
}

func newBlockIDs() *blockIDs {
	return &blockIDs{
		byName:  map[string]voxel.BlockID{airName: voxel.Air},
		pending: []schema.BlockType{{ID: voxel.Air, Name: airName, NotSurface: true}},
	}
}

// assign gives an id to each state that c uses, and counts its blocks.
func (b *blockIDs) assign(c *column) (blocks int64, err error) {
	for _, y := range slices.Sorted(maps.Keys(c.sections)) {
		palette := c.sections[y].palette
		for i, e := range palette {
			if e.cells == 0 || e.name == airName {
				continue
			}
			if palette[i].id, err = b.id(e.name); err != nil {
				return 0, err
			}
			blocks += int64(e.cells)
		}
	}
	return blocks, nil
}

func (b *blockIDs) id(name string) (voxel.BlockID, error) {
	if id, found := b.byName[name]; found {
		return id, nil
	}
	if len(b.byName) > math.MaxUint16 {
		return 0, fmt.Errorf("%w: the source uses more than %d block states, which is all that a world has ids for; import fewer region files",
			store.ErrTooLarge, math.MaxUint16)
	}
	id := voxel.BlockID(len(b.byName))
	b.byName[name] = id
	b.pending = append(b.pending, schema.BlockType{ID: id, Name: name, NotSurface: b.isInvisible(name)})
	return id, nil
}

// register adds the new types. It must come before their cells are stored.
func (b *blockIDs) register(tx *store.Tx) error {
	for _, t := range b.pending {
		if err := tx.SetBlockType(t); err != nil {
			return err
		}
	}
	b.pending = nil
	return nil
}

// isInvisible reports whether a player sees nothing in a block's place, so that it is not surface.
// Forge may have given the number of an invisible block to one of a mod.
func (b *blockIDs) isInvisible(name string) bool {
	vanilla := map[string]string{"legacy:166": "minecraft:barrier", "legacy:217": "minecraft:structure_void"}
	return blockname.IsInvisible(cmp.Or(b.forge[name], vanilla[name], name))
}
