package stage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/voxeldb/voxeldb/internal/files/dirsync"
)

// BeginReplace is [Begin] for a world that the caller has open for writing, and
// so has locked, until it has been replaced.
func BeginReplace(dest string) (*Stage, error) {
	s := &Stage{given: dest, overwrite: true, locked: true}
	if err := s.begin(); err != nil {
		return nil, s.wrap("replace", err)
	}
	return s, nil
}

// Unlocked records that the caller of BeginReplace has just closed the world, as Windows requires.
// Publish then fails with ErrLocked if the world changes.
func (s *Stage) Unlocked() (err error) {
	s.whenUnlocked, err = os.Lstat(s.dest)
	return s.wrap("replace", err)
}

// Tidy removes what killed replacements of dest have left, as far as it can. The caller has
// dest locked, except on Windows, which removes no name of a file that is open.
func Tidy(dest string) {
	dest, err := resolve(dest, true)
	if err != nil {
		return
	}
	// A replacement that was killed between KeepOriginal and Publish leaves a .bak
	// that is a hard link to the live world, and so no backup at all. The names are listed
	// before the sweep, which then finds any running replacement that made one of them.
	entries, _ := os.ReadDir(filepath.Dir(dest))
	if inUse := sweep(dest); inUse {
		return
	}
	for _, e := range entries {
		path := filepath.Join(filepath.Dir(dest), e.Name())
		if suffix, ok := strings.CutPrefix(path, dest); ok && backupSuffix.MatchString(suffix) && e.Type().IsRegular() && SameFile(path, dest) {
			_ = os.Remove(path)
		}
	}
}

var backupSuffix = regexp.MustCompile(`^\.\d+\.bak$`)

// KeepOriginal gives the file that is about to be replaced a second name, the
// first free one of DEST.1.bak, DEST.2.bak and so on, and returns it.
func (s *Stage) KeepOriginal() (string, error) {
	path, err := s.keepOriginal()
	return path, s.wrap("keep a backup of", err)
}

func (s *Stage) keepOriginal() (string, error) {
	original, err := os.Stat(s.dest)
	if err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		path := fmt.Sprintf("%s.%d.bak", s.dest, n)
		if _, err := os.Lstat(path); err == nil {
			continue
		}
		if err := s.linkOrCopy(path, original); err != nil {
			return "", err
		}
		return path, dirsync.Sync(filepath.Dir(path))
	}
}

func (s *Stage) linkOrCopy(to string, original fs.FileInfo) error {
	if err := os.Link(s.dest, to); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	from, err := os.Open(s.dest)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	copied, err := os.Create(s.Path("original"))
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, from)
	if err := errors.Join(err, copied.Close(), finish(copied.Name(), original)); err != nil {
		return err
	}
	return moveNew(copied.Name(), to, os.Link)
}
