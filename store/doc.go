// Package store keeps a voxel world in one file, with transactions.
//
// [Open] a [World], change it in [World.Update], read it in [World.View], and
// [World.Close] it. Both functions get a [Tx], which reaches cells, components
// (named values on a cell or a chunk), records (values under a key), the block
// table and the heightmaps.
//
// [World.Dimension] adds a nether or an end to the same file. [OpenMemory] and [World.Fork]
// give worlds that touch no disk, such as for tests. The packages under this one add the rest:
//
//   - history says who changed what, shows the past and undoes edits.
//   - backup writes and restores backups, and repair finds and works around damage.
//   - viewer serves a live map to a browser.
//   - admin lets the voxeldb command reach a running world.
//   - postgres keeps worlds in a database instead of a file.
//   - lattice shows a world as HYTOPIA's chunks.
//
// # Guarantees
//
// An Update lands whole or not at all, whenever the process dies. An error or a
// panic in its function rolls it back, and a Tx call that fails changes nothing.
// By default Update returns once its commit is on disk; see
// [Options.SyncInterval] for the alternative.
//
// Updates run one at a time and read their own writes. A View sees exactly one
// commit, at least as new as every Update that returned before it began. Views
// and Updates never wait for each other.
//
// Damage is reported as [ErrCorrupt], with its place, and never reads as air or
// as absent. The rest of the world stays readable.
//
// # Positions
//
// On a wrapped axis every int is valid, and a box may cross the seam but may not
// be wider than the world. Outside the world a read gives air and a write is
// [ErrOutOfBounds]. A query by box returns positions inside the box as it was
// given; all other positions that are returned are wrapped.
//
// # Caveats
//
// A World is safe for concurrent use, but a Tx belongs to one goroutine and dies
// when its function returns. A View may be opened inside an Update. An Update or
// Close inside an Update deadlocks, and so do [World.Poke] and [World.PokeLoaded].
//
// One process at a time may have a world open for writing, and then no other
// may read it. Copy a running world with [World.CopyTo], not with the file system.
//
// Lists are iterators of a value and an error. Check the error on each turn:
//
//	for p, err := range tx.Chunks(box) {
//		if err != nil {
//			return err
//		}
//		...
//	}
package store
