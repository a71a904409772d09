package repair

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/files/flock"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv/pages"
)

const (
	pageSize        = pages.DefaultPageSize // the unit in which read errors are tracked
	indexCacheBytes = 4 << 20
)

// withFile runs fn on the file at path, which is locked against writers.
func withFile(path string, lockTimeout time.Duration, fn func(*file) error) error {
	// Opening a pipe could block.
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%w: it is not a regular file", errs.ErrNotWorld)
	}
	if err != nil {
		return named(path, err)
	}
	locked, err := flock.Open(path, os.O_RDONLY, flock.Shared, lockTimeout)
	if err != nil {
		return named(path, err)
	}
	defer func() { _ = flock.Close(locked) }() // nothing was written
	if info, err = locked.Stat(); err != nil {
		return named(path, err)
	}
	f, err := newFile(locked, info.Size())
	if err != nil {
		return named(path, err)
	}
	return fn(f)
}

func named(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", dburl.Redact(path), err)
}

// A file is a world's file, in any condition. A page that the disk cannot read
// is returned as zeros, so that callers see damage and never an I/O error.
type file struct {
	*pages.Inspection
	source     io.ReaderAt
	size       int64
	unreadable map[int64]bool // keyed by page number
	firstError error          // the first of the disk's read errors
}

func newFile(source io.ReaderAt, size int64) (f *file, err error) {
	f = &file{source: source, size: size, unreadable: map[int64]bool{}}
	f.Inspection, err = pages.Inspect(f, size)
	return f, err
}

// ReadAt implements [io.ReaderAt].
func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	// A failing disk can take seconds over each attempt, so once a read has failed,
	// read page by page and never try a bad page twice.
	if len(f.unreadable) == 0 {
		if n, err := f.source.ReadAt(p, offset); err == nil || errors.Is(err, io.EOF) {
			return n, err
		}
	}
	for done := 0; done < len(p); {
		at := offset + int64(done)
		piece := p[done:min(len(p), done+int(pageSize-at%pageSize))]
		if page := at / pageSize; !f.unreadable[page] {
			n, err := f.source.ReadAt(piece, at)
			if errors.Is(err, io.EOF) {
				return done + n, err
			} else if err != nil {
				f.unreadable[page], f.firstError = true, cmp.Or(f.firstError, named(fmt.Sprint("page ", page), err))
			}
		}
		if f.unreadable[at/pageSize] {
			clear(piece)
		}
		done += len(piece)
	}
	return len(p), nil
}

// read returns the bytes at offset: fewer than size if the file ends first.
func (f *file) read(offset int64, size int) []byte {
	b := make([]byte, max(0, min(int64(size), f.size-offset)))
	n, _ := f.ReadAt(b, offset)
	return b[:n]
}

// A tree is the values that one state of a file leads to, as a read-only
// [kv.Store]. Without a state or rows, every read is an error.
type tree struct {
	state *pages.File
	rows  *rows // in place of a state, to verify a world in a database

	// The last large value is cached, because reading each frame of a blob gets
	// the whole blob.
	bucket     string
	key, value []byte
}

var errNoTree = errs.Corrupt("no meta page leads to a world")

// Get implements [kv.Reader].
func (t *tree) Get(bucket string, key []byte) ([]byte, error) {
	if t.rows != nil {
		return t.rows.Get(bucket, key)
	}
	if t.state == nil {
		return nil, errNoTree
	}
	if t.value != nil && bucket == t.bucket && bytes.Equal(key, t.key) {
		return t.value, nil
	}
	value, err := t.state.Get(bucket, key)
	if len(value) > pageSize {
		t.bucket, t.key, t.value = bucket, bytes.Clone(key), value
	}
	return value, err
}

// Scan implements [kv.Reader].
func (t *tree) Scan(bucket string, start []byte, fn func(key, value []byte) bool) error {
	if t.rows != nil {
		return t.rows.Scan(bucket, start, fn)
	}
	if t.state == nil {
		return errNoTree
	}
	return t.state.Scan(bucket, start, fn)
}

func (t *tree) View(fn func(kv.Reader) error) error { return fn(t) }
func (*tree) Apply(kv.Batch) error                  { return errs.ErrReadOnly }
func (*tree) Close() error                          { return nil }

// walk calls the Bucket and Value of v on all that can be reached.
func (t *tree) walk(ctx context.Context, v pages.Visitor) (err error) {
	if t.rows != nil {
		return t.rows.walk(ctx, v)
	}
	if t.state != nil {
		_, err = t.state.Walk(ctx, v)
	}
	return err
}

// eachSeal calls fn on each intact seal that can be reached in a bucket, until ctx is done.
func (t *tree) eachSeal(ctx context.Context, bucket string, fn func(disk.Part)) {
	_ = t.walk(ctx, pages.Visitor{
		Bucket: func(name string) bool { return name == bucket },
		Value: func(_ string, key, value []byte) error {
			for part := range disk.Parts(key, value) {
				fn(part)
			}
			return nil
		},
	})
}

// hasUnknownBucket reports whether the state has a bucket that no world has.
func (t *tree) hasUnknownBucket(ctx context.Context) (found bool) {
	_, _ = t.state.Walk(ctx, pages.Visitor{Bucket: func(name string) bool { // it fails only if ctx is done
		found = found || !knownBucket(name)
		return false
	}})
	return found
}
