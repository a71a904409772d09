// Package repair finds the damage in a world's file, and saves what is left.
//
// [Verify] reads all of a file and lists what is wrong. [Salvage] writes what is
// intact to a new world, and lists what that lacks. Both work on a file that
// store.Open refuses, and neither writes to it. Like a read-only Open, they get
// store.ErrLocked while the world is open for writing.
//
// A few damaged chunks or records need no salvage: a program can overwrite or
// delete them and go on.
package repair

// How salvage works
//
// A file is read through package pages, which is safe on damaged files. These
// terms are used throughout:
//
//   - A state is what one bbolt meta page describes, and its tree is the values
//     that can be reached from it.
//   - A seal is a stored value with its kind, commit and checksum. It can be
//     recognized wherever in the file it lies.
//   - To carve is to search the file's raw bytes for seals, ignoring its pages.
//   - A gap is a range of keys for which the index is damaged.
//
// findBaseline picks the state to start from, and salvager.readJournal collects
// the edits that were made after its checkpoint. For each item in the index,
// salvager.recoverKind then looks for the listed version: in the tree, in leaves
// that the tree does not reach, and last by carving. salvager.recoverGaps finds the
// items that the index can no longer list. Each item gets its edits and is written
// to the new world, which is verified before it is published. salvage.finishHistory decides
// last how much of the history can be trusted.
