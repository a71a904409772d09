package lattice_test

import (
	"math"
	"runtime"
	"testing"

	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/lattice"
	"github.com/voxeldb/voxeldb/voxel"
)

// hills returns 512×512 columns of rolling ground, from 8 to 40 high.
func hills(b *testing.B) fixture {
	f := open(b, store.Options{})
	check(b, f.world.Update(func(tx *store.Tx) error {
		for p := range box(0, 0, 0, 512, 1, 512).All() {
			for p.Y = range int(24 + 8*math.Sin(float64(p.X)/19) + 8*math.Sin(float64(p.Z)/23)) {
				if err := tx.Poke(p, voxel.Block(1)); err != nil {
					return err
				}
			}
		}
		return nil
	}))
	return f.reopen(store.Options{SyncInterval: math.MaxInt64})
}

func heapBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func BenchmarkTick(b *testing.B) {
	f := hills(b)
	chunks := float64(len(f.tick().Added))
	b.Run("first", func(b *testing.B) {
		var l *lattice.Lattice
		before := heapBytes()
		for b.Loop() {
			l = lattice.New(f.world, nil)
			must(l.Tick(b.Context()))
		}
		b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N)/chunks, "µs/chunk")
		b.ReportMetric((heapBytes()-before)/chunks, "B/chunk")
		runtime.KeepAlive(l)
	})
	b.Run("idle", func(b *testing.B) {
		for b.Loop() {
			must(f.Tick(b.Context()))
		}
	})
	b.Run("after 100 edits", func(b *testing.B) {
		for id := uint8(0); b.Loop(); id ^= 1 {
			b.StopTimer()
			check(b, f.world.Update(func(tx *store.Tx) error {
				for i := range 100 {
					check(b, lattice.In(tx).SetBlock(global(i%10*48, 20, i/10*48), lattice.Block{ID: id}))
				}
				return nil
			}))
			b.StartTimer()
			must(f.Tick(b.Context()))
		}
	})
}
