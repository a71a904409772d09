package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

var errFolder = errors.New("is a folder")

// Open returns a stream of a file's content. In a zip, the read that reaches the
// end fails if the checksum is wrong.
func (e Entry) Open() (io.ReadCloser, error) {
	if e.IsDir() {
		return nil, pathError("open", e.String(), errFolder)
	}
	r, err := e.node.open()
	if err != nil {
		return nil, pathError("open", e.String(), err)
	}
	return stream{r, e}, nil
}

// A stream is an open file whose errors name its entry.
type stream struct {
	io.ReadCloser
	entry Entry
}

func (s stream) Read(p []byte) (int, error) {
	n, err := s.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = pathError("read", s.entry.String(), err)
	}
	return n, err
}

// ReadAll returns the content of a file of at most limit bytes.
func (e Entry) ReadAll(limit int64) ([]byte, error) {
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

func (e Entry) tooLarge(size, limit int64) error {
	return pathError("read", e.String(), fmt.Errorf("%w: it has %d bytes, and the limit is %d", errs.ErrTooLarge, size, limit))
}

// A File gives random access to a file's content. It is safe for concurrent use.
type File interface {
	io.ReaderAt
	io.Closer
}

// OpenAt opens a file for random access. One that is compressed in a zip is read
// into memory, and only then does limit apply.
func (e Entry) OpenAt(limit int64) (File, error) {
	if e.IsDir() {
		return nil, pathError("open", e.String(), errFolder)
	}
	if file, err := e.node.openAt(); file != nil || err != nil {
		return file, pathError("open", e.String(), err)
	}
	content, err := e.ReadAll(limit)
	if err != nil {
		return nil, err
	}
	return nopCloser{bytes.NewReader(content)}, nil
}

// A nopCloser is a [File] that has nothing to close.
type nopCloser struct{ io.ReaderAt }

func (nopCloser) Close() error { return nil }
