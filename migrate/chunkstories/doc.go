// Package chunkstories imports and exports the worlds of the game Chunk Stories.
//
// [Import] reads all three versions of the region file: 0x2E, 0x2D and the
// headerless one. The new world has the game's wrapped shape, and cells keep their
// positions, ids, light and meta. Cell components keep their names. Entities,
// players and the world's info are kept in chunk components and records whose
// names start with "chunkstories/".
//
// [Export] writes any world as 0x2E. docs/chunkstories.md has the details of
// both, and the limits.
package chunkstories
