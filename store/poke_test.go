package store_test

import (
	"errors"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// crowded returns a row of rough chunks, of which the cache holds only the last few.
func crowded(t *testing.T, chunks int, o store.Options) (*store.World, *tap) {
	t.Helper()
	o.CacheBytes = 1 << 20
	w, tap := newTapped(t, o)
	setRough(t, w, chunks, 0)
	check(t, w.Checkpoint())
	return w, tap
}

// underground is a cell of chunk x, well below its surface.
func underground(x, i int) voxel.Pos { return voxel.At(32*x+i%32, 5, i/32) }

func wantBuried(t *testing.T, tx *store.Tx, chunks, pokes int) {
	t.Helper()
	for x := range chunks {
		want := rough(uint64(x))
		for i := range pokes {
			want.Set(chunk.IndexOf(underground(x, i)), voxel.Block(voxel.BlockID(100+i)))
		}
		got, _, err := tx.Chunk(chunk.Pos{X: x})
		check(t, err)
		equal(t, "chunk is as poked", got.Equal(want), true)
	}
}

func bury(t *testing.T, tx *store.Tx, chunks, i int) {
	t.Helper()
	for x := range chunks {
		check(t, tx.Poke(underground(x, i), voxel.Block(voxel.BlockID(100+i))))
	}
}

func TestScatteredPokesLeaveColdChunksOnDisk(t *testing.T) {
	const poked, deltaBytes = 80, 1 << 10
	w, tap := crowded(t, 200, store.Options{})
	wantSmall := func(w *store.World) {
		t.Helper()
		if s := w.Stats(); s.DirtyBytes == 0 || s.DirtyBytes > poked*deltaBytes || s.CacheBytes > 1<<20 {
			t.Fatalf("%d chunks should be dirty as deltas: %+v", poked, s)
		}
	}
	update(t, w, func(tx *store.Tx) { bury(t, tx, poked, 0) })
	wantSmall(w)
	for _, w := range []*store.World{w, tap.crash(t, &store.Options{ReadOnly: true, CacheBytes: 1 << 20})} {
		view(t, w, func(tx *store.Tx) { wantBuried(t, tx, poked, 1) })
		wantSmall(w) // although they have been read
	}
	view(t, reopen(t, w, nil), func(tx *store.Tx) { wantBuried(t, tx, poked, 1) })
}

func TestAColdChunkTakesAnyNumberOfPokes(t *testing.T) {
	const poked, pokes = 3, 70
	w, tap := crowded(t, 100, store.Options{})
	old, release := holdView(w)
	defer release()
	for i := range pokes {
		update(t, w, func(tx *store.Tx) { bury(t, tx, poked, i) })
		view(t, tap.crash(t, nil), func(tx *store.Tx) { wantBuried(t, tx, poked, i+1) })
		if i%20 == 0 {
			check(t, w.Checkpoint())
		}
	}
	wantBuried(t, old, poked, 0)
	view(t, w, func(tx *store.Tx) { wantBuried(t, tx, poked, pokes) })
}

func TestPokesToAColdChunkAreReadAndUndone(t *testing.T) {
	w, _ := crowded(t, 100, store.Options{})
	update(t, w, func(tx *store.Tx) {
		bury(t, tx, 3, 0)
		wantErr(t, tx.Savepoint(func() error {
			bury(t, tx, 3, 1)
			wantBuried(t, tx, 2, 2)
			bury(t, tx, 3, 2)
			wantBuried(t, tx, 3, 3)
			return errRollback
		}), errRollback)
		wantBuried(t, tx, 1, 1)
	})
	view(t, w, func(tx *store.Tx) { wantBuried(t, tx, 3, 1) })
}

// Decoded, the chunks would be several times the limit.
func TestATransactionCanReadMoreColdPokedChunksThanItCanHold(t *testing.T) {
	w, _ := crowded(t, 150, store.Options{TxBytes: 1 << 20})
	update(t, w, func(tx *store.Tx) {
		bury(t, tx, 100, 0)
		wantBuried(t, tx, 100, 1)
	})
	view(t, w, func(tx *store.Tx) { wantBuried(t, tx, 100, 1) })
}

func TestHeightsAndComponentsFollowPokesToColdChunks(t *testing.T) {
	w := newWorld(t, &store.Options{CacheBytes: 1})
	at := func(x, y int) voxel.Pos { return voxel.At(32*x, y, 0) }
	update(t, w, func(tx *store.Tx) {
		check(t, tx.Fill(box(0, 0, 0, 5*32, 10, 1), stone))
		for x := range 5 {
			check(t, tx.SetComponent(at(x, 9), "sign", "here"))
		}
	})
	check(t, w.Checkpoint())
	update(t, w, func(tx *store.Tx) {
		check(t, tx.Poke(at(0, 20), dirt))
		check(t, tx.Poke(at(1, 9), voxel.Empty))
		check(t, tx.Poke(at(2, 9), dirt))
		check(t, tx.Retype(at(3, 9), dirt))
		check(t, tx.Poke(at(4, 9), stone.WithMeta(1)))
	})
	view(t, w, func(tx *store.Tx) {
		for x, want := range []heightmap.Surface{{Y: 20, ID: 2}, {Y: 8, ID: 1}, {Y: 9, ID: 2}, {Y: 9, ID: 2}, {Y: 9, ID: 1}} {
			wantSurface(t, tx, 32*x, 0, want)
			wantComponent(t, tx, at(x, 9), "sign", []string{"here", "", "", "here", "here"}[x])
		}
	})
}

func TestChunksThatAreAcquiredAfterTheirPokeCountAsHeld(t *testing.T) {
	const limit = 2 << 20
	w, _ := crowded(t, 200, store.Options{HeldBytes: limit})
	token := w.NewToken("player")
	defer token.ReleaseAll()
	var err error
	for x := 0; x < 100 && err == nil; x++ {
		err = w.Update(func(tx *store.Tx) error {
			check(t, tx.Poke(underground(x, 0), dirt))
			load, err := token.AcquireChunk(chunk.Pos{X: x})
			check(t, err)
			return load.Wait(t.Context())
		})
	}
	wantErr(t, err, store.ErrTooLarge)
}

// pillars returns a world with one chunk in each of n columns, which takes a
// hundred times the memory that it takes on disk, as do its heights.
func pillars(t *testing.T, n int, o store.Options) (*store.World, *tap) {
	t.Helper()
	c, w := new(chunk.Chunk), newWorld(t, nil)
	for z := range 32 {
		check(t, c.Fill(box(0, 0, z, 32, 4+z%2*28, z+1), stone))
	}
	update(t, w, func(tx *store.Tx) {
		for x := range n {
			check(t, tx.SetChunk(chunk.Pos{X: x}, c))
		}
	})
	return tapWorld(t, w, o)
}

func TestWritersWaitForWhatTheirUnsyncedCommitsReplaced(t *testing.T) {
	o := store.Options{CacheBytes: 1 << 20, SyncInterval: time.Hour}
	w, _ := pillars(t, 100, o)
	for x := range 100 {
		update(t, w, func(tx *store.Tx) {
			c, _, err := tx.Chunk(chunk.Pos{X: x})
			c.Set(5, dirt)
			check(t, errors.Join(err, tx.SetChunk(chunk.Pos{X: x}, c)))
		})
		if s := w.Stats(); s.SnapshotBytes > o.CacheBytes+128<<10 {
			t.Fatalf("after %d chunks: %+v", x, s)
		}
	}
}

func TestReplayKeepsHeightsCompressed(t *testing.T) {
	const chunks = 100
	w, tap := pillars(t, chunks, store.Options{})
	update(t, w, func(tx *store.Tx) {
		for x := range chunks {
			check(t, tx.Poke(voxel.At(32*x, 3, 0), stone.WithMeta(1)))
		}
	})
	w = tap.crash(t, &store.Options{ReadOnly: true})
	view(t, w, func(tx *store.Tx) { wantSurface(t, tx, 32, 0, heightmap.Surface{Y: 3, ID: 1}) })
	if dirty := w.Stats().DirtyBytes; dirty > chunks<<10 {
		t.Errorf("%d bytes are dirty", dirty)
	}
}
