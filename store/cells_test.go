package store_test

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/region"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestEverythingStaysInPlaceAtBordersAndExtremes(t *testing.T) {
	edges := []int{math.MinInt32, -257, -256, -33, -32, -1, 0, math.MaxInt32}
	each := func(fn func(p voxel.Pos, cell voxel.Cell)) {
		for p := range box(0, 0, 0, 8, 8, 8).All() {
			fn(voxel.At(edges[p.X], edges[p.Y], edges[p.Z]), voxel.Block(voxel.BlockID(1+p.X+8*p.Z+64*p.Y)))
		}
	}
	w, tap := newTapped(t, store.Options{})
	update(t, w, func(tx *store.Tx) {
		each(func(p voxel.Pos, cell voxel.Cell) {
			check(t, tx.Poke(p, cell))
			check(t, tx.SetComponent(p, "at", p.String()))
		})
	})
	for _, w := range []*store.World{tap.crash(t, nil), reopen(t, w, nil)} {
		update(t, w, func(tx *store.Tx) {
			// Digging from the top exposes each cell in turn.
			for y := range slices.Backward(edges) {
				each(func(p voxel.Pos, cell voxel.Cell) {
					if p.Y == edges[y] {
						wantCell(t, tx, p, cell)
						wantComponent(t, tx, p, "at", p.String())
						wantSurface(t, tx, p.X, p.Z, heightmap.Surface{Y: p.Y, ID: cell.ID()})
						check(t, tx.Poke(p, voxel.Empty))
					}
				})
			}
			wantSurface(t, tx, 0, 0, heightmap.Surface{})
		})
	}
}

func TestWritesOutsideTheWorldAreRefusedNotClampedOrAliased(t *testing.T) {
	w := newWorld(t, &store.Options{Shape: schema.Shape{SizeX: 256, MinY: 0, MaxY: 100}})
	outside := []voxel.Pos{voxel.At(0, -5, 0), voxel.At(0, 100, 0), voxel.At(0, math.MinInt, 0)}
	if lap := math.MaxInt>>31 + 1; bits.UintSize == 64 {
		outside = append(outside, voxel.At(0, 99, lap), voxel.At(0, 99, lap/2), voxel.At(0, 99+lap, 0))
	}
	update(t, w, func(tx *store.Tx) {
		for _, p := range outside {
			check(t, tx.Poke(voxel.At(0, 99, 0), dirt))
			wantAll(t, []error{
				tx.Poke(p, stone), tx.Retype(p, stone), tx.SetComponent(p, "a", 1), tx.Fill(voxel.Span(p, voxel.At(0, 1, 0)), stone),
			}, store.ErrOutOfBounds)
			wantCell(t, tx, p, voxel.Empty)
			wantComponent(t, tx, p, "a", "")
		}
		wantAll(t, []error{
			tx.SetChunk(chunk.Pos{Y: -1}, new(chunk.Chunk)), tx.SetChunk(chunk.Pos{Y: 3}, chunk.New(stone)),
			tx.SetChunk(chunk.Pos{Z: math.MaxInt}, new(chunk.Chunk)), tx.DeleteChunk(chunk.Pos{Y: 4}),
			tx.Fill(box(0, 0, 0, 257, 1, 1), stone), tx.Fill(box(math.MinInt, 0, 0, math.MaxInt, 1, 1), stone),
			tx.ReadBox(box(0, 0, 0, 257, 1, 1), make([]voxel.Cell, 257)), errIn(tx.Chunks(box(0, 0, 0, 257, 1, 1))),
		}, store.ErrOutOfBounds)
		equal(t, "chunks", len(collect(t, tx.Chunks(w.Shape().Bounds()))), 1)
	})
}

func TestAWrappedAxisTakesAnyInt(t *testing.T) {
	w := newWorld(t, &store.Options{Shape: schema.Tiny})
	update(t, w, func(tx *store.Tx) {
		check(t, tx.Poke(voxel.At(math.MaxInt, 5, math.MinInt), stone))
		check(t, tx.Fill(box(math.MaxInt-3, 9, math.MinInt, math.MaxInt, 10, math.MinInt+1), dirt))
		wantCell(t, tx, voxel.At(-1, 5, 1024), stone)
		wantCell(t, tx, voxel.At(1020, 9, 0), dirt)
		wantSurface(t, tx, math.MaxInt, math.MinInt, heightmap.Surface{Y: 5, ID: stone.ID()})
		c, found, err := tx.Chunk(chunk.Pos{X: math.MaxInt, Z: math.MinInt})
		check(t, err)
		equal(t, "found", found, true)
		equal(t, "cell", c.Peek(voxel.At(31, 5, 0)), stone)
	})
}

func TestListsGivePositionsInsideTheBoxAndEachOnce(t *testing.T) {
	w := newWorld(t, &store.Options{Shape: schema.Tiny})
	update(t, w, func(tx *store.Tx) {
		for _, x := range []int{1, 20, 1000} {
			check(t, tx.Poke(voxel.At(x, 300, 0), chest))
			check(t, tx.SetComponent(voxel.At(x, 300, 0), "a", x))
			check(t, tx.SetChunkComponent(chunk.Of(voxel.At(x, 300, 0)), "b", x))
		}
		lap := box(-1014, 0, 1024, 10, 1024, 1025) // meets itself inside a chunk
		chunks, regions := []chunk.Pos{{X: -32, Y: 9, Z: 32}, {X: -1, Y: 9, Z: 32}}, []region.Pos{{X: -4, Y: 1, Z: 4}, {X: -1, Y: 1, Z: 4}}
		equal(t, "chunks", slices.Equal(collect(t, tx.Chunks(lap)), chunks), true)
		equal(t, "regions", slices.Equal(collect(t, tx.Regions(lap)), regions), true)
		equal(t, "tiles", slices.Equal(collect(t, tx.Tiles(lap)), []heightmap.Pos{{X: -4, Z: 4}, {X: -1, Z: 4}}), true)
		equal(t, "chunk components", len(collect(t, tx.ChunkComponents(lap))), 2)
		var xs []int
		for _, c := range collect(t, tx.Components(lap)) {
			xs = append(xs, c.Pos.X)
		}
		equal(t, "components", slices.Equal(xs, []int{-1004, -24, 1}), true)
	})
}

func TestAbsentIsNotAir(t *testing.T) {
	w := newWorld(t, nil)
	update(t, w, func(tx *store.Tx) {
		check(t, tx.Poke(voxel.Pos{}, voxel.Empty))
		check(t, tx.Fill(w.Shape().Bounds(), voxel.Empty)) // costs what is stored, not its volume
		check(t, tx.WriteBox(box(0, 0, 0, 32, 32, 33), make([]voxel.Cell, 32*32*33)))
		check(t, tx.SetChunk(chunk.Pos{X: 5}, new(chunk.Chunk)))
		check(t, tx.Poke(voxel.At(320, 0, 0), voxel.Empty.WithSunlight(15)))
	})
	view(t, reopen(t, w, nil), func(tx *store.Tx) {
		equal(t, "stored", slices.Equal(collect(t, tx.Chunks(w.Shape().Bounds())), []chunk.Pos{{X: 5}, {X: 10}}), true)
	})
}

func TestAChunkIsItsHoldersOwn(t *testing.T) {
	w := newWorld(t, nil)
	var held *chunk.Chunk
	update(t, w, func(tx *store.Tx) {
		check(t, tx.Poke(voxel.Pos{}, stone))
		var err error
		held, _, err = tx.Chunk(chunk.Pos{})
		check(t, err)
		check(t, tx.Poke(voxel.Pos{}, dirt))
		check(t, held.Poke(voxel.At(1, 0, 0), chest))
	})
	view(t, w, func(tx *store.Tx) {
		c, _, err := tx.Chunk(chunk.Pos{})
		check(t, err)
		check(t, c.Poke(voxel.Pos{}, chest))
	})
	wantCell(t, w, voxel.Pos{}, dirt)
	wantCell(t, w, voxel.At(1, 0, 0), voxel.Empty)
	check(t, w.Close())
	equal(t, "held cell", held.Peek(voxel.Pos{}), stone)
}

func TestALargeFillWorksByChunk(t *testing.T) {
	w := newWorld(t, &store.Options{Shape: schema.Tiny, TxBytes: 64 << 20})
	update(t, w, func(tx *store.Tx) { check(t, tx.Fill(box(0, 0, 0, 1024, 512, 1024), stone)) })
	w = reopen(t, w, nil)
	view(t, w, func(tx *store.Tx) {
		wantCell(t, tx, voxel.At(-1, 511, -1), stone)
		wantSurface(t, tx, 700, 3, heightmap.Surface{Y: 511, ID: stone.ID()})
	})
	if size := fileSize(t, w.Path()); size > 3<<20 {
		t.Errorf("half a billion equal cells take %d bytes", size)
	}
}

func TestDiggingTheTopFindsTheSurfaceBelowUnloadedAndAbsentChunks(t *testing.T) {
	w := newWorld(t, nil)
	update(t, w, func(tx *store.Tx) {
		check(t, tx.Poke(voxel.At(3, -1_000_000, 4), dirt))
		check(t, tx.Poke(voxel.At(0, 40, 0), dirt)) // stored, but empty in this column
		check(t, tx.Poke(voxel.At(3, 1_000_000, 4), stone))
	})
	want := heightmap.Surface{Y: -1_000_000, ID: dirt.ID()}
	w = reopen(t, w, nil)
	check(t, w.Poke(voxel.At(3, 1_000_000, 4), voxel.Empty))
	view(t, w, func(tx *store.Tx) { wantSurface(t, tx, 3, 4, want) })

	w = reopen(t, w, nil)
	before := w.Stats().CacheMisses
	view(t, w, func(tx *store.Tx) { wantSurface(t, tx, 3, 4, want) })
	equal(t, "values read: the heights alone", w.Stats().CacheMisses-before, 1)
}

func TestAnOldViewKeepsItsSurfaceWhenACheckpointResolvesIt(t *testing.T) {
	w := newWorld(t, nil)
	check(t, w.Poke(voxel.At(0, 100, 0), stone))
	check(t, w.Poke(voxel.At(0, 100, 0), voxel.Empty))
	view(t, w, func(tx *store.Tx) {
		check(t, w.Poke(voxel.At(0, 5, 0), dirt))
		check(t, w.Checkpoint())
		wantSurface(t, tx, 0, 0, heightmap.Surface{})
	})
}

func TestTogglingOneCellDoesNotGrowTheFile(t *testing.T) {
	const journal = 64 << 10
	w := newWorld(t, nil)
	check(t, w.Close())
	w, _, err := openTapped(w.Path(), store.Options{SyncInterval: 1e6}, journal)
	check(t, err)
	t.Cleanup(func() { _ = w.Close() })
	toggles := scaled(200_000) // enough for hundreds of checkpoints
	for i := range toggles {
		check(t, w.Poke(voxel.Pos{}, voxel.Block(voxel.BlockID(1+i%2))))
		if s := w.Stats(); s.JournalBytes > journal+100 || s.SnapshotBytes > 64<<10 {
			t.Fatalf("after %d toggles: %+v", i, s)
		}
	}
	equal(t, "commits", w.Stats().Commits, uint64(toggles))
	check(t, w.Close())
	if size := fileSize(t, w.Path()); size > 4*journal {
		t.Errorf("the file has %d bytes", size)
	}
}

func TestAnUpdateListsItsOwnTileWhileACheckpointDropsTheOldOne(t *testing.T) {
	w, tap := newTapped(t, store.Options{CacheBytes: 1})
	check(t, w.Poke(voxel.At(0, 5, 0), stone))
	proceed := make(chan struct{})
	tap.intercept(func(b kv.Batch, apply func() error) error {
		if !isCommit(b) {
			<-proceed
		}
		return apply()
	})
	update(t, w, func(tx *store.Tx) {
		check(t, tx.Poke(voxel.At(0, 5, 0), voxel.Empty))
		check(t, tx.SetRecord("enough to start a checkpoint", noise(150<<10)))
	})
	update(t, w, func(tx *store.Tx) {
		check(t, tx.Poke(voxel.At(1, 5, 1), stone))
		close(proceed)
		eventually(t, "the checkpoint ends", func() bool { return w.Stats().Checkpoints > 0 })
		equal(t, "tiles", len(collect(t, tx.Tiles(tx.Shape().Bounds()))), 1)
	})
}
