//go:build !linux

package boltkv

// releasePages does nothing here: the system reclaims mapped pages by itself.
func releasePages([]byte) {}
