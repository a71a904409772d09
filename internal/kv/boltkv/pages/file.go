// Package pages reads bbolt's file format without trusting it.
//
// A file is an array of pages. Pages 0 and 1 are meta pages, written in turn;
// the newer one points to the freelist and to a B+tree of buckets, each a
// B+tree itself. A large page runs on into overflow pages, which have no header.
//
// Every offset is checked before it is used, so damage is an
// [errs.ErrCorrupt] that names the page, never a panic or a hang. Only meta
// pages have checksums: a changed byte inside a key or value can go unnoticed.
package pages

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// bbolt writes its structures as they lie in memory.
var order = binary.NativeEndian

// An ID is a page's position in the file, in pages.
type ID uint64

// A File is one committed state of a bbolt file. It is safe for concurrent use.
type File struct {
	source source
	meta   Meta
}

// Open returns the newest state of the file r, which has the given size. Both
// meta pages must be intact, since the older one would silently lose a commit,
// and the file must hold every page. A file that is no bbolt database at all
// is [errs.ErrNotWorld].
func Open(r io.ReaderAt, size int64) (*File, error) {
	src := source{reader: r, size: size}
	meta, err := newestMeta(&src)
	if err != nil {
		return nil, err
	}
	f := &File{source: src, meta: meta}
	if err := f.checkLength(); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *File) checkLength() error {
	if size := f.source.size; size < f.meta.Size() {
		return errs.Corrupt("file is truncated: it has %d of %d bytes, and ends at page %d",
			size, f.meta.Size(), size/int64(f.meta.PageSize))
	}
	return nil
}

// Mapped returns the state that meta describes in data, a file in memory. The
// slices that the File hands out are parts of data.
func Mapped(data []byte, meta Meta) *File {
	return &File{source: source{data: data, size: int64(len(data))}, meta: meta}
}

// Meta describes the state that f reads.
func (f *File) Meta() Meta { return f.meta }

// A source is the bytes of a file: in memory, or else behind a reader.
type source struct {
	data   []byte
	reader io.ReaderAt
	size   int64
}

// read returns n bytes at offset, which belong to page id.
func (s *source) read(id ID, offset, n int64) ([]byte, error) {
	if offset < 0 || n < 0 || n > s.size-offset {
		return nil, damaged(id, "lies past the end of the file")
	}
	if s.reader == nil {
		return s.data[offset : offset+n : offset+n], nil
	}
	buf := make([]byte, n)
	switch got, err := s.reader.ReadAt(buf, offset); {
	case got == len(buf):
		return buf, nil
	case errors.Is(err, io.EOF):
		return nil, damaged(id, "lies past the end of the file")
	default:
		return nil, fmt.Errorf("page %d: %w", id, err)
	}
}

func damaged(id ID, format string, args ...any) error {
	return errs.Corrupt("page %d: %s", id, fmt.Sprintf(format, args...))
}
