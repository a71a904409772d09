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
