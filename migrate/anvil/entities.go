package anvil

import (
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/migrate/anvil/internal/mca"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

var errStray = errors.New("it is outside its chunk")

// keepBlockEntities packs each block entity. As in the game, the last of two on one cell
// wins, and one outside the column is no reason to refuse it.
func (c *column) keepBlockEntities(list nbt.List) {
	seen := map[voxel.Pos]int{}
	for i, v := range list {
		kept := store.Component{Name: BlockEntityComponent}
		var err error
		if kept.Pos, err = c.cellOf(v); err == nil {
			kept.Value, err = nbt.Pack(v)
		}
		switch earlier, repeated := seen[kept.Pos]; {
		case errors.Is(err, errStray):
			c.stats.strays.Add(kept.Pos.String())
		case err != nil:
			c.damage = append(c.damage, fmt.Errorf("block entity %d: %w", i, err))
		case repeated:
			c.blockEntities[earlier] = kept
			c.stats.leaveOut("block entities under a later one on the same block")
		default:
			seen[kept.Pos] = len(c.blockEntities)
			c.blockEntities = append(c.blockEntities, kept)
		}
	}
}

// cellOf returns the position of one of c's block entities. With errStray, that is the
// position that it gives.
func (c *column) cellOf(v nbt.Value) (voxel.Pos, error) {
	entity, _ := v.(nbt.Compound)
	x, okX := integer(entity.Get("x"))
	y, okY := integer(entity.Get("y"))
	z, okZ := integer(entity.Get("z"))
	// Some tools that move a column update its block entities' positions and some do not,
	// so both positions are accepted.
	in := mca.At(x>>4, z>>4)
	inside := in == c.at || in == mca.At(c.at.X-c.moved.X, c.at.Z-c.moved.Z)
	switch {
	case !okX || !okY || !okZ:
		return voxel.Pos{}, errors.New(`it has no "x", "y" and "z"`)
	case !inside || y>>4 < minSectionY || y>>4 > maxSectionY:
		return voxel.At(x, y, z), errStray
	}
	return voxel.At(c.at.X*sectionSide+x&15, y, c.at.Z*sectionSide+z&15), nil
}

// addEntities adds the entities in a document from the entities folder.
func (c *column) addEntities(root nbt.Compound, in *mca.Slot) error {
	f := &fields{rest: root}
	listed := root.Get("Entities") != nil
	list, position := take[nbt.List](f, "Entities"), take[nbt.IntArray](f, "Position")
	var claimed mca.Pos
	switch {
	case f.err != nil:
		return f.err
	case len(position) == 2:
		claimed = mca.At(int(position[0]), int(position[1]))
	case !listed:
		return errors.New(`it has no "Position" or "Entities", so it does not hold entities`)
	}
	misplaced, err := in.Misplaced(claimed, len(position) == 2)
	if err != nil {
		return err
	}
	c.stats.misplaced = c.stats.misplaced || misplaced
	if version, _ := integer(f.remove("DataVersion")); len(list) > 0 {
		c.entitiesVersion = version
	}
	c.stats.leaveOutKeys("key %s beside the entities", f.rest)
	c.entities = append(c.entities, list...)
	return nil
}

// keepEntities packs the entities, both the column's own and those from the entities
// folder.
func (c *column) keepEntities() {
	if len(c.entities) > 0 {
		value, err := nbt.Pack(c.entities)
		if c.keep(PartEntities, value, err); err == nil {
			c.stats.entities = len(c.entities)
		}
		c.entities = nil
	}
}
