//go:build unix

package stage

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner gives f the owner and group of old, so that a server can still open a
// world that root has rewritten. Users other than root can set only the group.
func copyOwner(f *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && f.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = f.Chown(-1, int(stat.Gid))
	}
}

// isBusy is always false, since an open file can be removed and renamed.
func isBusy(error) bool { return false }
