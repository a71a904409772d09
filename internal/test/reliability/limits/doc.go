// Package limits has only tests. They give the store absurd input in a process
// whose memory is capped.
package limits
