package pages

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	bolt "go.etcd.io/bbolt"
)

func TestGetFindsWhatBboltWrote(t *testing.T) {
	for _, pageSize := range []int{testPageSize, 4096, 16384} {
		for _, f := range build(t, bolt.Options{PageSize: pageSize}, fill).files() {
			expect := func(bucket string, key, want []byte) {
				t.Helper()
				if got, err := f.Get(bucket, key); err != nil || !bytes.Equal(got, want) || (got == nil) != (want == nil) {
					t.Fatalf("Get(%q, %q) = %q, %v; want %q", bucket, key, got, err, want)
				}
			}
			for i := range treeKeys {
				expect("tree", treeKey(i), treeValue(i))
				expect("tree", append(treeKey(i), 0), nil)
			}
			expect("tree", nil, nil)
			expect("inline", []byte("b"), []byte("2"))
			expect("inline", []byte("c"), nil)
			expect("empty", []byte("a"), nil)
			expect("missing", []byte("a"), nil)
		}
	}
}

func TestScanRunsFromItsStartUntilStopped(t *testing.T) {
	for _, f := range sample(t).files() {
		for i := range treeKeys {
			for skip, start := range [][]byte{treeKey(i), append(treeKey(i), 0)} {
				next, end := i+skip, min(i+skip+12, treeKeys)
				must(t, f.Scan("tree", start, func(k, v []byte) bool {
					if !bytes.Equal(k, treeKey(next)) || !bytes.Equal(v, treeValue(next)) {
						t.Fatalf("from %q: got %q, want key %d", start, k, next)
					}
					next++
					return next < end
				}))
				if next != end {
					t.Fatalf("from %q: stopped before key %d, want %d", start, next, end)
				}
			}
		}
		var got []string
		for _, bucket := range []string{"empty", "inline", "missing"} {
			must(t, f.Scan(bucket, nil, func(k, v []byte) bool {
				got = append(got, string(k), string(v))
				return true
			}))
		}
		if want := []string{"a", "1", "b", "2"}; !slices.Equal(got, want) {
			t.Errorf("the small buckets hold %q, want %q", got, want)
		}
	}
}

func TestMappedGetDoesNotAllocate(t *testing.T) {
	f, key := sample(t).mapped(), treeKey(123)
	allocs := testing.AllocsPerRun(100, func() {
		_, _ = f.Get("tree", key)
		_, _ = f.Get("tree", key[:9])
		_, _ = f.Get("inline", key)
		_, _ = f.Get("missing", key)
	})
	if allocs != 0 {
		t.Errorf("%v allocations, want 0", allocs)
	}
}

type failingReader struct{ err error }

func (r failingReader) ReadAt([]byte, int64) (int, error) { return 0, r.err }

func TestReadErrorIsPassedOn(t *testing.T) {
	want := errors.New("no disk")
	if _, err := Open(failingReader{want}, 1<<20); !errors.Is(err, want) {
		t.Errorf("Open = %v, want %v", err, want)
	}
}
