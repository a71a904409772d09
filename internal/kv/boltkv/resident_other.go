//go:build !linux

package boltkv

import "os"

// releasePages does nothing here: the system reclaims mapped pages by itself.
func releasePages([]byte) {}

func uncache(*os.File, []byte, int64, int64) {}
