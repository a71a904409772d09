package stage

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/voxeldb/voxeldb/internal/files/dirsync"
)

// Publish moves the finished, closed file at Path(name) to the destination, and
// returns once it is on disk there. It repeats the checks of Begin. A file that
// it replaces passes on its permissions and, where that is allowed, its owner.
func (s *Stage) Publish(name string) error {
	return s.wrap("create", s.publish(s.Path(name)))
}

func (s *Stage) publish(path string) error {
	old, err := s.lockDest()
	if err != nil {
		return err
	}
	defer old.release()
	if info, err := os.Stat(path); err == nil && info.Mode()&s.withheld != 0 {
		_ = os.Chmod(path, info.Mode()&^s.withheld) // some file systems have no modes
	}
	if err := finish(path, old.info); err != nil {
		return err
	}
	if old.info != nil {
		err = retryWhileBusy(func() error { return old.replace(path, s.dest) })
	} else if err = moveNew(path, s.dest, os.Link); s.overwrite && errors.Is(err, fs.ErrExist) {
		return s.publish(path) // Another process created the file meanwhile, so lock it and retry.
	}
	if err != nil {
		return err
	}
	return dirsync.Sync(filepath.Dir(s.dest))
}

// finish syncs the file at path, with the permissions and owner of old if that
// is not nil.
func finish(path string, old fs.FileInfo) error {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	if old != nil {
		copyOwner(f, old)
		err = copyPermissions(f, old)
	}
	if err == nil {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

// copyPermissions leaves f alone if it matches, since some file systems give
// every file one mode and refuse to set any.
func copyPermissions(f *os.File, old fs.FileInfo) error {
	info, err := f.Stat()
	if err != nil || info.Mode().Perm() == old.Mode().Perm() {
		return err
	}
	return f.Chmod(old.Mode().Perm())
}

// moveNew renames from to to, or fails with [fs.ErrExist].
func moveNew(from, to string, link func(from, to string) error) error {
	err := link(from, to)
	if err == nil {
		_ = os.Remove(from) // If this fails, Close removes it.
		return nil
	}
	if errors.Is(err, fs.ErrExist) {
		return err
	}
	// Without hard links, as on FAT, an empty file reserves the name. A crash
	// can leave that behind, but never part of the new file.
	placeholder, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_ = placeholder.Close() // nothing was written
	if err := rename(from, to); err != nil {
		_ = os.Remove(to)
		return err
	}
	return nil
}
