// Package migrate changes worlds as a whole, without risking the original.
//
// # Rewrites
//
// A game lists its [Migration] values, each some [Step] values, and calls [Open]
// in place of store.Open. [Rewrite] applies steps without recording them, and [Compact]
// returns free space.
//
// Each of them streams the world, which must not be open, into a new file beside
// it, checks that file against what was written to it, and swaps it in atomically.
// The world is locked throughout. Whenever a rewrite fails or is killed, the path
// holds the old world or the new one, whole, and the next rewrite removes the
// temporary files. The disk needs room for up to three more copies.
//
// A rewrite carries over every dimension. [Step.In] says which ones a step changes.
//
// A rewrite that changes content starts a new lineage: the result counts as another
// world, so earlier cursors are refused, and the next backup must be a full one.
// It also drops the world's history, which no longer leads to that content, and starts an
// empty one with the same options. A dry run tells of this, in [Result.HistoryDropped].
//
// # Other systems' worlds
//
// Each format has a package below this one, with Detect and Import functions
// and, for some, Export. An import streams its source, and the same source always
// gives the same block ids. The world appears only once it is whole: an import
// that fails or is cancelled leaves nothing behind.
//
// Damaged input stops an import with a [DamageError], unless
// [ImportOptions.SkipDamaged] is set. Whatever does not come over is in the [Report].
package migrate
