//go:build !linux

package parallel

// Yield does nothing here. Its effect has been measured only on Linux.
func Yield() {}
