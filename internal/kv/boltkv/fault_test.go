package boltkv

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"syscall"
	"testing"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// private returns a pointer to an unexported field of s's bolt.DB. bbolt offers
// no other way to intercept its writes.
func private[T any](s *Store, names ...string) *T {
	v := reflect.ValueOf(s.guarded.db).Elem()
	for _, name := range names {
		v = v.FieldByName(name)
	}
	return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Interface().(*T)
}

// onWrite calls hook before each write, which an error prevents. It returns a
// function that undoes this.
func onWrite(s *Store, hook func(data []byte, offset int64) error) (undo func()) {
	field := private[func([]byte, int64) (int, error)](s, "ops", "writeAt")
	original := *field
	*field = func(data []byte, offset int64) (int, error) {
		if err := hook(data, offset); err != nil {
			return 0, &fs.PathError{Op: "write", Path: fileName, Err: err}
		}
		return original(data, offset)
	}
	return func() { *field = original }
}

func isMeta(offset int64) bool { return offset < 2*pageSize }

// failSync makes the sync fail that follows the data pages or the meta page.
func failSync(t *testing.T, s *Store, afterMeta bool) (undo func()) {
	closed, err := os.Open(s.file.Name())
	must(t, err)
	must(t, closed.Close())
	synced := private[*os.File](s, "file")
	undoHook := onWrite(s, func(_ []byte, offset int64) error {
		if isMeta(offset) == afterMeta {
			*synced = closed
		}
		return nil
	})
	return func() { undoHook(); *synced = s.file }
}

func TestFailureBeforeTheMetaPageChangesNothing(t *testing.T) {
	full := func(atMeta bool) func(*testing.T, *Store) func() {
		return func(_ *testing.T, s *Store) func() {
			return onWrite(s, func(_ []byte, offset int64) error {
				if isMeta(offset) == atMeta {
					return syscall.ENOSPC
				}
				return nil
			})
		}
	}
	for name, c := range map[string]struct {
		inject func(*testing.T, *Store) func()
		errno  error
	}{
		"data write":         {full(false), syscall.ENOSPC},
		"first sync":         {func(t *testing.T, s *Store) func() { return failSync(t, s, false) }, nil},
		"meta write refused": {full(true), syscall.ENOSPC},
	} {
		t.Run(name, func(t *testing.T) {
			path := sample(t)
			s := open(t, path, Options{})
			undo := c.inject(t, s)
			for range 2 {
				err := s.Apply(puts(sampleKeys, sampleKeys+200))
				if err == nil || errors.Is(err, errs.ErrOutcomeUnknown) {
					t.Errorf("Apply = %v, want a plain failure", err)
				} else if c.errno != nil {
					wantError(t, err, c.errno, "write: ")
				}
				*private[*os.File](s, "file") = s.file
			}
			undo()
			if n := count(t, s); n != sampleKeys {
				t.Errorf("%d keys after the failure, want %d", n, sampleKeys)
			}
			must(t, s.Apply(puts(sampleKeys, sampleKeys+1)))
			must(t, s.Close())

			s = open(t, path, Options{})
			must(t, s.Apply(nil))
			if n := count(t, s); n != sampleKeys+1 {
				t.Errorf("%d keys after reopening, want %d", n, sampleKeys+1)
			}
		})
	}
}

func TestFailureFromTheMetaPageOnEndsWriting(t *testing.T) {
	partial := func(size int) func(*testing.T, *Store) func() {
		return func(t *testing.T, s *Store) func() {
			return onWrite(s, func(data []byte, offset int64) error {
				if !isMeta(offset) {
					return nil
				}
				patch(t, s.file.Name(), 0, offset, data[:size])
				return syscall.EIO
			})
		}
	}
	for name, c := range map[string]struct {
		inject func(*testing.T, *Store) func()
		keys   int
	}{
		"second sync":       {func(t *testing.T, s *Store) func() { return failSync(t, s, true) }, sampleKeys + 1},
		"meta write landed": {partial(512), sampleKeys + 1},
		"meta write torn":   {partial(72), sampleKeys},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, sample(t), Options{})
			undo := c.inject(t, s)
			wantError(t, s.Apply(puts(sampleKeys, sampleKeys+1)), errs.ErrOutcomeUnknown, "")
			undo()
			wantError(t, s.Apply(puts(0, 1)), errs.ErrOutcomeUnknown, "")
			wantError(t, s.Apply(nil), errs.ErrOutcomeUnknown, "")
			if n := count(t, s); n != c.keys {
				t.Errorf("read %d keys, want %d", n, c.keys)
			}
			must(t, s.Close())
		})
	}
}

func TestCrashAtAnyWriteKeepsTheOldState(t *testing.T) {
	path := sample(t)
	s := open(t, path, Options{})
	var images [][]byte
	onWrite(s, func([]byte, int64) error {
		images = append(images, read(t, path))
		return nil
	})
	must(t, s.Apply(puts(sampleKeys-100, sampleKeys+100)))
	for i, image := range append(images, read(t, path)) {
		want := sampleKeys
		if i == len(images) {
			want += 100
		}
		crashed := filepath.Join(t.TempDir(), fileName)
		must(t, os.WriteFile(crashed, image, 0o666))
		s := open(t, crashed, noSync)
		must(t, s.Apply(nil))
		if n := count(t, s); n != want {
			t.Errorf("after %d writes: %d keys, want %d", i, n, want)
		}
	}
}

func TestErrnoIsRecoveredFromBboltsText(t *testing.T) {
	cause := &fs.PathError{Op: "truncate", Path: fileName, Err: syscall.EFBIG}
	err := withoutPath(fmt.Errorf("file resize error: %s", cause.Error()))
	wantError(t, err, syscall.EFBIG, "file resize error: ")
}
