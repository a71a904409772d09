package stage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/voxeldb/voxeldb/internal/files/dirsync"
)

// A Folder is written beside its destination, and then renamed. Names within it are
// separated by slashes. Its errors name the destination as it was given.
type Folder struct {
	given       string
	dest        string // absolute, with links resolved
	overwrite   bool
	replaceable func(path string) error
	stage       *Stage
}

// BeginFolder is [Begin] for a folder. With overwrite it replaces a folder that is
// empty, or for which replaceable returns nil.
func BeginFolder(dest string, overwrite bool, replaceable func(path string) error) (*Folder, error) {
	f := &Folder{given: dest, overwrite: overwrite, replaceable: replaceable}
	if err := f.begin(); err != nil {
		return nil, PathError("create", dest, err)
	}
	return f, nil
}

func (f *Folder) begin() (err error) {
	if f.given == "" {
		return errors.New("empty folder name")
	}
	if f.dest, err = RealPath(f.given); err != nil {
		// It does not exist yet, but its parent must.
		f.dest, err = resolve(strings.TrimRight(filepath.FromSlash(f.given), string(filepath.Separator)), false)
	}
	if err != nil {
		return err
	}
	if _, err := f.checkDest(); err != nil {
		return err
	}
	// A stage can publish only files, so this one gets a name that is never published. It
	// serves as a private directory, which the next run removes if this process dies.
	if f.stage, err = Begin(filepath.Join(filepath.Dir(f.dest), ".voxeldb-export"), true); err != nil {
		return err
	}
	if err := f.Mkdir(""); err != nil {
		f.Discard()
		return err
	}
	return nil
}

// Discard removes whatever has not been published.
func (f *Folder) Discard() { f.stage.Discard() }

// Name returns the last element of the destination's path.
func (f *Folder) Name() string { return filepath.Base(f.dest) }

func (f *Folder) path(name string) string {
	return filepath.Join(f.stage.Path("folder"), filepath.FromSlash(name))
}

func (f *Folder) wrap(name string, err error) error {
	return PathError("write", filepath.Join(f.given, filepath.FromSlash(name)), err)
}

// checkDest reports whether the destination is a folder that will be replaced. It
// returns an error if the destination exists and may not be replaced.
func (f *Folder) checkDest() (bool, error) {
	info, err := os.Lstat(f.dest)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, err
	case !info.IsDir():
		return false, OccupiedError("it exists and is not a folder")
	case !f.overwrite:
		return false, fs.ErrExist
	}
	entries, err := os.ReadDir(f.dest)
	if err != nil || len(entries) == 0 {
		return true, err
	}
	return true, f.replaceable(f.dest)
}

// Mkdir makes a folder within f, and its parents.
func (f *Folder) Mkdir(name string) error { return f.wrap(name, os.MkdirAll(f.path(name), 0o777)) }

// Create makes a new file within f, and its parents.
func (f *Folder) Create(name string) (*FolderFile, error) {
	if err := os.MkdirAll(filepath.Dir(f.path(name)), 0o777); err != nil {
		return nil, f.wrap(name, err)
	}
	file, err := os.OpenFile(f.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, f.wrap(name, err)
	}
	return &FolderFile{f, name, file}, nil
}

// WriteFile is [Folder.Create] for a file whose whole content is at hand.
func (f *Folder) WriteFile(name string, data []byte) error {
	file, err := f.Create(name)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(data, 0)
	return errors.Join(err, file.Close())
}

// A FolderFile is a file of a [Folder] that is being written.
type FolderFile struct {
	folder *Folder
	name   string
	file   *os.File
}

// WriteAt implements [io.WriterAt].
func (f *FolderFile) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.file.WriteAt(p, offset)
	return n, f.folder.wrap(f.name, err)
}

// Close returns once the file is on disk.
func (f *FolderFile) Close() error {
	return f.folder.wrap(f.name, errors.Join(f.file.Sync(), f.file.Close()))
}

// Publish renames the folder to its destination. If it replaced a folder that it then
// could not remove, it returns that folder's path.
func (f *Folder) Publish() (leftBehind string, err error) {
	err = filepath.WalkDir(f.path(""), func(path string, e fs.DirEntry, err error) error {
		if err != nil || !e.IsDir() {
			return err
		}
		return dirsync.Sync(path)
	})
	var replacing bool
	if err == nil {
		replacing, err = f.checkDest()
	}
	switch {
	case err != nil:
	case replacing:
		leftBehind, err = f.replace()
	default:
		if err = rename(f.path(""), f.dest); err == nil {
			err = dirsync.Sync(filepath.Dir(f.dest))
		}
	}
	return leftBehind, PathError("create", f.given, err)
}

// replace moves the old folder aside, and the new one into its place. The old folder is
// kept outside the stage, so that cleaning up after a crash does not delete it.
func (f *Folder) replace() (leftBehind string, err error) {
	aside, err := os.MkdirTemp(filepath.Dir(f.dest), "voxeldb-replaced-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.Remove(aside) }() // only if it is empty
	old := filepath.Join(aside, f.Name())
	if err := rename(f.dest, old); err != nil {
		return "", err
	}
	if err := rename(f.path(""), f.dest); err != nil {
		if rename(old, f.dest) != nil {
			return "", fmt.Errorf("%w; what was there is now in %s", errors.Unwrap(err), old)
		}
		return "", err
	}
	if err := dirsync.Sync(filepath.Dir(f.dest)); err != nil {
		return "", err
	}
	if os.RemoveAll(old) != nil {
		return old, nil
	}
	return "", nil
}
