package hytopia

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/voxeldb/voxeldb/internal/textio"
)

// A source is the text of a map, which can be read more than once.
type source struct {
	name string // for messages
	size int64
	open func() (io.ReadCloser, error)
}

func fileSource(path string) (source, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return source{}, err
	case info.IsDir():
		return source{}, fmt.Errorf("%s is a folder; name the map's JSON file", path)
	case !info.Mode().IsRegular():
		return source{}, fmt.Errorf("%s is not a regular file; save the map to one first", path)
	}
	return source{path, info.Size(), func() (io.ReadCloser, error) { return os.Open(path) }}, nil
}

// scan calls use with a scanner at the start of the text, and tells onRead of
// each piece of the source that it takes.
func (src source) scan(ctx context.Context, onRead func(n int), use func(*scanner) error) error {
	file, err := src.open()
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	return use(newScanner(textio.NewReader(watchedReader{ctx, file, onRead})))
}

func (src source) place(at position) string {
	return fmt.Sprintf("%s:%d:%d", src.name, at.line, at.column)
}

// A watchedReader reports what is read, and stops when its context is done.
type watchedReader struct {
	ctx    context.Context
	r      io.Reader
	onRead func(n int)
}

func (w watchedReader) Read(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.r.Read(p)
	w.onRead(n)
	return n, err
}
