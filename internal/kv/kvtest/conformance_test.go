package kvtest_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv"
	"github.com/voxeldb/voxeldb/internal/kv/kvtest"
)

// A subject is a store that can be closed and opened again.
type subject struct {
	kv.Store
	open func() kv.Store
}

func TestConformance(t *testing.T) {
	stores := map[string]func(*testing.T) *subject{
		"memory": func(*testing.T) *subject {
			s := &subject{Store: kvtest.NewMemory()}
			s.open = func() kv.Store { return s.Store.(*kvtest.Memory).Clone() }
			return s
		},
		"bolt": func(t *testing.T) *subject {
			path, options := filepath.Join(t.TempDir(), "w.db"), boltkv.Options{NoSync: true}
			store, err := boltkv.Create(path, options)
			must(t, err)
			return &subject{store, func() kv.Store {
				store, err := boltkv.Open(path, options)
				must(t, err)
				return store
			}}
		},
	}
	behaviours := map[string]func(*testing.T, *subject){
		"MissingBucketIsEmpty":        missingBucketIsEmpty,
		"AgreesWithAMap":              agreesWithAMap,
		"FailedBatchChangesNothing":   failedBatchChangesNothing,
		"KeepsNoSliceOfABatch":        keepsNoSliceOfABatch,
		"ViewsSeeWholeBatches":        viewsSeeWholeBatches,
		"ViewPassesOnErrorsAndPanics": viewPassesOnErrorsAndPanics,
		"RefusesUseAfterClose":        refusesUseAfterClose,
	}
	for storeName, create := range stores {
		for name, test := range behaviours {
			t.Run(storeName+"/"+name, func(t *testing.T) {
				s := create(t)
				defer func() { _ = s.Close() }()
				test(t, s)
			})
		}
	}
}

func missingBucketIsEmpty(t *testing.T, s *subject) {
	var b kv.Batch
	b.Delete("b", []byte("k"))
	b.DeleteRange("b", nil, []byte("z"))
	must(t, s.Apply(b))
	must(t, s.Apply(nil))
	if got := get(t, s, "b", "k"); got != nil {
		t.Errorf("Get = %q, want nil", got)
	}
	if got := scan(t, s, "b", "", 10); got != nil {
		t.Errorf("Scan = %q, want nothing", got)
	}
}

// agreesWithAMap grows and shrinks buckets between inline and three levels.
// Each reopening makes the bolt store check its structure.
func agreesWithAMap(t *testing.T, s *subject) {
	rng := rand.New(rand.NewPCG(1, 2))
	model := map[string]map[string]string{"a": {}, "b": {}}
	key := func(i int) string { return fmt.Sprintf("%04d%0*d", i, i%7*30, 0) }
	for round := range 80 {
		var b kv.Batch
		size := []int{1, 5, 40, 3000}[rng.IntN(4)]
		for range size {
			bucket, i := []string{"a", "b"}[rng.IntN(2)], rng.IntN(2000)
			k := key(i)
			switch {
			case rng.IntN(size) == 0:
				if rng.IntN(4) == 0 {
					k = ""
				}
				end := key(max(0, i-20+rng.IntN(2000)))
				b.DeleteRange(bucket, []byte(k), []byte(end))
				maps.DeleteFunc(model[bucket], func(x, _ string) bool { return k <= x && x < end })
			case rng.IntN(4) == 0:
				b.Delete(bucket, []byte(k))
				delete(model[bucket], k)
			default:
				v := fmt.Sprintf("%0*d", rng.IntN(100)+rng.IntN(50)/49*9000, len(b))
				b.Put(bucket, []byte(k), []byte(v))
				model[bucket][k] = v
			}
		}
		must(t, s.Apply(b))
		if round%2 == 0 {
			must(t, s.Close())
			s.Store = s.open()
		}
		for bucket, m := range model {
			var want []string
			start, limit := "", len(m)+1
			if round%3 == 0 {
				start, limit = key(rng.IntN(2000)), 1+rng.IntN(100)
			}
			for _, k := range slices.Sorted(maps.Keys(m)) {
				if k >= start && len(want) < limit {
					want = append(want, k+"="+m[k])
				}
			}
			if got := scan(t, s, bucket, start, limit); !slices.Equal(got, want) {
				t.Fatalf("round %d: Scan(%q, %q) gave %d entries that differ from the model's %d",
					round, bucket, start, len(got), len(want))
			}
			for range 50 {
				k := key(rng.IntN(2000))
				if got := get(t, s, bucket, k); string(got) != m[k] || (got == nil) != (m[k] == "") {
					t.Fatalf("round %d: Get(%q, %q) = %q, want %q", round, bucket, k, got, m[k])
				}
			}
		}
	}
}

func failedBatchChangesNothing(t *testing.T, s *subject) {
	must(t, s.Apply(put("k", "old")))
	if err := s.Apply(append(put("k", "new"), put("", "v")...)); err == nil {
		t.Error("an empty key was accepted")
	}
	long := string(make([]byte, 32769))
	if err := s.Apply(append(put("k", "new"), put(long, "v")...)); !errors.Is(err, errs.ErrTooLarge) {
		t.Errorf("a long key gave %v, want ErrTooLarge", err)
	}
	must(t, s.Apply(put("l", "later")))
	if got, want := scan(t, s, "b", "", 10), []string{"k=old", "l=later"}; !slices.Equal(got, want) {
		t.Errorf("Scan = %q, want %q", got, want)
	}
}

func keepsNoSliceOfABatch(t *testing.T, s *subject) {
	b := put("k", "v")
	must(t, s.Apply(b))
	b[0].Key[0], b[0].Value[0] = 'x', 'x'
	if got := get(t, s, "b", "k"); string(got) != "v" {
		t.Errorf("Get = %q, want v", got)
	}
}

func viewsSeeWholeBatches(t *testing.T, s *subject) {
	var readers sync.WaitGroup
	done := make(chan struct{})
	defer readers.Wait()
	defer close(done)
	for range 3 {
		readers.Go(func() {
			for {
				err := s.View(func(r kv.Reader) error {
					a, errA := r.Get("a", []byte("k"))
					b, errB := r.Get("b", []byte("k"))
					if !bytes.Equal(a, b) {
						return errors.New("saw half a batch")
					}
					return errors.Join(errA, errB)
				})
				if err != nil {
					t.Error(err)
					return
				}
				select {
				case <-done:
					return
				default:
				}
			}
		})
	}
	for i := range 30 {
		var b kv.Batch
		value := bytes.Repeat([]byte{byte(i)}, 1+i*100)
		b.Put("a", []byte("k"), value)
		b.Put("b", []byte("k"), value)
		must(t, s.Apply(b))
	}
}

func viewPassesOnErrorsAndPanics(t *testing.T, s *subject) {
	want := errors.New("mine")
	if err := s.View(func(kv.Reader) error { return want }); !errors.Is(err, want) {
		t.Errorf("View = %v, want %v", err, want)
	}
	defer func() {
		if got := recover(); got != "mine" {
			t.Errorf("recovered %v, want mine", got)
		}
		must(t, s.Apply(put("k", "v")))
		must(t, s.Close())
	}()
	_ = s.View(func(kv.Reader) error { panic("mine") })
}

func refusesUseAfterClose(t *testing.T, s *subject) {
	must(t, s.Close())
	for name, err := range map[string]error{
		"View":  s.View(func(kv.Reader) error { return nil }),
		"Apply": s.Apply(nil),
		"Close": s.Close(),
	} {
		if !errors.Is(err, errs.ErrClosed) {
			t.Errorf("%s = %v, want ErrClosed", name, err)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(key, value string) (b kv.Batch) {
	b.Put("b", []byte(key), []byte(value))
	return b
}

func get(t *testing.T, s kv.Store, bucket, key string) (value []byte) {
	t.Helper()
	must(t, s.View(func(r kv.Reader) error {
		v, err := r.Get(bucket, []byte(key))
		value = bytes.Clone(v)
		return err
	}))
	return value
}

func scan(t *testing.T, s kv.Store, bucket, start string, limit int) (entries []string) {
	t.Helper()
	must(t, s.View(func(r kv.Reader) error {
		return r.Scan(bucket, []byte(start), func(k, v []byte) bool {
			entries = append(entries, string(k)+"="+string(v))
			return len(entries) < limit
		})
	}))
	return entries
}
