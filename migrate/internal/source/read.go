package source

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

var (
	errFolder    = errors.New("is a folder")
	errIrregular = errors.New("is a pipe, a device or a broken link, not a regular file")
)

// openOnDisk opens a regular file. It refuses a pipe, since opening one can block for
// ever.
func (e *Entry) openOnDisk() (*os.File, error) {
	if !e.info.Mode().IsRegular() {
		return nil, errIrregular
	}
	e.tree.opened.Store(e.path, nil)
	return os.Open(e.path)
}

// Open returns a stream of a file's content. In a zip, the read that reaches the
// end fails if the checksum is wrong.
func (e *Entry) Open() (r io.ReadCloser, err error) {
	switch {
	case e.IsDir():
		err = errFolder
	case e.zip != nil:
		r, err = e.zip.open()
	default:
		r, err = e.openOnDisk()
	}
	if err != nil {
		return nil, pathError("open", e.String(), err)
	}
	return stream{r, e}, nil
}

// A stream is an open file whose errors name its entry.
type stream struct {
	io.ReadCloser
	entry *Entry
}

func (s stream) Read(p []byte) (int, error) {
	n, err := s.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = pathError("read", s.entry.String(), err)
	}
	return n, err
}

// ReadAll returns the content of a file of at most limit bytes.
func (e *Entry) ReadAll(limit int64) ([]byte, error) {
	limit = min(limit, math.MaxInt-bytes.MinRead)
	if e.Size() > limit {
		return nil, e.tooLarge(e.Size(), limit)
	}
	r, err := e.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }() // The file was only read, so nothing can be lost.
	content := bytes.NewBuffer(make([]byte, 0, e.Size()+bytes.MinRead))
	n, err := content.ReadFrom(io.LimitReader(r, limit+1))
	switch {
	case err != nil:
		return nil, err
	case n > limit:
		return nil, e.tooLarge(n, limit)
	}
	return content.Bytes(), nil
}

func (e *Entry) tooLarge(size, limit int64) error {
	return pathError("read", e.String(), fmt.Errorf("%w: it has %d bytes, and the limit is %d", errs.ErrTooLarge, size, limit))
}

// A File gives random access to a file's content. It is safe for concurrent use.
type File interface {
	io.ReaderAt
	io.Closer
}

// OpenAt opens a file for random access. One that is compressed in a zip is read
// into memory, and only then does limit apply.
func (e *Entry) OpenAt(limit int64) (file File, err error) {
	switch {
	case e.IsDir():
		err = errFolder
	case e.zip == nil:
		file, err = e.openOnDisk()
	case e.zip.file.Method == zip.Store:
		file, err = e.zip.openStored()
	default:
		var content []byte
		if content, err = e.ReadAll(limit); err != nil {
			return nil, err
		}
		file = nopCloser{bytes.NewReader(content)}
	}
	if err != nil {
		return nil, pathError("open", e.String(), err)
	}
	return file, nil
}

// A nopCloser is a [File] that has nothing to close.
type nopCloser struct{ io.ReaderAt }

func (nopCloser) Close() error { return nil }
