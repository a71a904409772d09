package anvil

import (
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/mccolumn"
	"github.com/voxeldb/voxeldb/migrate/anvil/internal/mca"
	"github.com/voxeldb/voxeldb/voxel"
)

const (
	// BlockEntityComponent is the cell component that holds a block entity's NBT.
	BlockEntityComponent = mccolumn.BlockEntity
	// LevelRecord is the record that holds the NBT of level.dat.
	LevelRecord = "anvil/level"
	// WorldGenRecord is the record that holds the NBT of world_gen_settings.dat: the seed
	// and the dimensions, which were part of level.dat before 26.1.
	WorldGenRecord = "anvil/world_gen_settings"
	// PlayerRecordPrefix starts the key of a record that holds a player's NBT. The rest
	// is the name of their file without ".dat".
	PlayerRecordPrefix = "anvil/player/"
	// AdvancementsRecordPrefix starts the key of a record that holds a player's
	// advancements, as JSON in a string. The rest is their UUID.
	AdvancementsRecordPrefix = "anvil/advancements/"
	// StatsRecordPrefix is [AdvancementsRecordPrefix] for a player's statistics.
	StatsRecordPrefix = "anvil/stats/"
)

// A Part is one of the things that are kept about a column.
type Part string

// The parts. A column has only those that its source had.
const (
	PartBiomes   = Part(mccolumn.PartBiomes)   // a [Biomes]
	PartStatus   = Part(mccolumn.PartStatus)   // a string, such as "minecraft:full"
	PartEntities = Part(mccolumn.PartEntities) // an NBT list of compounds
	PartOther    = Part(mccolumn.PartOther)    // an NBT compound of DataVersion and the remaining keys
)

// PartBaseline is a part that the import adds to a column of 1.18 or later. It tells
// [Export] whether the column has changed, so a program that edits should leave it alone.
const PartBaseline Part = "baseline"

// ColumnComponent returns the chunk component that holds a part of the column
// around the block x, z. Four columns share the chunk at y = 0, so the name ends
// with the column's place in it, as in "anvil/biomes/1,0".
func ColumnComponent(x, z int, part Part) (p chunk.Pos, name string) {
	column := mccolumn.Of(voxel.At(x, 0, z))
	return column.Home(), column.Component(mccolumn.Part(part))
}

// columnAt returns column i, from 0 to 3 with x varying fastest, of the chunks at an x and z.
func columnAt(chunks mca.Pos, i int) mca.Pos { return mca.At(2*chunks.X+i&1, 2*chunks.Z+i>>1) }

// indexInChunk reverses [columnAt].
func indexInChunk(column mccolumn.Pos) int { return column.X&1 + 2*(column.Z&1) }
