// Package faults tests a world on a disk that loses power, fails or fills up. It
// works beneath bbolt, on the system calls, and runs only on Linux.
package faults
