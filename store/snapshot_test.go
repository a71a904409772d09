package store_test

import (
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// rough returns a chunk that takes about 34 KiB in memory and 2 KiB on disk.
func rough(seed uint64) *chunk.Chunk {
	r, c := rand.New(rand.NewPCG(seed, 1)), chunk.New(stone)
	for range 600 {
		c.Set(chunk.Index(r.IntN(chunk.Volume)), voxel.Block(voxel.BlockID(r.IntN(8))))
	}
	return c
}

// setRough writes a row of n rough chunks, a few to a commit.
func setRough(t failer, w *store.World, n int, seed uint64) {
	t.Helper()
	for first := 0; first < n; first += 8 {
		update(t, w, func(tx *store.Tx) {
			for x := first; x < min(n, first+8); x++ {
				check(t, tx.SetChunk(chunk.Pos{X: x}, rough(seed+uint64(x))))
			}
		})
	}
}

func wantRough(t failer, tx *store.Tx, n int, seed uint64) {
	t.Helper()
	for x := range n {
		c, _, err := tx.Chunk(chunk.Pos{X: x})
		check(t, err)
		equal(t, "chunk is as written", c.Equal(rough(seed+uint64(x))), true)
	}
}

func TestAViewKeepsWhatWasReplacedWithoutBeingLoaded(t *testing.T) {
	const chunks = 200
	o := &store.Options{CacheBytes: 512 << 10}
	w := newWorld(t, o)
	setRough(t, w, chunks, 0)
	w = reopen(t, w, o)
	view(t, w, func(tx *store.Tx) {
		wantRough(t, tx, 10, 0)
		setRough(t, w, chunks, 1000)
		check(t, w.Checkpoint())
		if s := w.Stats(); s.CacheBytes > o.CacheBytes || s.SnapshotBytes > chunks*4<<10 {
			t.Errorf("old versions should be compressed, and new ones evicted: %+v", s)
		}
		wantRough(t, tx, chunks, 0)
	})
	equal(t, "old bytes once the view has ended", w.Stats().SnapshotBytes, 0)
	view(t, w, func(tx *store.Tx) { wantRough(t, tx, chunks, 1000) })
}

func TestAViewThatPinsTooMuchIsTooOld(t *testing.T) {
	w := newWorld(t, &store.Options{SnapshotBytes: 100 << 10})
	setRough(t, w, 100, 0)
	view(t, w, func(tx *store.Tx) {
		setRough(t, w, 16, 1000) // over the budget in memory, but not compressed
		check(t, w.Checkpoint())
		wantRough(t, tx, 100, 0)
		wantCell(t, tx, voxel.Pos{}, rough(0).At(0))
		setRough(t, w, 100, 1000)
		check(t, w.Checkpoint())
		wantAll(t, everyRead(tx), store.ErrSnapshotTooOld)
		equal(t, "old bytes", w.Stats().SnapshotBytes, 0)
	})
	view(t, w, func(tx *store.Tx) { wantRough(t, tx, 100, 1000) })
}

func TestWritersThatOutrunTheDiskAreSlowed(t *testing.T) {
	o := &store.Options{CacheBytes: 1 << 20, SyncInterval: time.Hour}
	w := newWorld(t, o)
	for x := range 500 {
		update(t, w, func(tx *store.Tx) { check(t, tx.SetChunk(chunk.Pos{X: x}, rough(uint64(x)))) })
		if s := w.Stats(); s.CacheBytes > o.CacheBytes+64<<10 {
			t.Fatalf("after %d chunks: %+v", x, s)
		}
	}
	view(t, w, func(tx *store.Tx) { wantRough(t, tx, 500, 0) })
}

// Each Update moves one token to another far-off place, and counts the move.
func TestConcurrentViewsSeeWholeCommits(t *testing.T) {
	place := func(n int) voxel.Pos { return voxel.At(n%37*100, n%11*40, -n%5*300) }
	move := func(tx *store.Tx) error {
		var n int
		_, err := tx.Record("moves", &n)
		return errors.Join(err, tx.Poke(place(n), voxel.Empty), tx.Poke(place(n+1), chest),
			tx.SetComponent(place(n+1), "token", "gold"), tx.SetRecord("moves", n+1))
	}
	for _, o := range []store.Options{{}, {CacheBytes: 1}, {CacheBytes: 1, SyncInterval: time.Millisecond}} {
		w := newWorld(t, &o)
		check(t, w.Close())
		w, _, err := openTapped(w.Path(), o, 4<<10)
		check(t, err)
		check(t, w.Update(move))
		const writers, each, readers = 4, 150, 3
		var acknowledged atomic.Uint64
		var writing, reading sync.WaitGroup
		turns := make(chan struct{}, readers) // of the readers, who would otherwise spin while commits sync
		for range writers {
			writing.Go(func() {
				for range each {
					for range readers {
						select {
						case turns <- struct{}{}:
						default:
						}
					}
					check(t, w.Update(move))
					acknowledged.Add(1)
				}
			})
		}
		for range readers {
			reading.Go(func() {
				for range turns {
					seen := acknowledged.Load()
					view(t, w, func(tx *store.Tx) {
						var n int
						check(t, errOf(tx.Record("moves", &n)))
						equal(t, "moves", uint64(n), tx.Cursor().Commit)
						equal(t, "view is fresh", tx.Cursor().Commit > seen, true)
						tokens := collect(t, tx.Components(tx.Shape().Bounds()))
						equal(t, "tokens", len(tokens), 1)
						equal(t, "token", tokens[0].Pos, place(n))
						wantCell(t, tx, place(n-1), voxel.Empty)
						wantSurface(t, tx, place(n).X, place(n).Z, heightmap.Surface{Y: place(n).Y, ID: chest.ID()})
					})
				}
			})
		}
		writing.Wait()
		close(turns)
		reading.Wait()
		equal(t, "commits", w.Stats().LastCommit, 1+writers*each)
		equal(t, "checkpoints ran meanwhile", w.Stats().Checkpoints > 1, true)
		check(t, w.Close())
	}
}
