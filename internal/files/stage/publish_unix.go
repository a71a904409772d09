//go:build unix

package stage

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner keeps a server's file its own when root rewrites it. Other users
// can pass on the group at most.
func copyOwner(f *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && f.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = f.Chown(-1, int(stat.Gid))
	}
}
