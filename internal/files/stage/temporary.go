package stage

import (
	"os"
	"path/filepath"
)

// A Temporary is a private directory among the system's temporary files, for a destination
// that is not a file.
type Temporary struct{ dir *workDir }

// NewTemporary makes one, and removes those that killed runs left behind.
func NewTemporary() (*Temporary, error) {
	beside := filepath.Join(os.TempDir(), "voxeldb-temporary")
	sweep(beside)
	dir, err := newWorkDir(beside)
	return &Temporary{dir}, err
}

// Path returns the path of name in the directory.
func (t *Temporary) Path(name string) string { return filepath.Join(t.dir.path, name) }

// Remove removes the directory. The next run removes whatever it cannot.
func (t *Temporary) Remove() { _ = t.dir.remove() }
