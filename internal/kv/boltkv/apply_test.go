package boltkv

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/voxeldb/voxeldb/internal/kv"
)

func TestBatchThatChangesNothingCommitsNothing(t *testing.T) {
	path := sample(t)
	defer untouched(t, path)()
	s := open(t, path, Options{})
	var b kv.Batch
	must(t, s.Apply(b))
	b.Delete("b", key(sampleKeys))
	b.Delete("missing", key(0))
	b.DeleteRange("b", key(sampleKeys), key(2*sampleKeys))
	must(t, s.Apply(b))
	must(t, s.Close())
}

func TestLeavesAreWellFilled(t *testing.T) {
	const keys = 5000
	shuffled := puts(0, keys)
	rand.New(rand.NewPCG(1, 2)).Shuffle(keys, func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	for name, c := range map[string]struct {
		ops       kv.Batch
		batchSize int
		want      float64
	}{
		"appends":   {puts(0, keys), 3, 0.9},
		"bulk":      {shuffled, keys, 0.95},
		"scattered": {shuffled, 10, 0.6},
	} {
		s, _ := create(t, noSync)
		for b := range slices.Chunk(c.ops, c.batchSize) {
			must(t, s.Apply(b))
		}
		must(t, s.guarded.db.View(func(tx *bolt.Tx) error {
			stats := tx.Bucket([]byte("b")).Stats()
			if fill := float64(stats.LeafInuse) / float64(stats.LeafAlloc); fill < c.want || stats.KeyN != keys {
				t.Errorf("%s: %d keys fill %.2f of their leaves, want %d and %.2f", name, stats.KeyN, fill, keys, c.want)
			}
			return nil
		}))
	}
}

func TestBatchMayEmptyABucketAndRefillIt(t *testing.T) {
	s := open(t, sample(t), noSync)
	var b kv.Batch
	b.DeleteRange("b", key(100), key(sampleKeys))
	b.DeleteRange("b", nil, key(sampleKeys))
	must(t, s.Apply(append(b, puts(0, 3)...)))
	if n := count(t, s); n != 3 {
		t.Errorf("%d keys are left, want 3", n)
	}
}

func TestViewsGoOnWhileTheMappingGrows(t *testing.T) {
	defer func(size int) { initialMapSize = size }(initialMapSize)
	initialMapSize = 0
	s, _ := create(t, noSync)

	const step, total = 500, 10000
	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(func() {
		for i := 0; i < total; i += step {
			if err := s.Apply(puts(i, i+step)); err != nil {
				t.Error(err)
			}
		}
	})
	for n := 0; n < total && !t.Failed(); {
		if n = count(t, s); n%step != 0 {
			t.Fatalf("saw %d keys, which is part of a batch", n)
		}
	}
}

func BenchmarkViewAndGet(b *testing.B) {
	s, k := open(b, sample(b), Options{}), key(sampleKeys/2)
	b.ReportAllocs()
	for b.Loop() {
		if err := s.View(func(r kv.Reader) error { _, err := r.Get("b", k); return err }); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkAppend leaves out the syncs, which would hide Apply's overhead.
func BenchmarkAppend(b *testing.B) {
	b.Run("Apply", func(b *testing.B) {
		s, _ := create(b, noSync)
		for i := 0; b.Loop(); i++ {
			if err := s.Apply(puts(i, i+1)); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("bbolt", func(b *testing.B) {
		db, err := bolt.Open(filepath.Join(b.TempDir(), fileName), 0o666,
			&bolt.Options{NoSync: true, NoGrowSync: true, NoStatistics: true, FreelistType: bolt.FreelistMapType})
		must(b, err)
		for i := 0; b.Loop(); i++ {
			err := db.Update(func(tx *bolt.Tx) error {
				bucket, err := tx.CreateBucketIfNotExists([]byte("b"))
				if err != nil {
					return err
				}
				bucket.FillPercent = 1
				return bucket.Put(key(i), value(i))
			})
			if err != nil {
				b.Fatal(err)
			}
		}
		must(b, db.Close())
	})
}
