package store_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2])
}

// BenchmarkScatteredBatch commits durable batches of 1000 edits scattered over a
// cached world, in turn with bare bbolt commits of one small value, and reports
// the ratio of their medians and of their totals.
func BenchmarkScatteredBatch(b *testing.B) {
	for name, area := range map[string]voxel.Box{
		"32 chunks":  box(-64, 0, -64, 64, 64, 64),
		"864 chunks": box(-192, 0, -192, 192, 192, 192),
	} {
		b.Run(name, func(b *testing.B) { benchmarkScattered(b, area) })
	}
}

func benchmarkScattered(b *testing.B, area voxel.Box) {
	w, size := newWorld(b, nil), area.Size()
	ground := area
	ground.Max.Y = size.Y * 2 / 3
	update(b, w, func(tx *store.Tx) { check(b, tx.Fill(ground, stone)) })
	bare, err := bolt.Open(filepath.Join(b.TempDir(), "bare.db"), 0o600, nil)
	check(b, err)
	defer func() { _ = bare.Close() }()

	r := rand.New(rand.NewPCG(1, 2))
	var ours, theirs []time.Duration
	var oursTotal, theirsTotal time.Duration
	for b.Loop() {
		start := time.Now()
		check(b, w.Update(func(tx *store.Tx) (err error) {
			for i := 0; i < 1000 && err == nil; i++ {
				p := area.Min.Add(voxel.At(r.IntN(size.X), r.IntN(size.Y), r.IntN(size.Z)))
				err = tx.Poke(p, voxel.Block(voxel.BlockID(r.IntN(16))))
			}
			return err
		}))
		middle := time.Now()
		check(b, bare.Update(func(tx *bolt.Tx) error {
			bucket, err := tx.CreateBucketIfNotExists([]byte("b"))
			if err != nil {
				return err
			}
			return bucket.Put([]byte("key"), []byte{byte(len(ours))})
		}))
		batch, commit := middle.Sub(start), time.Since(middle)
		ours, theirs = append(ours, batch), append(theirs, commit)
		oursTotal, theirsTotal = oursTotal+batch, theirsTotal+commit
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ours)/1e3, "µs/batch")
	b.ReportMetric(median(ours)/median(theirs), "×bbolt-median")
	b.ReportMetric(float64(oursTotal)/float64(theirsTotal), "×bbolt-mean")
}

// BenchmarkComponentsInOneChunk reports how the cost of a component grows with
// the number that one transaction puts in a chunk. It should not.
func BenchmarkComponentsInOneChunk(b *testing.B) {
	w, value := newWorld(b, nil), make([]byte, 1000)
	each := func(n int) float64 {
		start := time.Now()
		wantErr(b, w.Update(func(tx *store.Tx) error {
			for i := range n {
				check(b, tx.SetComponent(chunk.Index(i).Local(), "c", value))
			}
			return errRollback
		}), errRollback)
		return float64(time.Since(start)) / float64(n)
	}
	var few, many float64
	for b.Loop() {
		few, many = few+each(500), many+each(8000)
	}
	b.ReportMetric(many/few, "×cost-at-16×")
}

// BenchmarkDurableCommit makes durable commits of a few sizes, with and without WAL.
func BenchmarkDurableCommit(b *testing.B) {
	area := box(-192, 0, -192, 192, 192, 192)
	for _, edits := range []int{1, 64, 1000} {
		for _, wal := range []bool{false, true} {
			b.Run(fmt.Sprintf("edits=%d/WAL=%t", edits, wal), func(b *testing.B) {
				w, r, size := newWorld(b, &store.Options{WAL: wal}), rand.New(rand.NewPCG(1, 2)), area.Size()
				update(b, w, func(tx *store.Tx) { check(b, tx.Fill(area, stone)) })
				var times []time.Duration
				for b.Loop() {
					start := time.Now()
					check(b, w.Update(func(tx *store.Tx) (err error) {
						for i := 0; i < edits && err == nil; i++ {
							p := area.Min.Add(voxel.At(r.IntN(size.X), r.IntN(size.Y), r.IntN(size.Z)))
							err = tx.Poke(p, voxel.Block(voxel.BlockID(2+r.IntN(16))))
						}
						return err
					}))
					times = append(times, time.Since(start))
				}
				b.ReportMetric(median(times)/1e3, "µs-median")
				b.ReportMetric(float64(times[len(times)*99/100])/1e3, "µs-p99")
			})
		}
	}
}
