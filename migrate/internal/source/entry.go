package source

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
)

// An Entry is a file or a folder. The zero value is neither, and must not be used.
type Entry struct{ node node }

// A node is an entry on disk or in a zip.
type node interface {
	name() string
	display() string
	isDir() bool
	size() int64
	parent() node                    // nil at the top
	children() ([]node, error)       // sorted by name
	child(name string) (node, error) // by its exact name; nil if there is none
	open() (io.ReadCloser, error)
	openAt() (File, error) // nil if the content can only be streamed
}

// Name returns the last part of e's path.
func (e Entry) Name() string { return e.node.name() }

// String names e for messages, like "saves/world.zip/region/r.0.0.mca".
func (e Entry) String() string { return e.node.display() }

// IsDir reports whether e is a folder.
func (e Entry) IsDir() bool { return e.node.isDir() }

// Size returns the length of a file. In a zip that is the declared length, and reading
// fails if the content has another.
func (e Entry) Size() int64 { return e.node.size() }

// Parent returns the folder that holds e, which may be above the tree's root. It
// returns false at the top of a zip or of the file system.
func (e Entry) Parent() (Entry, bool) {
	p := e.node.parent()
	return Entry{p}, p != nil
}

// List returns what a folder holds, sorted by name. A file holds nothing.
func (e Entry) List() ([]Entry, error) {
	if !e.IsDir() {
		return nil, nil
	}
	nodes, err := e.node.children()
	var entries []Entry
	for _, n := range nodes {
		if !isMacMetadata(n.name()) {
			entries = append(entries, Entry{n})
		}
	}
	return entries, pathError("list", e.String(), err)
}

func isMacMetadata(name string) bool {
	return name == "__MACOSX" || name == ".DS_Store" || strings.HasPrefix(name, "._")
}

// Find returns the entry at a slash-separated path below e, whatever its case; an
// exact match comes first. If there is none, the error matches [fs.ErrNotExist].
func (e Entry) Find(path string) (Entry, error) {
	at := e
	for name := range strings.SplitSeq(path, "/") {
		next, err := at.find(name)
		if err != nil {
			return Entry{}, pathError("open", e.String()+"/"+path, err)
		}
		at = next
	}
	return at, nil
}

func (e Entry) find(name string) (Entry, error) {
	if !e.IsDir() {
		return Entry{}, fs.ErrNotExist
	}
	if n, err := e.node.child(name); n != nil || err != nil {
		return Entry{n}, err
	}
	entries, err := e.List()
	if err != nil {
		return Entry{}, err
	}
	i := slices.IndexFunc(entries, func(c Entry) bool { return strings.EqualFold(c.Name(), name) })
	if i < 0 {
		return Entry{}, fs.ErrNotExist
	}
	return entries[i], nil
}

// Search returns the matching entries that are nearest to e, in order of path:
// e itself, or else those in it, and so on for up to depth levels. It passes over
// folders below e that it may not read.
func (e Entry) Search(depth int, match func(Entry) bool) ([]Entry, error) {
	level := []Entry{e}
	for down := 0; ; down++ {
		found := slices.DeleteFunc(slices.Clone(level), func(c Entry) bool { return !match(c) })
		if len(found) > 0 || down >= depth {
			return found, nil
		}
		var next []Entry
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
