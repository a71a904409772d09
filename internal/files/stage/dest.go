package stage

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/files/flock"
)

// An OccupiedError is an [fs.ErrExist] that overwriting does not get around.
type OccupiedError string

func (e OccupiedError) Error() string { return string(e) }

// Is reports whether target is [fs.ErrExist].
func (OccupiedError) Is(target error) bool { return target == fs.ErrExist }

const (
	errDirectory  OccupiedError = "is a directory"
	errNotRegular OccupiedError = "is not a regular file"
)

// resolve returns path as an absolute one with no links in its directory. With
// follow, a link at its end is resolved too, even if its target is missing.
func resolve(path string, follow bool) (string, error) {
	const maxLinks = 40
	if path == "" {
		return "", errors.New("empty file name")
	}
	for range maxLinks {
		dir, name := filepath.Split(path)
		dir, err := RealPath(dir)
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, name)
		if !follow {
			return path, nil
		}
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil // It is not a link. Any other error recurs when the path is used.
		}
		path = target
		if !filepath.IsAbs(target) {
			// Join would cancel a ".." against a link before it.
			path = dir + string(filepath.Separator) + target
		}
	}
	return "", syscall.ELOOP
}

// RealPath returns the one absolute path, with no symbolic links, of a file or folder
// that exists.
func RealPath(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	if strings.HasPrefix(path, "..") {
		// The working directory may have been entered through a link. Abs
		// would then apply ".." to the link's name, and not to its target.
		wd, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = wd + string(filepath.Separator) + path
	} else if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// An oldFile is the file about to be replaced, locked so that nobody opens it
// as a world and then commits to a file that has been unlinked.
type oldFile struct {
	info fs.FileInfo // nil if there is no file
	lock *os.File
	// unlocked is set if the lock was released when info was taken. Windows needs that,
	// because it refuses to replace an open file.
	unlocked bool
}

// lockDest checks that the destination may be written, and locks what is there.
func (s *Stage) lockDest() (oldFile, error) {
	info, err := os.Lstat(s.dest)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return oldFile{}, nil
	case err != nil:
		return oldFile{}, err
	case info.IsDir():
		return oldFile{}, errDirectory
	case !s.overwrite:
		return oldFile{}, fs.ErrExist
	case !info.Mode().IsRegular():
		return oldFile{}, errNotRegular
	case s.whenUnlocked != nil:
		return oldFile{info: s.whenUnlocked, unlocked: true}, nil
	case s.locked:
		return oldFile{info: info}, nil
	}
	// NFS gives an exclusive lock only to a writer.
	lock, err := flock.Open(s.dest, os.O_RDWR, flock.ExclusiveAfterReaders, 0)
	if errors.Is(err, fs.ErrPermission) {
		lock, err = flock.Open(s.dest, os.O_RDONLY, flock.ExclusiveAfterReaders, 0)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return oldFile{}, nil
	case cannotLock(err):
		return oldFile{info: info}, nil // A world cannot be open on a file system without locks.
	case err != nil:
		return oldFile{}, err
	case runtime.GOOS == "windows":
		info, err = lock.Stat()
		return oldFile{info: info, unlocked: true}, errors.Join(err, flock.Close(lock))
	default:
		return oldFile{info: info, lock: lock}, nil
	}
}

// replace renames from over the old file at dest, unless that was unlocked and a game
// has since opened it and committed.
func (o oldFile) replace(from, dest string) error {
	if o.unlocked {
		if now, err := os.Lstat(dest); err == nil && (now.Size() != o.info.Size() || !now.ModTime().Equal(o.info.ModTime())) {
			return errs.ErrLocked
		}
	}
	return os.Rename(from, dest)
}

func (o oldFile) release() {
	if o.lock != nil {
		_ = flock.Close(o.lock) // nothing was written
	}
}

// cannotLock reports whether err says that the file system has no locks.
func cannotLock(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.ENOLCK)
}
