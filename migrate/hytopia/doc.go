// Package hytopia imports and exports the map.json of HYTOPIA and its world editor.
//
// An imported world is unbounded. Blocks keep their positions and ids, with their
// rotation in meta, and block types go into the block table. The rest of the map
// is kept in records and components whose names start with "hytopia/", which
// docs/hytopia.md describes, along with the limits.
package hytopia
