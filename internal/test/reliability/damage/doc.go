// Package damage has only tests. They damage worlds at random, and check that
// reads, writes, Verify and Salvage keep their promises. docs/testing.md
// says how to run them at length.
package damage
