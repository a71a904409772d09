//go:build !linux

package boltkv

// forget leaves it to the system to take back the pages of a mapping.
func forget([]byte) {}
