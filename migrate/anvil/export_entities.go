package anvil

import (
	"slices"
	"strings"

	"github.com/voxeldb/voxeldb/internal/mccolumn"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/voxel"
)

const leftMisplaced = "block entities on a block that cannot have them"

// exportedBlockEntities returns the column's block entities, each with the position
// that it has now.
func (c *exportColumn) exportedBlockEntities() (list nbt.List) {
	s := c.stack
	for _, stored := range s.blockEntities[c.index] {
		entity, err := storedNBT[nbt.Compound](stored.Value)
		if err != nil {
			s.left.add("block entities that are not an NBT compound", stored.Pos.String()+" ("+err.Error()+")", 1)
			continue
		}
		if id, _ := entity.Get("id").(nbt.String); c.changed && !canHave(c.blockAt(stored.Pos), string(id)) {
			s.left.add(leftMisplaced, stored.Pos.String(), 1)
			continue
		}
		entity = with(with(with(entity, "x", nbt.Int(stored.Pos.X)), "y", nbt.Int(stored.Pos.Y)), "z", nbt.Int(stored.Pos.Z))
		list = append(list, entity)
	}
	s.tally.counts[blockEntitiesWritten] += int64(len(list))
	return list
}

func (c *exportColumn) blockAt(p voxel.Pos) string {
	s := &c.sections[p.Y>>4-c.sections[0].y]
	return string(s.palette[s.indexes[p.Y&15*sectionArea+p.Z&15*sectionSide+p.X&15]].block)
}

// namedAfterBlock are the game's block entities whose blocks all have a name that ends with their id.
var namedAfterBlock = []string{
	"banner", "barrel", "beacon", "bed", "bell", "blast_furnace", "brewing_stand", "calibrated_sculk_sensor", "campfire",
	"chest", "chiseled_bookshelf", "command_block", "comparator", "conduit", "crafter", "creaking_heart", "daylight_detector",
	"decorated_pot", "dispenser", "dropper", "enchanting_table", "end_gateway", "end_portal", "ender_chest", "furnace",
	"hanging_sign", "hopper", "jigsaw", "jukebox", "lectern", "sculk_catalyst", "sculk_sensor", "sculk_shrieker", "shulker_box",
	"sign", "smoker", "structure_block", "trapped_chest", "trial_spawner", "vault",
}

// otherHosts has the endings of the blocks' names for some of the other block entities.
var otherHosts = map[string][]string{
	"beehive": {"beehive", "bee_nest"}, "brushable_block": {"suspicious_sand", "suspicious_gravel"},
	"mob_spawner": {"spawner"}, "piston": {"moving_piston"}, "skull": {"skull", "head"},
}

// canHave reports whether a block may have a block entity of that id. A retype or a
// migration can leave one on any block. For a mod's, and for unknown ones, it says yes.
func canHave(block, id string) bool {
	id = strings.TrimPrefix(id, "minecraft:")
	endings := otherHosts[id]
	if slices.Contains(namedAfterBlock, id) {
		endings = []string{id}
	}
	if endings == nil || !strings.HasPrefix(block, "minecraft:") {
		return !isAirLike(block)
	}
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(block, ending) })
}

// partsInBox returns the column's parts without the entities and ticks that the box has
// cut from it, and with the positions that a box across a seam gives them.
func (c *exportColumn) partsInBox() storedParts {
	d, parts := c.dimension, c.stack.parts[c.index]
	stored := mccolumn.Column{Pos: mccolumn.Of(d.shape.Wrap(c.corner(0))), Parts: parts}
	share := mccolumn.Share{Area: stored.Pos.Box(), Offset: c.corner(0).Sub(stored.Pos.Origin()), Primary: true}
	if !c.cut && share.Offset == (voxel.Pos{}) {
		return parts
	}
	inBox := func(cell *voxel.Pos) bool { return !c.cut || cell == nil || cell.Add(share.Offset).In(d.box) }
	for o := range stored.Occupants() {
		switch {
		case inBox(o.Cell):
		case o.Tick:
			c.stack.left.add("scheduled ticks outside the box", "", 1)
		default:
			c.stack.left.add("entities outside the box", "", 1)
		}
	}
	moved, _ := stored.Move(share, inBox) // It leaves out only what inBox refuses.
	return moved.Parts
}
