package source

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An Entry is a file or a folder, on disk or in a zip. Links on disk are followed.
type Entry struct {
	tree *Tree
	path string      // on disk
	info fs.FileInfo // on disk
	zip  *zipNode    // nil on disk
}

// Name returns the last part of e's path.
func (e *Entry) Name() string {
	if e.zip != nil {
		return e.zip.name
	}
	name := filepath.Base(e.path)
	if name == "." || name == ".." {
		if abs, err := filepath.Abs(e.path); err == nil {
			return filepath.Base(abs)
		}
	}
	return name
}

// Named reports whether e has a name, whatever its case. A nil e has none.
func (e *Entry) Named(name string) bool { return e != nil && strings.EqualFold(e.Name(), name) }

// HasExt reports whether e is a file with an extension like ".json", whatever its case.
func (e *Entry) HasExt(ext string) bool {
	return e.IsFile() && strings.EqualFold(filepath.Ext(e.Name()), ext)
}

// String names e for messages, like "saves/world.zip/region/r.0.0.mca".
func (e *Entry) String() string {
	if e.zip != nil {
		return e.zip.display()
	}
	return e.path
}

// IsDir reports whether e is a folder. A nil e is not.
func (e *Entry) IsDir() bool {
	if e != nil && e.zip != nil {
		return e.zip.file == nil
	}
	return e != nil && e.info.IsDir()
}

// IsFile reports whether e is neither nil nor a folder.
func (e *Entry) IsFile() bool { return e != nil && !e.IsDir() }

// Size returns the length of a file. In a zip that is the declared length, and reading
// fails if the content has another.
func (e *Entry) Size() int64 {
	switch {
	case e.zip != nil && e.zip.file != nil:
		return int64(min(e.zip.file.UncompressedSize64, maxFileBytes))
	case e.zip == nil && e.info.Mode().IsRegular():
		return e.info.Size()
	}
	return 0
}

// Parent returns the folder that holds e, which may be above the tree's root. It
// returns nil at the top of a zip or of the file system.
func (e *Entry) Parent() *Entry {
	if e.zip != nil {
		return e.zip.above.entry()
	}
	path := filepath.Join(e.path, "..")
	info, err := os.Stat(path)
	if err != nil || os.SameFile(info, e.info) {
		return nil
	}
	return &Entry{tree: e.tree, path: path, info: info}
}

// List returns what a folder holds, sorted by name. Anything else holds nothing.
func (e *Entry) List() (entries []*Entry, err error) {
	if !e.IsDir() {
		return nil, nil
	}
	if e.zip != nil {
		for _, name := range slices.Sorted(maps.Keys(e.zip.below)) {
			entries = append(entries, e.zip.below[name].entry())
		}
		return entries, nil
	}
	listed, err := os.ReadDir(e.path)
	if err != nil {
		return nil, pathError("list", e.path, err)
	}
	for _, item := range listed {
		c, err := e.child(item.Name())
		if err != nil {
			return nil, pathError("list", e.path, err)
		}
		if c != nil && !isMacMetadata(item.Name()) {
			entries = append(entries, c)
		}
	}
	return entries, nil
}

// Contents is [Entry.List], except that a folder that cannot be read counts as empty.
func (e *Entry) Contents() []*Entry {
	entries, _ := e.List()
	return entries
}

func isMacMetadata(name string) bool {
	return name == "__MACOSX" || name == ".DS_Store" || strings.HasPrefix(name, "._")
}

// child returns the entry with exactly that name in a folder, or nil if there is none.
func (e *Entry) child(name string) (*Entry, error) {
	if e.zip != nil {
		return e.zip.below[name].entry(), nil
	}
	if name == "." || filepath.Base(name) != name || !filepath.IsLocal(name) {
		return nil, nil
	}
	path := filepath.Join(e.path, name)
	info, err := os.Stat(path)
	if err != nil {
		info, err = os.Lstat(path) // A broken link is an error only when it is opened.
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return &Entry{tree: e.tree, path: path, info: info}, nil
}

// Find returns the entry of a name in a folder, whatever its case; an exact match
// comes first. If there is none, or e is no folder, the error matches [fs.ErrNotExist].
func (e *Entry) Find(name string) (*Entry, error) {
	if !e.IsDir() {
		return nil, fs.ErrNotExist
	}
	path := e.String() + "/" + name
	if c, err := e.child(name); c != nil || err != nil {
		if c != nil && c.zip == nil {
			c.path = filepath.Join(e.path, e.tree.spellings.of(e.path, name))
		}
		return c, pathError("open", path, err)
	}
	entries, err := e.List()
	if i := slices.IndexFunc(entries, func(c *Entry) bool { return c.Named(name) }); i >= 0 {
		return entries[i], nil
	}
	return nil, pathError("open", path, cmp.Or(err, fs.ErrNotExist))
}

// Lookup is [Entry.Find] that returns nil for any error.
func (e *Entry) Lookup(name string) *Entry {
	c, _ := e.Find(name)
	return c
}

// Search returns the matching entries that are nearest to e, in order of path:
// e itself, or else those in it, and so on for up to depth levels. It passes over
// folders below e that it may not read.
func (e *Entry) Search(depth int, match func(*Entry) bool) ([]*Entry, error) {
	level := []*Entry{e}
	for down := 0; ; down++ {
		found := slices.DeleteFunc(slices.Clone(level), func(c *Entry) bool { return !match(c) })
		if len(found) > 0 || down >= depth {
			return found, nil
		}
		var next []*Entry
		for _, folder := range level {
			entries, err := folder.List()
			if err != nil && (down == 0 || !errors.Is(err, fs.ErrPermission)) {
				return nil, err
			}
			next = append(next, entries...)
		}
		level = next
	}
}
