package chunkstories

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/voxeldb/voxeldb/internal/files/dirsync"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

// A stagedFolder is a world folder that is written beside its destination, and
// then renamed. Its errors name the destination as it was given.
type stagedFolder struct {
	given     string
	dest      string // absolute, with links resolved
	overwrite bool
	stage     *stage.Stage
}

const stagedName = "world"

// begin checks the destination, and makes the folder to write.
func (f *stagedFolder) begin() (err error) {
	if f.given == "" {
		return errors.New("empty folder name")
	}
	if f.dest, err = stage.RealPath(f.given); err != nil {
		f.dest, err = filepath.Abs(f.given) // It does not exist yet.
	}
	if err != nil {
		return err
	}
	if _, err := f.checkDest(); err != nil {
		return err
	}
	// A stage can publish only files, so this one gets a name that is never published. It
	// serves as a private directory, which the next run removes if this process dies.
	if f.stage, err = stage.Begin(filepath.Join(filepath.Dir(f.dest), ".voxeldb-export"), true); err != nil {
		return err
	}
	if err := os.MkdirAll(f.path(regionsFolder), 0o777); err != nil {
		f.stage.Discard()
		return err
	}
	return nil
}

func (f *stagedFolder) name() string { return filepath.Base(f.dest) }

func (f *stagedFolder) path(folder string) string {
	return filepath.Join(f.stage.Path(stagedName), folder)
}

// checkDest reports whether the destination is a folder that will be replaced. It
// returns an error if the destination exists and may not be replaced.
func (f *stagedFolder) checkDest() (bool, error) {
	info, err := os.Lstat(f.dest)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, err
	case !info.IsDir():
		return false, stage.OccupiedError("it exists and is not a folder")
	case !f.overwrite:
		return false, fs.ErrExist
	}
	entries, err := os.ReadDir(f.dest)
	if err != nil || len(entries) == 0 {
		return true, err
	}
	tree, err := source.Open(f.dest)
	if err != nil {
		return false, err
	}
	defer tree.Close()
	if !isWorld(tree.Root) {
		return false, stage.OccupiedError("it is neither empty nor a Chunk Stories world, so it is never replaced")
	}
	return true, nil
}

func (f *stagedFolder) writeFile(folder, name string, data []byte) error {
	return stage.PathError("write", filepath.Join(f.given, folder, name), writeSynced(f.path(folder), name, data))
}

func writeSynced(folder, name string, data []byte) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(folder, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// publish renames the folder to its destination. If it replaced a folder that it then
// could not remove, it returns that folder's path.
func (f *stagedFolder) publish() (leftBehind string, err error) {
	for _, folder := range []string{regionsFolder, heightmapsFolder, playersFolder, ""} {
		if err := dirsync.Sync(f.path(folder)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", stage.PathError("create", f.given, err)
		}
	}
	replacing, err := f.checkDest()
	switch {
	case err != nil:
	case replacing:
		leftBehind, err = f.replace()
	default:
		if err = os.Rename(f.path(""), f.dest); err == nil {
			err = dirsync.Sync(filepath.Dir(f.dest))
		}
	}
	return leftBehind, stage.PathError("create", f.given, err)
}

// replace moves the old world aside, and the new one into its place. The old world is
// kept outside the stage, so that cleaning up after a crash does not delete it.
func (f *stagedFolder) replace() (leftBehind string, err error) {
	aside, err := os.MkdirTemp(filepath.Dir(f.dest), "voxeldb-replaced-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.Remove(aside) }() // only if it is empty
	old := filepath.Join(aside, f.name())
	if err := os.Rename(f.dest, old); err != nil {
		return "", err
	}
	if err := os.Rename(f.path(""), f.dest); err != nil {
		if os.Rename(old, f.dest) != nil {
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
