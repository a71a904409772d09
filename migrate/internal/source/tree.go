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
)

// A Tree is an open source. Its entries are valid until it is closed.
type Tree struct {
	// Root is the folder or file that was named. For a zip it is the top folder,
	// below any that hold nothing but one other folder: [Entry.Parent] leads back.
	Root Entry

	archive *os.File // nil unless the source is a zip
}

// Open opens the folder, zip or other file at path.
func Open(path string) (*Tree, error) {
	root, err := statDisk(path)
	if err != nil {
		return nil, err
	}
	if root.isDir() {
		return &Tree{Root: Entry{root}}, nil
	}
	file, err := root.openFile()
	if err != nil {
		return nil, named("open", path, err)
	}
	var mark [4]byte
	if _, err := file.ReadAt(mark[:], 0); err != nil && err != io.EOF {
		return nil, errors.Join(named("read", path, err), file.Close())
	}
	if !isZip(mark) {
		return &Tree{Root: Entry{root}}, file.Close()
	}
	top, err := readZip(path, file, root.size())
	if err != nil {
		return nil, errors.Join(named("open", path, err), file.Close())
	}
	return &Tree{Root: Entry{top}, archive: file}, nil
}

// Close releases the source. Nothing was written, so it cannot fail.
func (t *Tree) Close() {
	if t.archive != nil {
		_ = t.archive.Close()
	}
}

// named makes err name the entry, once.
func named(op, name string, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}
