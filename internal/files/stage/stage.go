// Package stage writes a file in a temporary directory and publishes it atomically, so that a
// destination holds either what it held before or the whole new file, whenever
// the process or the machine dies.
//
//	s, err := stage.Begin(dest, overwrite)
//	if err != nil { ... }
//	defer s.Close()
//	// write and close s.Path("new")
//	return s.Publish("new")
//
// A caller that also reads files calls [CheckApart] first.
//
// The errors of a Stage are of type [*fs.PathError], and name the destination as it was given.
package stage

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/voxeldb/voxeldb/internal/base/dburl"
)

// A Stage is a private directory beside a destination. It belongs to one goroutine.
type Stage struct {
	given     string // the destination, for errors
	dest      string // absolute, with links resolved
	overwrite bool
	locked    bool        // the caller holds the lock on dest
	withheld  fs.FileMode // permission bits to clear, if the new file replaces no other
	dir       *workDir

	whenUnlocked fs.FileInfo // dest, once the caller has released its lock
}

// Begin prepares to write dest, and removes what killed runs left behind for
// it. It fails early where Publish would: with [fs.ErrExist] if dest is not a
// regular file, or exists and overwrite is false, and with ErrLocked if it is
// a world that is open, in this process too. Both wait briefly for a world that
// is only being read. To overwrite a symbolic link is to overwrite its target.
func Begin(dest string, overwrite bool) (*Stage, error) {
	s := &Stage{given: dest, overwrite: overwrite}
	if err := s.begin(); err != nil {
		return nil, s.wrap("create", err)
	}
	return s, nil
}

func (s *Stage) begin() (err error) {
	if dburl.Is(s.given) {
		return errors.New("this is written to a file, and not to a database")
	}
	if s.dest, err = resolve(s.given, s.overwrite); err != nil {
		return err
	}
	sweep(s.dest)
	old, err := s.lockDest()
	if err != nil {
		return err
	}
	old.release()
	s.dir, err = newWorkDir(s.dest)
	return err
}

// Path returns the path of name in the staging directory.
func (s *Stage) Path(name string) string { return filepath.Join(s.dir.path, name) }

// Close removes the staging directory and whatever is still in it. Further
// calls do nothing.
func (s *Stage) Close() error { return s.wrap("clean up after", s.dir.remove()) }

// Discard is Close for a deferred call. The next run removes whatever it cannot.
func (s *Stage) Discard() { _ = s.Close() }

// AsPrivateAs denies the group and others any permission on the new file that they
// lack on source. A file that replaces another has the permissions of that one instead.
func (s *Stage) AsPrivateAs(source string) {
	if info, err := os.Stat(source); err == nil && info.Mode().IsRegular() {
		s.withheld |= ^info.Mode().Perm() & 0o077
	}
}

// Dest returns the destination as it was given.
func (s *Stage) Dest() string { return s.given }

// WriteFile publishes at dest what write writes.
func WriteFile(dest string, overwrite bool, write func(io.Writer) error) error {
	return WriteFileLike("", dest, overwrite, write)
}

// WriteFileLike is [WriteFile] for a file that must be as private as source.
func WriteFileLike(source, dest string, overwrite bool, write func(io.Writer) error) error {
	s, err := Begin(dest, overwrite)
	if err != nil {
		return err
	}
	defer s.Discard()
	s.AsPrivateAs(source)
	const name = "new"
	f, err := os.Create(s.Path(name))
	if err != nil {
		return s.wrap("create", err)
	}
	if err := errors.Join(write(stagedFile{s, f}), s.wrap("write", f.Close())); err != nil {
		return err
	}
	return s.Publish(name)
}

type stagedFile struct {
	stage *Stage
	file  *os.File
}

func (f stagedFile) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, f.stage.wrap("write", err)
}

// SameFile reports whether two paths name one existing file.
func SameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// wrap makes err name the destination, rather than a temporary path.
func (s *Stage) wrap(op string, err error) error { return PathError(op, s.given, err) }

// PathError returns err with path in place of any paths that it names, or nil if err is nil.
func PathError(op, path string, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok {
		err = e.Err
	}
	return &fs.PathError{Op: op, Path: dburl.Redact(path), Err: err}
}
