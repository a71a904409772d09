package workload

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/chunk"
)

func (s *Suite) memory() ([]report.Row, error) {
	// A closed goleveldb keeps its buffers for a second. Freed during a
	// measurement, they would hide as much of voxeldb's heap.
	if s.runs(contestant.LevelDB.Name) {
		time.Sleep(2 * s.Effort.long)
	}
	terrainRow, err := s.cachedTerrain()
	if err != nil {
		return nil, err
	}
	heapRow, err := s.boundedHeap()
	return []report.Row{terrainRow, heapRow}, err
}

// liveHeap returns the bytes that survive a collection.
func liveHeap() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}

// restingHeap is liveHeap without what pools hold, which outlives one collection.
func restingHeap() float64 {
	runtime.GC()
	return liveHeap()
}

func (s *Suite) cachedTerrain() (report.Row, error) {
	r, err := s.race(each(s.kinds(), func(k contestant.Kind, f figures) error {
		return s.trial(k, s.World, s.roomy(s.World), func(st contestant.Store) ([]terrain.Edit, error) {
			before := restingHeap()
			err := st.Load(s.World.Positions)
			f[cost] = max(0, restingHeap()-before) / float64(len(s.World.Positions)*chunk.Volume)
			return nil, err
		})
	})...)
	return report.Row{
		Name: "memory/terrain", Title: "Cached terrain, for each cell",
		Series: r[cost], Unit: report.Bytes, Target: report.AtMost(1),
		Method: "Growth of the live heap from loading every chunk, divided by their cells.",
	}, err
}

func (s *Suite) boundedHeap() (report.Row, error) {
	const allowance = "the allowance"
	w, o := s.oversized()
	batches := 2 * s.Effort.repeats
	sc := newScript(w, batches, scatteredBatch, (*terrain.Places).Scattered)
	r, err := s.race(each(s.kinds(), func(k contestant.Kind, f figures) error {
		return s.inCopy(k, w, func(dir string) error {
			before := restingHeap()
			sample := func() { f[cost] = max(f[cost], liveHeap()-before) }
			return s.trialIn(dir, k, w, o, func(st contestant.Store) ([]terrain.Edit, error) {
				for part := range slices.Chunk(w.Positions, len(s.World.Positions)) {
					if err := st.Load(part); err != nil {
						return nil, err
					}
					sample()
				}
				p, err := sc.play(func(edits []terrain.Edit) error { defer sample(); return st.Apply(edits) }, never)
				return p.edits, err
			})
		})
	})...)
	return report.Row{
		Name: "memory/heap", Title: "Live heap, world larger than the cache",
		Series: append(r[cost], once(allowance, 1.25*float64(o.CacheBytes)+32<<20)),
		Unit:   report.Bytes, Rivals: []string{allowance}, Target: report.AtMost(1),
		Method: fmt.Sprintf("The most that the live heap grows from before `Open`, on the world and cache of `thrash`: sampled while "+
			"every chunk is read, and after each of %d batches. The allowance is 1.25× `CacheBytes` + 32 MiB. "+
			"The process's shared zstd coders already exist.", batches),
	}, err
}
