// Package dirsync makes file names durable. Syncing a file does not.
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
		return nil // it has no documented way to
	}
	d, err := os.Open(dir)
	if errors.Is(err, fs.ErrPermission) {
		return nil // it may be written but not listed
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
