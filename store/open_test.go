package store_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// tamper changes a closed world behind its back.
func tamper(t failer, path string, fn func(*bolt.Tx) error) {
	t.Helper()
	db, err := bolt.Open(path, 0o600, nil)
	check(t, err)
	check(t, errors.Join(db.Update(fn), db.Close()))
}

func TestRefusedFilesGetTheirOwnErrorAndStayUntouched(t *testing.T) {
	world := func(t *testing.T, path string) {
		w := openAt(t, path, &store.Options{Shape: schema.Tiny})
		check(t, w.Poke(voxel.At(1, 2, 3), stone))
		check(t, w.Close())
	}
	for name, c := range map[string]struct {
		make func(t *testing.T, path string)
		want error
		says string
	}{
		"empty": {func(t *testing.T, path string) { check(t, os.WriteFile(path, nil, 0o600)) }, store.ErrNotWorld, "empty"},
		"text": {func(t *testing.T, path string) {
			check(t, os.WriteFile(path, bytes.Repeat([]byte("hello\n"), 9000), 0o600))
		}, store.ErrNotWorld, "not a"},
		"foreign bbolt": {func(t *testing.T, path string) {
			tamper(t, path, func(tx *bolt.Tx) error {
				b, err := tx.CreateBucket([]byte("meta"))
				return errors.Join(err, b.Put([]byte("state"), []byte("theirs")))
			})
		}, store.ErrNotWorld, "another program"},
		"truncated": {func(t *testing.T, path string) {
			world(t, path)
			check(t, os.Truncate(path, fileSize(t, path)-4096))
		}, store.ErrCorrupt, "truncated"},
		"newer": {func(t *testing.T, path string) {
			world(t, path)
			var b kv.Batch
			disk.PutMeta(&b, "voxeldb", 0, binary.BigEndian.AppendUint32(nil, schema.FormatVersion+1))
			tamper(t, path, func(tx *bolt.Tx) error { return tx.Bucket([]byte("meta")).Put(b[0].Key, b[0].Value) })
		}, store.ErrNewerFormat, "upgrade"},
		"locked":      {func(t *testing.T, path string) { openAt(t, path, nil) }, store.ErrLocked, "in use"},
		"wrong shape": {world, store.ErrWrongShape, "wraps at 1024"},
	} {
		t.Run(name, func(t *testing.T) {
			path := tempPath(t)
			c.make(t, path)
			before := readFile(t, path)
			for _, readOnly := range []bool{false, true} {
				_, err := store.Open(path, &store.Options{Shape: schema.Small, ReadOnly: readOnly})
				wantErr(t, err, c.want)
				if message, named := strings.CutPrefix(err.Error(), path+": "); !named || !strings.Contains(message, c.says) {
					t.Errorf("%q should name the file and say %q", err, c.says)
				}
			}
			equal(t, "file is untouched", bytes.Equal(readFile(t, path), before), true)
		})
	}
}

func TestOpenCreatesNothingUnlessItMay(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "world.db")
	for _, o := range []store.Options{{ReadOnly: true}, {MustExist: true}} {
		_, err := store.Open(path, &o)
		wantErr(t, err, fs.ErrNotExist)
	}
	for _, o := range []store.Options{
		{Shape: schema.Shape{SizeX: 100}}, {Shape: schema.Shape{MinY: 5, MaxY: 5}}, {CacheBytes: -1}, {SyncInterval: -1},
	} {
		if _, err := store.Open(path, &o); err == nil {
			t.Errorf("opened with %+v", o)
		}
	}
	_, err := store.Open(filepath.Join(dir, "missing", "world.db"), nil)
	wantErr(t, err, fs.ErrNotExist)
	entries, err := os.ReadDir(dir)
	check(t, err)
	equal(t, "files left", len(entries), 0)
}

func TestAWorldClosedAtOnceIsWholeAndOneFile(t *testing.T) {
	for _, interval := range []time.Duration{0, time.Hour} {
		w := newWorld(t, &store.Options{Shape: schema.Small, SyncInterval: interval})
		check(t, w.Poke(voxel.At(-1, 7, 9), stone))
		w = reopen(t, w, nil)
		wantCell(t, w, voxel.At(2047, 7, 9), stone)
		equal(t, "shape", w.Shape(), schema.Small)
		equal(t, "journal", w.Stats().JournalBytes, 0)
		entries, err := os.ReadDir(filepath.Dir(w.Path()))
		check(t, err)
		equal(t, "files", len(entries), 1)
	}
}

func TestRacingCreatorsShareOneWorld(t *testing.T) {
	path := tempPath(t)
	var wg sync.WaitGroup
	for i := range 4 {
		wg.Go(func() {
			w, err := store.Open(path, &store.Options{LockTimeout: time.Minute})
			if err == nil {
				err = errors.Join(w.Poke(voxel.At(i, 0, 0), stone), w.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	w := openAt(t, path, nil)
	for i := range 4 {
		wantCell(t, w, voxel.At(i, 0, 0), stone)
	}
}

func TestReadersShareAWorldAndCannotWrite(t *testing.T) {
	w := newWorld(t, nil)
	check(t, w.Poke(voxel.Pos{}, stone))
	a := reopen(t, w, &store.Options{ReadOnly: true})
	b := openAt(t, w.Path(), &store.Options{ReadOnly: true})
	wantCell(t, b, voxel.Pos{}, stone)
	wantErr(t, a.Poke(voxel.Pos{}, dirt), store.ErrReadOnly)
	check(t, a.Sync())
	synctest.Test(t, func(t *testing.T) { wantErr(t, errOf(store.Open(w.Path(), nil)), store.ErrLocked) })
}

func TestAWriterWaitsForAReaderButNotForAWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader := reopen(t, newWorld(t, nil), &store.Options{ReadOnly: true})
		time.AfterFunc(2*time.Second, func() { _ = reader.Close() })
		check(t, openAt(t, reader.Path(), nil).Poke(voxel.Pos{}, stone))
		start := time.Now()
		wantErr(t, errOf(store.Open(reader.Path(), nil)), store.ErrLocked)
		equal(t, "the second writer's wait on the fake clock", time.Since(start), 0)
	})
}

func TestOpeningAndClosingWritesNothing(t *testing.T) {
	w := newWorld(t, nil)
	check(t, errors.Join(w.Poke(voxel.Pos{}, stone), w.Close()))
	before := readFile(t, w.Path())
	w = openAt(t, w.Path(), nil)
	check(t, errors.Join(w.Poke(voxel.Pos{}, stone), w.Sync(), w.Close()))
	equal(t, "file is untouched", bytes.Equal(readFile(t, w.Path()), before), true)
}
