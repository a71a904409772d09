package boltkv

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv/pages"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	fileName   = "world.db"
	sampleKeys = 1000
)

var (
	order  = binary.NativeEndian
	noSync = Options{NoSync: true}
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError checks that err is target, has the given words, and omits the path.
func wantError(t *testing.T, err, target error, words string) {
	t.Helper()
	if !errors.Is(err, target) || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), fileName) {
		t.Errorf("got %v; want %q, with %q and without the path", err, target, words)
	}
}

func key(i int) []byte { return fmt.Appendf(nil, "%08d", i) }

func value(i int) []byte { return fmt.Appendf(nil, "<%098d>", i) }

// puts writes the keys from start up to end to bucket "b".
func puts(start, end int) (b kv.Batch) {
	for i := start; i < end; i++ {
		b.Put("b", key(i), value(i))
	}
	return b
}

func create(t testing.TB, o Options) (*Store, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), fileName)
	s, err := Create(path, o)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s, path
}

func open(t testing.TB, path string, o Options) *Store {
	t.Helper()
	s, err := Open(path, o)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// sample returns a closed file with sampleKeys keys and some free pages.
func sample(t testing.TB) string {
	t.Helper()
	s, path := create(t, noSync)
	must(t, s.Apply(puts(0, sampleKeys)))
	must(t, s.Apply(puts(0, 1)))
	must(t, s.Close())
	return path
}

func get(s *Store, key []byte) (value []byte, err error) {
	err = s.View(func(r kv.Reader) error {
		v, err := r.Get("b", key)
		value = bytes.Clone(v)
		return err
	})
	return value, err
}

// count returns the number of keys, which must be those of puts(0, n).
func count(t *testing.T, s *Store) (n int) {
	t.Helper()
	must(t, s.View(func(r kv.Reader) error {
		return r.Scan("b", nil, func(k, v []byte) bool {
			if !bytes.Equal(k, key(n)) || !bytes.Equal(v, value(n)) {
				t.Errorf("entry %d is %q = %q", n, k, v)
			}
			n++
			return true
		})
	}))
	return n
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func meta(t testing.TB, path string) pages.Meta {
	t.Helper()
	data := read(t, path)
	f, err := pages.Open(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	return f.Meta()
}

// patch overwrites part of a page in place.
func patch(t *testing.T, path string, page pages.ID, offset int64, data []byte) {
	t.Helper()
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	_, err = f.WriteAt(data, int64(page)*pageSize+offset)
	must(t, errors.Join(err, f.Close()))
}

// leafOf returns the page that holds value(i), which was written only once.
func leafOf(t *testing.T, path string, i int) pages.ID {
	return pages.ID(bytes.Index(read(t, path), value(i)) / pageSize)
}
