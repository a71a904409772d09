package boltkv

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/files/flock"
)

// untouched returns a check that path has kept its bytes and time, and that no
// lock or descriptor has leaked.
func untouched(t *testing.T, path string) func() {
	t.Helper()
	descriptors := func() int {
		if runtime.GOOS != "linux" {
			return 0
		}
		entries, _ := os.ReadDir("/proc/self/fd")
		return len(entries)
	}
	past := time.Unix(1e9, 0)
	must(t, os.Chtimes(path, past, past))
	data, before := read(t, path), descriptors()
	return func() {
		t.Helper()
		info, err := os.Stat(path)
		must(t, err)
		if !bytes.Equal(read(t, path), data) || !info.ModTime().Equal(past) && runtime.GOOS != "windows" {
			t.Error("the file was written")
		}
		if after := descriptors(); after > before {
			t.Errorf("%d descriptors leaked", after-before)
		}
		f, err := flock.Open(path, os.O_RDWR, flock.Exclusive, 0)
		must(t, err)
		must(t, flock.Close(f))
	}
}

func writeForeign(t *testing.T, path string, options *bolt.Options) {
	t.Helper()
	must(t, os.RemoveAll(path))
	db, err := bolt.Open(path, 0o666, options)
	must(t, err)
	must(t, db.Update(func(tx *bolt.Tx) error {
		b, err := tx.CreateBucket([]byte("theirs"))
		if err != nil {
			return err
		}
		return b.Put(key(0), value(0))
	}))
	must(t, db.Close())
}

func TestOpenRefusesBadFilesUntouched(t *testing.T) {
	m := meta(t, sample(t))
	type damage func(*testing.T, string)
	cut := func(size int64) damage {
		return func(t *testing.T, path string) { must(t, os.Truncate(path, size)) }
	}
	replace := func(data []byte) damage {
		return func(t *testing.T, path string) { must(t, os.WriteFile(path, data, 0o666)) }
	}
	overwrite := func(offset int64, data ...byte) damage {
		return func(t *testing.T, path string) { patch(t, path, 0, offset, data) }
	}
	hugeCount := func(t *testing.T, path string) {
		patch(t, path, meta(t, path).Freelist, 10, order.AppendUint64([]byte{0xFF, 0xFF, 0, 0, 0, 0}, 1<<40))
	}
	badFreelist := func(t *testing.T, path string) { patch(t, path, meta(t, path).Freelist, 8, []byte{0x40}) }
	for name, c := range map[string]struct {
		damage damage
		target error
		words  string
	}{
		"empty":            {cut(0), errs.ErrNotWorld, "the file is empty"},
		"short text":       {replace([]byte("hi")), errs.ErrNotWorld, "not a database"},
		"long text":        {replace(bytes.Repeat([]byte("text"), 1e4)), errs.ErrNotWorld, "not a database"},
		"zeros":            {replace(make([]byte, 1e5)), errs.ErrNotWorld, "not a database"},
		"cut in meta 0":    {cut(40), errs.ErrCorrupt, "truncated"},
		"cut after meta 0": {cut(pageSize), errs.ErrCorrupt, "truncated"},
		"cut by a byte":    {cut(m.Size() - 1), errs.ErrCorrupt, "truncated"},
		"meta 0 magic":     {overwrite(16, 0), errs.ErrCorrupt, "page 0: meta page"},
		"meta 0 body":      {overwrite(70, 1), errs.ErrCorrupt, "page 0: meta page"},
		"meta 1 body":      {overwrite(pageSize+70, 1), errs.ErrCorrupt, "page 1: meta page"},
		"meta 1 header":    {overwrite(pageSize+8, 7), errs.ErrCorrupt, "page 1: meta page"},
		"both metas":       {overwrite(0, make([]byte, 2*pageSize)...), errs.ErrCorrupt, "page 0: meta page"},
		"freelist count":   {hugeCount, errs.ErrCorrupt, "freelist cannot hold"},
		"freelist flags":   {badFreelist, errs.ErrCorrupt, "should be the freelist"},
	} {
		t.Run(name, func(t *testing.T) {
			path := sample(t)
			c.damage(t, path)
			defer untouched(t, path)()
			for _, o := range []Options{{}, {ReadOnly: true}} {
				_, err := Open(path, o)
				wantError(t, err, c.target, c.words)
			}
		})
	}
}

func TestOpenNeverCreates(t *testing.T) {
	path := filepath.Join(t.TempDir(), fileName)
	_, err := Open(path, Options{})
	wantError(t, err, fs.ErrNotExist, "")
	must(t, os.Mkdir(path, 0o777))
	_, err = Open(path, Options{})
	wantError(t, err, errs.ErrNotWorld, "it is a directory")
}

func TestCreateNeverOverwrites(t *testing.T) {
	path := sample(t)
	defer untouched(t, path)()
	_, err := Create(path, Options{})
	wantError(t, err, fs.ErrExist, "")
}

func TestReadingAForeignFileWritesNothing(t *testing.T) {
	for _, options := range []bolt.Options{{PageSize: 16384}, {NoFreelistSync: true}} {
		path := filepath.Join(t.TempDir(), fileName)
		writeForeign(t, path, &options)
		checkUntouched := untouched(t, path)
		s := open(t, path, Options{})
		if got, err := get(s, key(0)); got != nil || err != nil {
			t.Errorf("Get = %q, %v; want nothing", got, err)
		}
		must(t, s.Close())
		checkUntouched()
	}
}

func TestReadersShareAndAWriterExcludes(t *testing.T) {
	path, readOnly := sample(t), Options{ReadOnly: true}
	defer untouched(t, path)()

	first, second := open(t, path, readOnly), open(t, path, readOnly)
	synctest.Test(t, func(t *testing.T) {
		_, err := Open(path, Options{})
		wantError(t, err, errs.ErrLocked, "")
	})
	wantError(t, first.Apply(puts(0, 1)), errs.ErrReadOnly, "")
	if n := count(t, second); n != sampleKeys {
		t.Errorf("read %d keys, want %d", n, sampleKeys)
	}
	must(t, errors.Join(first.Close(), second.Close()))

	writer := open(t, path, Options{})
	_, err := Open(path, readOnly)
	wantError(t, err, errs.ErrLocked, "")
	must(t, writer.Close())
}

func TestCloseCutsTheUnusedTail(t *testing.T) {
	s, path := create(t, Options{})
	must(t, s.Apply(puts(0, 1)))
	if size := len(read(t, path)); size > 2*allocSize {
		t.Errorf("one key takes %d bytes while open", size)
	}
	must(t, s.Close())
	if size := len(read(t, path)); size != 6*pageSize {
		t.Errorf("one key takes %d bytes, want 6 pages", size)
	}
	s = open(t, path, Options{})
	must(t, s.Apply(puts(1, 100)))
	if n := count(t, s); n != 100 {
		t.Errorf("read %d keys, want 100", n)
	}
}
