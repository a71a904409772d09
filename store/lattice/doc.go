// Package lattice shows a world as HYTOPIA does: chunks of 16³ blocks with 8-bit
// ids and rotations, which are spawned, despawned and given colliders.
//
// The blocks are the world's own cells, so the store and the lattice see each
// other's edits. Eight lattice chunks make one of the store's 32³ chunks.
// A lattice covers one dimension: that of the [store.World] that it is made from.
//
// # Lifecycle
//
// A [Chunk] is [Despawned] while its blocks are in memory alone, [Spawned] while
// they are in a world, and [Simulated] once [Lattice.Tick] has built its colliders.
//
// A world has a spawned chunk wherever 16³ cells hold a block, whoever wrote it.
// A chunk that a lattice has spawned, or set a block in, stays spawned even when
// it is empty, and after a reopen. That is recorded in the chunk component
// "lattice/spawned", which like any write makes an absent 32³ chunk stored.
//
// # Transactions
//
// Each method of [Lattice] and [Chunk] that writes to the world is one
// transaction. If it fails, neither the world nor any Go value has changed. To
// make many edits at once, or mix them with the store's, use [In].
//
// Lattice and Chunk are safe for concurrent use. Inside an Update, their methods
// that read do not see its writes, and those that write to the world deadlock.
// A [store.Generator] must not use them at all.
//
// # Positions
//
// On a wrapped axis every coordinate is valid, and origins are returned wrapped.
// Outside the world a read gives air and a write is [store.ErrOutOfBounds].
package lattice
