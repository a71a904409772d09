package hytopia

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/blockname"
	"github.com/voxeldb/voxeldb/migrate/internal/report"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A palette says what each id of a world is in its map.
type palette struct {
	table *schema.BlockTable
	ids   []voxel.BlockID // those that the map has, in order, without air

	mapID     [math.MaxUint16 + 1]uint8 // 0 for air, and for what the map does not have
	unrotated [math.MaxUint16 + 1]bool  // meta is known to mean something else
}

// isAirVariant reports whether a type is one of Minecraft's that a player can neither see nor
// touch. As a block, it would fill the map's caves and rooms.
func isAirVariant(t schema.BlockType) bool {
	const structureVoid = "legacy:217"
	return blockname.IsInvisible(t.Name) && blockname.Words(t.Name) != "barrier" || t.Name == structureVoid && t.NotSurface
}

// hasDataValue reports whether a type is from Minecraft before 1.13, whose meta is
// a colour or a variant.
func hasDataValue(t schema.BlockType) bool { return blockname.IsLegacy(t.Name) }

// isChunkStories reports whether the world came from that game, where each block type
// gives meta its own meaning.
func isChunkStories(tx *store.Tx) (bool, error) {
	for _, err := range tx.Records("chunkstories/") {
		return true, err
	}
	return false, nil
}

// choosePalette chooses the map's id for each id in use. It keeps the unused types
// of an imported map too, if all of them fit.
func (e *exporter) choosePalette() (err error) {
	p := &e.palette
	if p.table, err = e.tx.BlockTable(); err != nil {
		return err
	}
	used, err := e.usedIDs()
	if err != nil {
		return err
	}
	foreignMeta, err := isChunkStories(e.tx)
	if err != nil {
		return err
	}
	for id := range used {
		t, _ := p.table.Type(id)
		p.unrotated[id] = !e.imported && (foreignMeta || hasDataValue(t))
	}
	var unused []voxel.BlockID
	var airVariants report.Examples
	for t := range p.table.All() {
		switch _, declared := e.lastDeclared[t.ID]; {
		case t.ID == voxel.Air:
		case !declared && isAirVariant(t):
			if used[t.ID] {
				airVariants.Add(t.Name)
			}
			delete(used, t.ID)
		case declared && !used[t.ID]:
			unused = append(unused, t.ID)
		}
	}
	e.report.NoteList("other kinds of air are plain air", airVariants)
	if len(used) > maxGameID {
		return fmt.Errorf("%s: %w: the blocks are of %d types, and a HYTOPIA map holds %d; export a smaller box",
			e.world, store.ErrTooLarge, len(used), maxGameID)
	}
	if len(used)+len(unused) > maxGameID {
		e.counts.unusedTypes, unused = int64(len(unused)), nil
	}
	p.ids = slices.AppendSeq(unused, maps.Keys(used))
	slices.Sort(p.ids)
	e.report.NoteList("ids above 255 are renumbered", p.number())
	return nil
}

// number gives each id that is too high for the game the lowest that is free.
func (p *palette) number() (renumbered report.Examples) {
	var taken [maxGameID + 1]bool
	for _, id := range p.ids {
		to := int(id)
		if id > maxGameID {
			to = 1 + slices.Index(taken[1:], false)
			renumbered.Add(fmt.Sprintf("%d to %d", id, to))
		}
		p.mapID[id], taken[to] = uint8(to), true
	}
	return renumbered
}
