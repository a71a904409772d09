package stage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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
		switch info, err := os.Lstat(path); {
		case errors.Is(err, fs.ErrNotExist):
			if err := s.linkOrCopy(path, original); err != nil {
				return "", err
			}
		case err != nil:
			return "", err
		case !os.SameFile(info, original): // else a killed run made it
			continue
		}
		return path, syncDir(filepath.Dir(path))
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
	spare, err := os.Create(s.Path("original"))
	if err != nil {
		return err
	}
	_, err = io.Copy(spare, from)
	if err := errors.Join(err, spare.Close(), finish(spare.Name(), original)); err != nil {
		return err
	}
	return moveNew(spare.Name(), to, os.Link)
}
