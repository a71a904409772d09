package store_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/region"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// await waits for an acquisition, and returns its error from either stage.
func await(load *store.Load, err error) error {
	if err != nil {
		return err
	}
	return load.Wait(context.Background())
}

func wantLoaded(t failer, w *store.World, p chunk.Pos, want bool) {
	t.Helper()
	cell, loaded, err := w.PeekLoaded(p.Origin())
	check(t, err)
	equal(t, "chunk "+p.String()+" is loaded", loaded, want)
	if !loaded {
		equal(t, "an unloaded cell", cell, voxel.Empty)
	}
}

func TestHeldChunksStayInMemoryAndNeverTouchTheDisk(t *testing.T) {
	o := store.Options{CacheBytes: 1, SyncInterval: time.Hour}
	w := newWorld(t, &o)
	setRough(t, w, 40, 0)
	update(t, w, func(tx *store.Tx) { check(t, tx.SetComponent(voxel.At(0, 31, 0), "text", "hello")) })
	w, tap := tapWorld(t, w, o)
	token := w.NewToken("player")
	check(t, await(token.AcquireChunk(chunk.Pos{})))
	view(t, w, func(tx *store.Tx) { wantRough(t, tx, 40, 0) })

	reads := tap.reads.Load()
	update(t, w, func(tx *store.Tx) {
		wantComponent(t, tx, voxel.At(0, 31, 0), "text", "hello")
		for x, want := range map[int]bool{0: true, 32: false} {
			loaded, err := tx.PokeLoaded(voxel.At(x, 31, 0), voxel.Block(99))
			check(t, err)
			equal(t, "poke landed", loaded, want)
		}
	})
	cell, loaded, err := w.PeekLoaded(voxel.At(0, 31, 0))
	check(t, err)
	equal(t, "held cell", loaded && cell == voxel.Block(99), true)
	wantLoaded(t, w, chunk.Pos{X: 1}, false)
	equal(t, "reads of the file", tap.reads.Load(), reads)
	wantCell(t, w, voxel.At(32, 31, 0), rough(1).Peek(voxel.At(0, 31, 0)))
}

func TestACachedChunkIsNotLoaded(t *testing.T) {
	w := newWorld(t, &store.Options{Shape: schema.Tiny})
	check(t, w.Poke(voxel.Pos{}, stone))
	wantLoaded(t, w, chunk.Pos{}, false)
	token := w.NewToken("player")
	check(t, await(token.AcquireChunk(chunk.Pos{X: 32})))
	view(t, w, func(tx *store.Tx) {
		_, before, _ := tx.PeekLoaded(voxel.Pos{})
		token.ReleaseChunk(chunk.Pos{X: -32})
		_, after, _ := tx.PeekLoaded(voxel.Pos{})
		equal(t, "loaded before and after its release", [2]bool{before, after}, [2]bool{true, false})
		wantErr(t, errOf(tx.PokeLoaded(voxel.Pos{}, dirt)), store.ErrReadOnly)
	})
	wantErr(t, errOf(w.PokeLoaded(voxel.At(0, -1, 0), dirt)), store.ErrOutOfBounds)
	wantErr(t, errOf(token.AcquireChunk(chunk.Pos{Y: -1})), store.ErrOutOfBounds)
	wantErr(t, errOf(token.AcquireRegion(region.Pos{Y: 4})), store.ErrOutOfBounds)
}

func TestChunksRegionsAndTilesAreHeldEachOnItsOwn(t *testing.T) {
	w := newWorld(t, &store.Options{Shape: schema.Shape{MaxY: 64}})
	a, b := w.NewToken("a"), w.NewToken("b")
	for range 2 {
		check(t, errors.Join(await(a.AcquireRegion(region.Pos{})), await(a.AcquireChunk(chunk.Pos{X: 1})), await(a.AcquireTile(heightmap.Pos{X: 1}))))
	}
	check(t, await(b.AcquireChunk(chunk.Pos{X: 2})))
	tokens := w.Stats().Tokens
	equal(t, "tokens", len(tokens), 2)
	equal(t, "first", tokens[0], store.TokenStats{Name: "a", Chunks: 1, Regions: 1, Tiles: 1, Bytes: (128 + 1 + 64/2) * tokens[1].Bytes})
	wantLoaded(t, w, chunk.Pos{X: 7, Y: 1, Z: 7}, true)
	wantLoaded(t, w, chunk.Pos{X: 8}, false)

	for range 2 {
		a.ReleaseRegion(region.Pos{})
		a.ReleaseChunk(chunk.Pos{X: 2})
		a.ReleaseTile(heightmap.Pos{X: 1})
	}
	for x, want := range []bool{false, true, true} {
		wantLoaded(t, w, chunk.Pos{X: x}, want)
	}
	a.ReleaseAll()
	b.ReleaseAll()
	if s := w.Stats(); s.HeldBytes != 0 || len(s.Tokens) != 0 {
		t.Errorf("after releasing everything: %+v", s)
	}
}

func TestAHeldTileIsReadWithoutTheDisk(t *testing.T) {
	w := newWorld(t, nil)
	check(t, w.Poke(voxel.At(255, 9, 255), stone))
	w, tap := tapWorld(t, w, store.Options{CacheBytes: 1})
	token := w.NewToken("map")
	defer token.ReleaseAll()
	check(t, await(token.AcquireTile(heightmap.Pos{})))
	reads := tap.reads.Load()
	view(t, w, func(tx *store.Tx) {
		tile, _, err := tx.Tile(heightmap.Pos{})
		check(t, err)
		equal(t, "surface", tile.At(255, 255), heightmap.Surface{Y: 9, ID: stone.ID()})
	})
	equal(t, "reads of the file", tap.reads.Load(), reads)
}

// A gate is a generator that tells the test of each chunk, and waits for leave.
type gate struct {
	started chan chunk.Pos
	leave   chan struct{}
}

func newGate() gate { return gate{make(chan chunk.Pos, 1000), make(chan struct{})} }

func (g gate) generate(ctx context.Context, c *store.NewChunk) error {
	g.started <- c.Pos
	select {
	case <-g.leave:
		return c.Cells.Fill(chunk.Bounds(), stone)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func TestAMovingBoxLoadsNearestFirstAcrossTheSeam(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2)) // two loaders
	g := newGate()
	w := newWorld(t, &store.Options{Shape: schema.Tiny, Generator: g.generate})
	token := w.NewToken("player")
	around := func(x int) voxel.Box { return box(x-4*32, -500, 0, x+5*32, 32, 32) }
	load, err := token.HoldBox(around(0))
	check(t, err)
	distance := func(p chunk.Pos) int { return min(p.X, 32-p.X) }
	equal(t, "the first two", distance(<-g.started)+distance(<-g.started), 1)
	for _, want := range []int{1, 2, 2, 3, 3, 4, 4} {
		done, _ := load.Poll()
		equal(t, "done", done, false)
		g.leave <- struct{}{}
		equal(t, "distance of the next", distance(<-g.started), want)
	}
	close(g.leave)
	check(t, load.Wait(t.Context()))

	check(t, await(token.HoldBox(around(-64))))
	equal(t, "chunks that entered", len(g.started), 2)
	for x := -8; x < 8; x++ {
		wantLoaded(t, w, chunk.Pos{X: x}, x >= -6 && x <= 2)
	}
	check(t, await(token.HoldBox(voxel.Box{})))
	equal(t, "held bytes", w.Stats().HeldBytes, 0)
}

func TestReleasingOrClosingDuringALoadIsHarmless(t *testing.T) {
	g := newGate()
	w := newWorld(t, &store.Options{Generator: g.generate})
	token := w.NewToken("player")
	first, err := token.AcquireChunk(chunk.Pos{})
	check(t, err)
	<-g.started
	wantLoaded(t, w, chunk.Pos{}, false)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	wantErr(t, first.Wait(ctx), context.Canceled)
	token.ReleaseAll()
	wantErr(t, first.Wait(t.Context()), store.ErrReleased)
	g.leave <- struct{}{}
	eventually(t, "the load lets go", func() bool { return w.Stats().HeldBytes == 0 })
	wantLoaded(t, w, chunk.Pos{}, false)

	second, err := token.AcquireRegion(region.Pos{})
	check(t, errors.Join(err, w.Close()))
	wantErr(t, second.Wait(t.Context()), store.ErrClosed)
	wantErr(t, errOf(token.AcquireChunk(chunk.Pos{})), store.ErrClosed)
	token.ReleaseAll()
	equal(t, "tokens", len(w.Stats().Tokens), 0)
}

func TestHoldingMoreThanTheLimitIsAnError(t *testing.T) {
	o := &store.Options{HeldBytes: 500 << 10}
	w := newWorld(t, o)
	setRough(t, w, 40, 0)
	token := w.NewToken("greedy")
	check(t, await(token.HoldBox(box(0, 0, 0, 64, 1, 1))))
	wantErr(t, errOf(token.HoldBox(w.Shape().Bounds())), store.ErrTooLarge)
	wantLoaded(t, w, chunk.Pos{X: 1}, true)
	wantErr(t, await(token.HoldBox(box(0, 0, 0, 40*32, 1, 1))), store.ErrTooLarge)
	if held := w.Stats().HeldBytes; held > o.HeldBytes || held < o.HeldBytes/2 {
		t.Errorf("%d bytes are held", held)
	}
	check(t, await(token.HoldBox(box(38*32, 0, 0, 40*32, 1, 1))))
}

type lockedBuffer struct {
	sync.Mutex
	bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.Buffer.Write(p)
}

func (b *lockedBuffer) contains(text string) bool {
	b.Lock()
	defer b.Unlock()
	return strings.Contains(b.String(), text)
}

func TestAForgottenTokenIsLoggedAndKeepsHolding(t *testing.T) {
	var log lockedBuffer
	w := newWorld(t, &store.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))})
	tidy := w.NewToken("tidy")
	check(t, await(tidy.AcquireChunk(chunk.Pos{X: 1})))
	tidy.ReleaseAll()
	check(t, await(w.NewToken("forgetful").AcquireChunk(chunk.Pos{})))
	eventually(t, "the leak is logged", func() bool { runtime.GC(); return log.contains("token=forgetful") })
	wantLoaded(t, w, chunk.Pos{}, true)
	equal(t, "abandoned", w.Stats().Tokens[0].Abandoned, true)
	equal(t, "the tidy token is logged", log.contains("tidy"), false)
}

func TestTokensMovingConcurrentlyLeaveNothingHeld(t *testing.T) {
	var generated atomic.Int64
	w := newWorld(t, &store.Options{
		Shape: schema.Shape{SizeX: 256, SizeZ: 256, MaxY: 32}, CacheBytes: 1, SyncInterval: time.Millisecond,
		Generator: func(_ context.Context, c *store.NewChunk) error {
			return c.SetChunkComponent("serial", generated.Add(1))
		},
	})
	var wg sync.WaitGroup
	for player := range 6 {
		wg.Go(func() {
			r, token := rand.New(rand.NewPCG(uint64(player), 0)), w.NewToken("player")
			defer token.ReleaseAll()
			for range 100 {
				at := voxel.At(r.IntN(1000)-500, player, r.IntN(1000)-500)
				load, err := token.HoldBox(voxel.Span(at.Sub(voxel.At(20, 20, 20)), at.Add(voxel.At(20, 20, 20))))
				if check(t, err); r.IntN(2) == 0 {
					check(t, load.Wait(t.Context()))
					loaded, err := w.PokeLoaded(at, dirt)
					check(t, err)
					equal(t, "a held chunk is loaded", loaded, true)
					wantCell(t, w, at, dirt)
				}
			}
		})
	}
	wg.Wait()
	eventually(t, "nothing is held", func() bool { return w.Stats().HeldBytes == 0 })
}

func TestWritingToHeldChunksIsBoundedAndShows(t *testing.T) {
	w := newWorld(t, &store.Options{HeldBytes: 500 << 10})
	token := w.NewToken("builder")
	defer token.ReleaseAll()
	check(t, await(token.HoldBox(box(0, 0, 0, 40*32, 1, 1))))
	setRough(t, w, 8, 0)
	equal(t, "the token's bytes follow its chunks", w.Stats().Tokens[0].Bytes > 8*32<<10, true)
	wantErr(t, w.Update(storetest.FillRough(box(8, 0, 0, 40, 1, 1))), store.ErrTooLarge)
	check(t, w.Update(storetest.FillRough(box(40, 0, 0, 80, 1, 1))))
}

func TestASlowLoadDoesNotHoldUpTheNext(t *testing.T) {
	g := newGate()
	w := newWorld(t, &store.Options{Generator: g.generate})
	token := w.NewToken("player")
	defer token.ReleaseAll()
	check(t, errOf(token.AcquireChunk(chunk.Pos{})))
	<-g.started
	check(t, await(token.AcquireTile(heightmap.Pos{})))
}
