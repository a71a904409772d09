package store_test

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/repair"
	"github.com/voxeldb/voxeldb/voxel"
)

// bytesWritten counts the values that go through a tap from now on.
func bytesWritten(p *tap) *atomic.Int64 {
	bytes := new(atomic.Int64)
	p.intercept(func(b kv.Batch, apply func() error) error {
		for _, op := range b {
			bytes.Add(int64(len(op.Value)))
		}
		return apply()
	})
	return bytes
}

func heapInUse() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestScatteredPokesToCachedChunksAllocateLittle(t *testing.T) {
	const chunks, pokes = 500, 1000
	w := newWorld(t, &store.Options{SyncInterval: time.Hour})
	setRough(t, w, chunks, 0)
	r := rand.New(rand.NewPCG(1, 1))
	batch := func() {
		update(t, w, func(tx *store.Tx) {
			for range pokes {
				if err := tx.Poke(voxel.At(r.IntN(32*chunks), r.IntN(16), r.IntN(32)), voxel.Block(voxel.BlockID(2+r.IntN(4)))); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
	for range 40 {
		batch()
	}
	if n := testing.AllocsPerRun(40, batch); n > pokes/5 {
		t.Errorf("%d pokes make %v allocations", pokes, n)
	}
}

// The pokes of one Update are scattered enough to be queued, and are mixed with every
// kind of read and with savepoints. A second world takes the same pokes one at a time.
func TestQueuedPokesCannotBeToldFromOthers(t *testing.T) {
	area := box(0, 0, 0, 128, 64, 96)
	queued, plain := newWorld(t, nil), newWorld(t, &store.Options{TxBytes: 8 << 20}) // too little room to queue
	for _, w := range []*store.World{queued, plain} {
		update(t, w, func(tx *store.Tx) { check(t, tx.Fill(box(0, 0, 0, 128, 34, 96), stone)) })
	}
	play := func(w *store.World, seed uint64) (log []any) {
		r := rand.New(rand.NewPCG(seed, 2))
		at := func() voxel.Pos { return voxel.At(32*r.IntN(4)+r.IntN(2), 29+r.IntN(7), 32*r.IntN(3)+r.IntN(2)) }
		_ = w.Update(func(tx *store.Tx) error {
			pokes := func() {
				for range r.IntN(150) {
					check(t, tx.Poke(at(), voxel.Block(voxel.BlockID(r.IntN(3)))))
				}
			}
			for range 8 {
				pokes()
				switch p := at(); r.IntN(7) {
				case 0:
					cell, err := tx.Peek(p)
					log = append(log, cell, err)
				case 1:
					s, err := tx.Surface(p.X, p.Z)
					log = append(log, s, err)
				case 2:
					found, err := tx.Component(p, "sign", new(int))
					log = append(log, found, err, tx.SetComponent(at(), "sign", 1))
				case 3:
					log = append(log, tx.Savepoint(func() error { pokes(); return []error{nil, errRollback}[r.IntN(2)] }))
				case 4:
					log = append(log, tx.Retype(p, chest))
				case 5:
					if r.IntN(10) == 0 {
						log = append(log, tx.DeleteChunk(chunk.Of(p)))
					}
				}
			}
			return []error{errRollback, nil, nil, nil}[r.IntN(4)]
		})
		view(t, w, func(tx *store.Tx) {
			digest, err := tx.Digest(t.Context(), nil)
			tile, _, tileErr := tx.Tile(heightmap.Pos{})
			log = append(log, digest, *tile, err, tileErr, len(collect(t, tx.Chunks(area))))
		})
		return log
	}
	for seed := range uint64(scaled(200)) {
		got, want := play(queued, seed), play(plain, seed)
		for i := range want {
			if got[i] != want[i] {
				t.Fatalf("Update %d differs at result %d", seed, i)
			}
		}
	}
}

func TestViewsKeepTheirPrefixOfADeltaThroughFailuresAndCheckpoints(t *testing.T) {
	for _, cacheBytes := range []int64{1, 200 << 10, 0} {
		const chunks = 6
		w, tap := newTapped(t, store.Options{CacheBytes: cacheBytes})
		setRough(t, w, chunks, 0)
		var views []*store.Tx
		for i := range 60 {
			tx, release := holdView(w)
			defer release()
			views = append(views, tx)
			if i%3 == 0 { // a commit fails, and the next takes its number
				tap.intercept(func(b kv.Batch, apply func() error) error {
					if isCommit(b) && b[0].Value != nil {
						return errRollback
					}
					return apply()
				})
				wantErr(t, w.Update(func(tx *store.Tx) error { bury(t, tx, chunks, 500); return nil }), errRollback)
				tap.intercept(nil)
			}
			commit := func(tx *store.Tx) error { bury(t, tx, chunks, i); return nil }
			if err := w.Update(commit); err != nil { // a checkpoint may have met the failure too
				wantErr(t, err, store.ErrBackground)
				check(t, w.Update(commit))
			}
			if i%7 == 0 {
				check(t, w.Checkpoint())
			}
			if i%5 == 0 {
				wantBuried(t, views[i/2], chunks, i/2)
			}
		}
		for i, tx := range views {
			wantCell(t, tx, underground(1, i), rough(1).Peek(underground(0, i)))
			wantBuried(t, tx, chunks, i)
		}
	}
}

func TestChunksThatAreSavedInColumnsAreJournalledOnce(t *testing.T) {
	w, tap := newTapped(t, store.Options{SyncInterval: time.Hour})
	written, want := bytesWritten(tap), rough(7)
	for i := range 4 {
		column := box(i%2*16, 0, i/2*16, i%2*16+16, 32, i/2*16+16)
		var cells []voxel.Cell
		for p := range column.All() {
			cells = append(cells, want.Peek(p))
		}
		update(t, w, func(tx *store.Tx) { check(t, tx.WriteBox(column, cells)) })
	}
	want.Set(9, chest)
	check(t, errors.Join(w.Poke(voxel.At(9, 0, 0), chest), w.Sync()))
	if payload, _ := want.MarshalBinary(); written.Load() > int64(len(payload))+300 {
		t.Errorf("the journal took %d bytes for a chunk of %d", written.Load(), len(payload))
	}
	view(t, tap.crash(t, nil), func(tx *store.Tx) {
		got, _, err := tx.Chunk(chunk.Pos{})
		check(t, err)
		equal(t, "the chunk is as written", got.Equal(want), true)
		equal(t, "commits", tx.Cursor().Commit, 5)
	})
}

const hugeBytes = 10 << 20

// besideHuge returns a world in which the chunk at the origin has a huge component.
func besideHuge(t *testing.T, o store.Options) (*store.World, *tap) {
	w := newWorld(t, nil)
	update(t, w, func(tx *store.Tx) {
		check(t, errors.Join(tx.Fill(box(0, 0, 0, 32, 32, 32), stone), tx.SetComponent(voxel.Pos{}, "huge", noise(hugeBytes))))
	})
	return tapWorld(t, w, o)
}

func TestChangesBesideAHugeComponentDoNotRewriteIt(t *testing.T) {
	for _, interval := range []time.Duration{0, time.Hour} {
		w, tap := besideHuge(t, store.Options{CacheBytes: 16 << 20, SyncInterval: interval})
		written := bytesWritten(tap)
		for i := range 400 {
			update(t, w, func(tx *store.Tx) { check(t, tx.SetComponent(voxel.At(1, 0, 0), "count", i)) })
		}
		if check(t, w.Close()); written.Load() > hugeBytes*11/10 {
			t.Errorf("%d bytes were written", written.Load())
		}
	}
}

func TestPokesBesideAComponentThatCannotBeCachedDoNotRereadIt(t *testing.T) {
	w, _ := besideHuge(t, store.Options{CacheBytes: 8 << 20})
	check(t, w.Poke(voxel.At(1, 0, 0), dirt))
	misses := w.Stats().CacheMisses
	for i := range 300 {
		check(t, w.Poke(voxel.At(i%32, 1, i/32), dirt))
	}
	equal(t, "misses", w.Stats().CacheMisses, misses)
	check(t, w.Poke(voxel.Pos{}, dirt))
	view(t, w, func(tx *store.Tx) { equal(t, "components", len(collect(t, tx.Components(chunk.Bounds()))), 0) })
}

func TestViewsOfChangesBesideAHugeComponentDoNotCopyIt(t *testing.T) {
	for _, cacheBytes := range []int64{8 << 20, 16 << 20, 0} {
		w, _ := besideHuge(t, store.Options{CacheBytes: cacheBytes})
		before, at := heapInUse(), voxel.At(1, 0, 0)
		var views []*store.Tx
		for i := range 30 {
			update(t, w, func(tx *store.Tx) { check(t, tx.SetComponent(at, "count", i)) })
			tx, release := holdView(w)
			defer release()
			views = append(views, tx)
		}
		check(t, w.Checkpoint())
		if grown := heapInUse() - before; grown > 3*hugeBytes+4<<20 {
			t.Errorf("with a cache of %d, the heap grew by %d bytes", cacheBytes, grown)
		}
		for i := 0; i < len(views); i += 7 {
			var count int
			check(t, errOf(views[i].Component(at, "count", &count)))
			equal(t, "count", count, i)
		}
	}
}

func TestReadingDoesNotUseUpTxBytes(t *testing.T) {
	const chunks = 100
	w, _ := crowded(t, 150, store.Options{TxBytes: 1 << 20})
	update(t, w, func(tx *store.Tx) {
		bury(t, tx, chunks, 0)
		wantBuried(t, tx, chunks, 1)
		check(t, tx.SetRecord("after the reads", noise(900<<10)))
	})
}

// damageRegions overwrites every stored chunk.
func damageRegions(t *testing.T, tap *tap) {
	t.Helper()
	var damage kv.Batch
	check(t, tap.View(func(r kv.Reader) error {
		return r.Scan(schema.BucketRegions, nil, func(key, _ []byte) bool {
			damage.Put(schema.BucketRegions, append([]byte(nil), key...), []byte("garbage"))
			return true
		})
	}))
	check(t, tap.Apply(damage))
}

func TestPokesToAChunkThatIsThenDamagedAreSetAside(t *testing.T) {
	w, tap := crowded(t, 120, store.Options{})
	update(t, w, func(tx *store.Tx) { bury(t, tx, 80, 0) })
	damageRegions(t, tap)
	check(t, w.Checkpoint())
	equal(t, "journal bytes", w.Stats().JournalBytes, 0)
	equal(t, "dirty bytes", w.Stats().DirtyBytes, 0)
	lost := 0
	for x := range 80 { // those that were decoded have been stored afresh
		if _, err := w.Peek(underground(x, 0)); err == nil {
			wantCell(t, w, underground(x, 0), voxel.Block(100))
		} else {
			wantErr(t, err, store.ErrCorrupt)
			lost++
		}
	}
	equal(t, "most were cold", lost > 40, true)
	check(t, w.Close())

	report, err := repair.Verify(t.Context(), w.Path(), nil)
	check(t, err)
	setAside := 0
	for _, f := range report.Damage {
		if f.Problem == repair.SetAside {
			setAside++
		}
	}
	equal(t, "chunks with edits set aside", setAside, lost)
}

// The chunk is plain, so its delta soon takes more memory than its cells.
func TestAViewThatReadsAWholeChunkKeepsLaterPokes(t *testing.T) {
	w := newWorld(t, nil)
	update(t, w, func(tx *store.Tx) { check(t, tx.Fill(chunk.Bounds(), stone)) })
	pokeRow := func(z int) {
		update(t, w, func(tx *store.Tx) {
			for x := range 30 {
				check(t, tx.Poke(voxel.At(x, 0, z), dirt))
			}
		})
	}
	pokeRow(0)
	old, release := holdView(w)
	defer release()
	for z := 1; z < 5; z++ {
		pokeRow(z)
	}
	_, _, err := old.Chunk(chunk.Pos{})
	check(t, err)
	wantCell(t, old, voxel.At(0, 0, 4), stone)
	wantCell(t, w, voxel.At(0, 0, 4), dirt)
	wantCell(t, reopen(t, w, nil), voxel.At(0, 0, 4), dirt)
}

func TestAViewThatReadsReplacedChunksDoesNotKeepThemAll(t *testing.T) {
	const chunks, cacheBytes = 200, 1 << 20
	w, _ := crowded(t, chunks, store.Options{})
	old, release := holdView(w)
	defer release()
	update(t, w, func(tx *store.Tx) { check(t, tx.Fill(box(0, 0, 0, 32*chunks, 1, 2), chest)) })
	check(t, w.Poke(voxel.Pos{}, dirt))
	wantRough(t, old, chunks, 0)
	if kept := w.Stats().SnapshotBytes; kept > cacheBytes {
		t.Errorf("the View keeps %d bytes beside a cache of %d", kept, cacheBytes)
	}
}
