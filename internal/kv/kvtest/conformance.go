// Package kvtest is the conformance test for implementations of [kv.Store].
package kvtest

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// A Subject is a store under test.
type Subject struct {
	kv.Store
	// Reopen opens the same data again, after the store has been closed.
	Reopen func() kv.Store
	// ReopenReadOnly is like Reopen, for a store that refuses writes. It is nil if
	// the engine has no such mode.
	ReopenReadOnly func() kv.Store
	// Remote says that each read may take a round trip, and that the store has no tree of its
	// own to grow and shrink. It then gets fewer random batches.
	Remote bool
}

// Run checks that a storage engine keeps the contract of [kv.Store]. Each subtest
// calls create for a new, empty store, and closes it afterwards.
func Run(t *testing.T, create func(*testing.T) Subject) {
	behaviours := map[string]func(*testing.T, *Subject){
		"EmptyBatchChangesNothing":        emptyBatchChangesNothing,
		"EmptyBatchIsRefusedLikeAnyOther": emptyBatchIsRefusedLikeAnyOther,
		"MissingBucketIsEmpty":            missingBucketIsEmpty,
		"AgreesWithAMap":                  agreesWithAMap,
		"FailedBatchChangesNothing":       failedBatchChangesNothing,
		"KeepsNoSliceOfABatch":            keepsNoSliceOfABatch,
		"ViewsSeeWholeBatches":            viewsSeeWholeBatches,
		"ViewPassesOnErrorsAndPanics":     viewPassesOnErrorsAndPanics,
		"RefusesUseAfterClose":            refusesUseAfterClose,
	}
	for name, test := range behaviours {
		t.Run(name, func(t *testing.T) {
			s := create(t)
			defer func() { _ = s.Close() }() // the test may have closed it
			test(t, &s)
		})
	}
}

func emptyBatchChangesNothing(t *testing.T, s *Subject) {
	must(t, s.Apply(nil))
	must(t, s.Apply(put("k", "v")))
	must(t, s.Apply(nil))
	must(t, s.Apply(kv.Batch{}))
	if got, want := scan(t, s, "b", "", 10), []string{"k=v"}; !slices.Equal(got, want) {
		t.Errorf("Scan = %q, want %q", got, want)
	}
}

func emptyBatchIsRefusedLikeAnyOther(t *testing.T, s *Subject) {
	wantRefusal := func(want error) {
		t.Helper()
		for _, b := range []kv.Batch{nil, {}, put("k", "v")} {
			if err := s.Apply(b); !errors.Is(err, want) {
				t.Errorf("Apply of %d writes = %v, want %v", len(b), err, want)
			}
		}
	}
	must(t, s.Close())
	wantRefusal(errs.ErrClosed)
	if s.ReopenReadOnly != nil {
		s.Store = s.ReopenReadOnly()
		wantRefusal(errs.ErrReadOnly)
	}
}

func missingBucketIsEmpty(t *testing.T, s *Subject) {
	var b kv.Batch
	b.Delete("b", []byte("k"))
	b.DeleteRange("b", nil, []byte("z"))
	must(t, s.Apply(b))
	if got := get(t, s, "b", "k"); got != nil {
		t.Errorf("Get = %q, want nil", got)
	}
	if got := scan(t, s, "b", "", 10); got != nil {
		t.Errorf("Scan = %q, want nothing", got)
	}
}

// agreesWithAMap compares the store with a map through random batches and
// reopenings. The sizes take a bbolt bucket from inline to three levels and back.
func agreesWithAMap(t *testing.T, s *Subject) {
	rng := rand.New(rand.NewPCG(1, 2))
	model := map[string]map[string]string{"a": {}, "b": {}}
	key := func(i int) string { return fmt.Sprintf("%04d%0*d", i, i%7*30, 0) }
	rounds := 80
	if testing.Short() {
		rounds = 12
	} else if s.Remote {
		rounds = 24
	}
	for round := range rounds {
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
			s.Store = s.Reopen()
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

func failedBatchChangesNothing(t *testing.T, s *Subject) {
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

func keepsNoSliceOfABatch(t *testing.T, s *Subject) {
	b := put("k", "v")
	must(t, s.Apply(b))
	b[0].Key[0], b[0].Value[0] = 'x', 'x'
	if got := get(t, s, "b", "k"); string(got) != "v" {
		t.Errorf("Get = %q, want v", got)
	}
}

func viewsSeeWholeBatches(t *testing.T, s *Subject) {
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

func viewPassesOnErrorsAndPanics(t *testing.T, s *Subject) {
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

func refusesUseAfterClose(t *testing.T, s *Subject) {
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
