// Package source shows importers a folder, a zip or a single file as one kind of
// read-only tree, which is safe for concurrent use.
//
// A zip is known by its content, and the names in it never become paths on disk.
// What macOS adds to folders and zips (__MACOSX, .DS_Store and "._" files) is hidden.
//
// Errors are of type [*fs.PathError], whose Path is the [Entry.String] of the
// entry. One for a limit matches store.ErrTooLarge.
package source

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
)

// A Tree is an open source. Its entries are valid until it is closed.
type Tree struct {
	// Root is the folder or file that was named. For a zip it is the top folder,
	// below any that hold nothing but one other folder: [Entry.Parent] leads back.
	Root *Entry

	archive *os.File // nil unless the source is a zip
	opened  sync.Map // its keys are the paths of the files opened on disk

	spellings spellings
}

// Open opens the folder, zip or other file at path.
func Open(path string) (*Tree, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, pathError("open", path, err)
	}
	t := new(Tree)
	t.Root = &Entry{tree: t, path: path, info: info}
	if info.IsDir() {
		return t, nil
	}
	file, err := t.Root.openOnDisk()
	if err != nil {
		return nil, pathError("open", path, err)
	}
	var mark [4]byte
	if _, err := file.ReadAt(mark[:], 0); err != nil && err != io.EOF {
		return nil, errors.Join(pathError("read", path, err), file.Close())
	}
	if !isZip(mark) {
		return t, file.Close()
	}
	top, err := readZip(path, file, info.Size())
	if err != nil {
		return nil, errors.Join(pathError("open", path, err), file.Close())
	}
	t.Root, t.archive = top.entry(), file
	return t, nil
}

// Opened returns the path of each file on disk that has been opened through t.
func (t *Tree) Opened() (paths []string) {
	for path := range t.opened.Range {
		paths = append(paths, path.(string))
	}
	return paths
}

// Close releases the source. Nothing was written, so it cannot fail.
func (t *Tree) Close() {
	if t.archive != nil {
		_ = t.archive.Close()
	}
}

// pathError returns err with name as its only path, or nil if err is nil.
func pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: name, Err: Cause(err)}
}

// Cause returns err without its path, for a message that names the file itself.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
