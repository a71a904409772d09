package source

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// The limits of a zip.
const (
	maxListBytes = 32 << 20 // its central directory
	maxEntries   = 1 << 19  // files and folders, implied ones too
	maxDepth     = 64       // folders above a file
	maxFileBytes = 64 << 30 // one file, unpacked
	maxRatio     = 1032     // the most that deflate can shrink anything
)

func isZip(mark [4]byte) bool {
	return string(mark[:]) == "PK\x03\x04" || string(mark[:]) == "PK\x05\x06"
}

// A zipNode is an entry of a zip. It does not change once the zip is open.
type zipNode struct {
	archive *archive
	name    string
	above   *zipNode
	below   map[string]*zipNode
	file    *zip.File // nil for a folder
}

// An archive is the file of a zip.
type archive struct {
	path    string
	content io.ReaderAt
	size    int64
	entries int

	// listing is how many more bytes the list of files may take. It is
	// [math.MaxInt64] once the zip is open, and then never written.
	listing int64
}

func (a *archive) ReadAt(p []byte, offset int64) (int, error) {
	if a.listing != math.MaxInt64 {
		if a.listing -= int64(len(p)); a.listing < 0 {
			return 0, fmt.Errorf("%w: the zip's list of files takes over %d MiB; unpack it first", errs.ErrTooLarge, maxListBytes>>20)
		}
	}
	return a.content.ReadAt(p, offset)
}

// readZip returns the root of a zip's tree.
func readZip(path string, content io.ReaderAt, size int64) (*zipNode, error) {
	a := &archive{path: path, content: content, size: size, listing: maxListBytes}
	r, err := zip.NewReader(a, size)
	switch {
	case errors.Is(err, errs.ErrTooLarge):
		return nil, err
	case err != nil && !errors.Is(err, zip.ErrInsecurePath):
		return nil, fmt.Errorf("the zip is damaged or cut short: %w", err)
	}
	a.listing = math.MaxInt64

	root := &zipNode{archive: a, name: path[strings.LastIndexAny(path, `/\`)+1:]}
	var packed uint64
	for _, f := range r.File {
		if f.CompressedSize64 <= uint64(size) { // A file with an impossible size fails when it is opened.
			packed += f.CompressedSize64
		}
		if packed > uint64(size) {
			return nil, errors.New("the zip is damaged: its files overlap")
		}
		if err := root.add(f); err != nil {
			return nil, err
		}
	}
	for len(root.below) == 1 {
		only := slices.Collect(maps.Values(root.below))[0]
		if only.file != nil {
			break
		}
		root = only
	}
	return root, nil
}

// add puts f below z. If several files have one name, the last wins, as when
// unpacking.
func (z *zipNode) add(f *zip.File) error {
	path := strings.ReplaceAll(f.Name, `\`, "/")
	names := slices.DeleteFunc(strings.Split(path, "/"), func(s string) bool { return s == "" || s == "." || s == ".." })
	switch {
	case len(names) == 0 || slices.ContainsFunc(names, isMacMetadata):
		return nil
	case len(names) > maxDepth+1:
		return fmt.Errorf("%w: the zip has folders over %d deep", errs.ErrTooLarge, maxDepth)
	}
	for _, name := range names {
		if z.below[name] == nil {
			if z.archive.entries++; z.archive.entries > maxEntries {
				return fmt.Errorf("%w: the zip has over %d files and folders; unpack it first", errs.ErrTooLarge, maxEntries)
			}
			if z.below == nil {
				z.below, z.file = map[string]*zipNode{}, nil
			}
			z.below[name] = &zipNode{archive: z.archive, name: name, above: z}
		}
		z = z.below[name]
	}
	if z.below == nil && !strings.HasSuffix(path, "/") && !f.Mode().IsDir() {
		z.file = f
	}
	return nil
}

// entry returns z as an [Entry], or nil if z is nil.
func (z *zipNode) entry() *Entry {
	if z == nil {
		return nil
	}
	return &Entry{zip: z}
}

// display returns z's path, with control characters replaced so that they cannot act
// on a terminal.
func (z *zipNode) display() string {
	if z.above == nil {
		return z.archive.path
	}
	return z.above.display() + "/" + strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, z.name)
}

func (z *zipNode) open() (io.ReadCloser, error) {
	const encrypted = 1
	f := z.file
	switch packed, size := f.CompressedSize64, f.UncompressedSize64; {
	case f.Flags&encrypted != 0:
		return nil, fmt.Errorf("it is encrypted (%w); unpack the zip first", errors.ErrUnsupported)
	case f.Method != zip.Store && f.Method != zip.Deflate:
		return nil, fmt.Errorf("it is packed by method %d (%w); unpack the zip first", f.Method, errors.ErrUnsupported)
	case size > maxFileBytes:
		return nil, fmt.Errorf("%w: the zip gives it %d bytes, and the limit is %d GiB", errs.ErrTooLarge, size, maxFileBytes>>30)
	case packed > uint64(z.archive.size) || size/maxRatio > packed:
		return nil, fmt.Errorf("the zip is damaged: it claims to hold %d bytes in %d", size, packed)
	}
	return f.Open()
}

// openStored opens a file that is not compressed. It reads the file through once, since
// random access would never test its checksum.
func (z *zipNode) openStored() (File, error) {
	r, err := z.open()
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(io.Discard, r)
	if err := errors.Join(err, r.Close()); err != nil {
		return nil, err
	}
	offset, err := z.file.DataOffset()
	if err != nil {
		return nil, err
	}
	return nopCloser{io.NewSectionReader(z.archive.content, offset, z.entry().Size())}, nil
}
