package source

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

var errIrregular = errors.New("is a pipe, a device or a broken link, not a regular file")

// A diskNode is an entry of the file system. Links are followed.
type diskNode struct {
	path string
	info fs.FileInfo
	tree *Tree
}

func (t *Tree) stat(path string) (diskNode, error) {
	info, err := os.Stat(path)
	return diskNode{path, info, t}, pathError("open", path, err)
}

func (d diskNode) display() string { return d.path }
func (d diskNode) isDir() bool     { return d.info.IsDir() }

func (d diskNode) name() string {
	name := filepath.Base(d.path)
	if name == "." || name == ".." {
		if abs, err := filepath.Abs(d.path); err == nil {
			return filepath.Base(abs)
		}
	}
	return name
}

func (d diskNode) size() int64 {
	if !d.info.Mode().IsRegular() {
		return 0
	}
	return d.info.Size()
}

func (d diskNode) parent() node {
	p, err := d.tree.stat(filepath.Join(d.path, ".."))
	if err != nil || os.SameFile(p.info, d.info) {
		return nil
	}
	return p
}

func (d diskNode) children() ([]node, error) {
	entries, err := os.ReadDir(d.path)
	if err != nil {
		return nil, err
	}
	var nodes []node
	for _, entry := range entries {
		n, err := d.child(entry.Name())
		if err != nil {
			return nil, err
		}
		if n != nil {
			nodes = append(nodes, n)
		}
	}
	return nodes, nil
}

func (d diskNode) child(name string) (node, error) {
	if name == "." || filepath.Base(name) != name || !filepath.IsLocal(name) {
		return nil, nil
	}
	path := filepath.Join(d.path, name)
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
	return diskNode{path, info, d.tree}, nil
}

// openFile opens a regular file. It refuses a pipe, since opening one can block for
// ever.
func (d diskNode) openFile() (*os.File, error) {
	if !d.info.Mode().IsRegular() {
		return nil, errIrregular
	}
	d.tree.opened.Store(d.path, nil)
	return os.Open(d.path)
}

func (d diskNode) open() (io.ReadCloser, error) {
	file, err := d.openFile()
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (d diskNode) openAt() (File, error) {
	file, err := d.openFile()
	if err != nil {
		return nil, err
	}
	return file, nil
}
