// Package dirsync syncs directories. Syncing a file does not make its name durable.
package dirsync

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

// Sync makes the names in dir durable, where the file system can.
func Sync(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // Windows has no documented way to sync a directory.
	}
	d, err := os.Open(dir)
	if errors.Is(err, fs.ErrPermission) {
		return nil // A directory can be writable without being readable.
	}
	if err != nil {
		return err
	}
	err = d.Sync()
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil
	}
	return errors.Join(err, d.Close())
}
