package stage

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/files/flock"
)

// lockName is the first file made in a staging directory and the last removed.
// So a directory without that file is empty, and one whose file is unlocked is abandoned.
const lockName = ".voxeldb-stage.lock"

// suffixLen is the number of random hex digits that end a directory's name.
const suffixLen = 16

// A workDir is a staging directory, locked for as long as it is in use.
type workDir struct {
	path    string
	lock    *os.File // nil if the file system has no locks
	removed bool
}

// namePrefix starts the names of dest's staging directories. It has a hash of
// dest's name, which may itself be as long as a name can be.
func namePrefix(dest string) string {
	sum := sha256.Sum256([]byte(filepath.Base(dest)))
	return fmt.Sprintf(".voxeldb-stage-%x-", sum[:8])
}

func newWorkDir(dest string) (*workDir, error) {
	const attempts = 100
	for attempt := 1; ; attempt++ {
		name := fmt.Sprintf("%s%0*x", namePrefix(dest), suffixLen, rand.Uint64())
		path := filepath.Join(filepath.Dir(dest), name)
		if err := os.Mkdir(path, 0o700); err != nil {
			return nil, err
		}
		lock, err := flock.Open(filepath.Join(path, lockName), os.O_RDWR|os.O_CREATE, flock.Exclusive, 0)
		if err == nil || cannotLock(err) {
			return &workDir{path: path, lock: lock}, nil
		}
		removed := (&workDir{path: path}).remove() == nil
		// Until it is locked, a sweep can take the directory for abandoned.
		swept := errors.Is(err, fs.ErrNotExist) || errors.Is(err, errs.ErrLocked) || isBusy(err) && removed
		if !swept || attempt == attempts {
			return nil, err
		}
	}
}

func (d *workDir) remove() error {
	if d.removed {
		return nil
	}
	d.removed = true
	return retryWhileBusy(d.tryRemove)
}

// tryRemove releases the lock, even if it fails.
func (d *workDir) tryRemove() error {
	lockPath := filepath.Join(d.path, lockName)
	err := d.removeContents()
	// Unlink the lock file before releasing it, so that a newWorkDir that is about to
	// lock it notices and retries. Windows and NFS remove a file only once it is closed.
	unlinked := err == nil && os.Remove(lockPath) == nil
	if d.lock != nil {
		_ = flock.Close(d.lock) // nothing was written
		d.lock = nil
	}
	if err == nil {
		if !unlinked {
			_ = os.Remove(lockPath) // If this fails, so does removing the directory.
		}
		err = os.Remove(d.path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// removeContents removes everything but the lock.
func (d *workDir) removeContents() error {
	entries, err := os.ReadDir(d.path)
	for _, e := range entries {
		if e.Name() != lockName {
			err = errors.Join(err, os.RemoveAll(filepath.Join(d.path, e.Name())))
		}
	}
	return err
}

// sweep removes the abandoned staging directories of dest, as far as it can. It reports
// whether any is in use.
func sweep(dest string) (inUse bool) {
	parent, prefix := filepath.Dir(dest), namePrefix(dest)
	entries, _ := os.ReadDir(parent)
	for _, e := range entries {
		suffix, ok := strings.CutPrefix(e.Name(), prefix)
		if !ok || !e.IsDir() || len(suffix) != suffixLen {
			continue
		}
		if _, err := strconv.ParseUint(suffix, 16, 64); err != nil {
			continue
		}
		path := filepath.Join(parent, e.Name())
		switch lock, err := flock.Open(filepath.Join(path, lockName), os.O_RDWR, flock.Exclusive, 0); {
		case err == nil:
			_ = (&workDir{path: path, lock: lock}).tryRemove()
		case errors.Is(err, errs.ErrLocked):
			inUse = true
		case errors.Is(err, fs.ErrNotExist):
			_ = os.Remove(path) // only if it is empty
		}
	}
	return inUse
}
