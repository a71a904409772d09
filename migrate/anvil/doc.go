// Package anvil imports a Minecraft Java Edition world, or one of its dimensions, from
// the numeric ids of 1.2 to the newest palettes. It exports saves of 1.18 and later.
//
// The new world is unbounded, and blocks keep their positions and light. Each
// block state is a block type, named like "minecraft:oak_log[axis=y]". Before 1.13
// the name is like "legacy:17", and the data value is the cell's meta.
//
// Minecraft's chunks, 16 blocks wide and as high as the world, are called columns
// here. [ColumnComponent] says where their biomes, status and entities are kept.
// Package [github.com/voxeldb/voxeldb/migrate/anvil/nbt] recovers the NBT types of
// stored values, and docs/anvil.md and docs/anvil-export.md have the details
// and the limits.
package anvil
