// Package kv is what a world needs from a storage engine: ordered keys in named
// buckets, short consistent reads, and atomic, durable write batches.
//
// A storage engine sees only bytes. Checksums, compression, the journal, the
// cache and long-lived snapshots are all built on top of [Store], in
// internal/format and internal/engine.
//
//	boltkv        a Store in one bbolt file, which is what store.Open uses
//	boltkv/pages  a reader of bbolt's file format that is safe on damaged files
//	memkv         a Store in memory, for memory worlds and tests
//	pgkv          a Store in PostgreSQL, with a lease for its writer
//	kvtest        the conformance test that every Store must pass
//
// # Adding a storage engine
//
//  1. Make a package beside boltkv with a type that implements [Store]. Package
//     memkv is the shortest example. The new package may import internal/base and
//     internal/files, but no higher layer.
//  2. Report failures with the errors in internal/base/errs that [Store] and
//     [Reader] name. The difference between a plain failure of Apply and
//     ErrOutcomeUnknown matters most, because a world retries after the first and
//     stops writing after the second.
//  3. Let only one writer open a store at a time, and give any other ErrLocked.
//     A world caches what it has read, and would not see another writer's changes.
//  4. Call kvtest.Run from a test in the new package, as memkv's test does. It
//     cannot inject failures or crashes, so test those separately, as
//     boltkv/fault_test.go does.
//  5. Open the store and pass it to engine.Open, as store.Open does in
//     store/open.go. An empty store must first be made into a world, which
//     internal/format/bulk does for a new file.
//
// Transactions, subscriptions and backups then work unchanged. The write-ahead ring
// needs an [Overwriter] as well, and Stats a [Measurer] and a [WriteCounter]. Copying,
// migrating, restoring and verifying a world need a [Hosted], and a driver in internal/backend.
package kv
