package webmap

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"os"
	"testing"
	"testing/synctest"

	bolt "go.etcd.io/bbolt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestTilesAreWhatRenderDraws(t *testing.T) {
	for _, shape := range []schema.Shape{{}, {SizeX: 1024, SizeZ: 1024, MaxY: 64}} {
		w := memoryWorld(t, shape, hills)
		b := mount(t, w)
		for _, at := range []position{{0, 0, 0}, {0, -1, -1}, {0, 4, -4}, {1, -1, 0}, {2, 0, 0}} {
			b.wantRendered(w, at, nil, "")
			b.wantRendered(w, at, new(3), "")
		}
	}
}

func TestAChangeIsReadAgainOnlyWhereItIs(t *testing.T) {
	w := memoryWorld(t, schema.Shape{}, hills)
	b := mount(t, w)
	for zoom, change := range []func(*store.Tx) error{
		pokes(voxel.At(-1, 90, 3)), // which only casts a shadow on the tile
		func(tx *store.Tx) error { return tx.DeleteChunk(chunk.Pos{X: 1}) },
		pokes(voxel.At(700, 1, 700), voxel.At(5000, 1, 0)),
	} {
		at := position{zoom: mapdata.Zoom(zoom)}
		b.wantRendered(w, at, nil, "")
		b.queries, b.sampled = 0, 0
		b.wantRendered(w, at, nil, "")
		st.Equal(t, "queries for an unchanged tile", b.queries, 1)
		st.Check(t, w.Update(change))
		b.wantRendered(w, at, nil, "")
		st.Equal(t, "chunks read", b.sampled, []int{1, 0, 1}[zoom])
	}
	st.Check(t, w.Update(func(tx *store.Tx) error {
		return tx.SetBlockType(schema.BlockType{ID: 1, Name: "red", Color: color.RGBA{255, 0, 0, 255}})
	}))
	b.wantRendered(w, position{}, nil, "")
}

func TestALoneBlockIsVisibleAtEveryZoomAndEdge(t *testing.T) {
	for _, p := range []voxel.Pos{voxel.At(math.MaxInt32-1, 0, math.MinInt32), voxel.At(-77777, -9000, 1<<30)} {
		b := mount(t, memoryWorld(t, schema.Shape{}, pokes(p)))
		for _, zoom := range []int{0, 3, 5, 6, 9, 16, MaxZoom} {
			x, z := p.X>>zoom, p.Z>>zoom
			s := b.tile(fmt.Sprintf("tile?zoom=%d&x=%d&z=%d", zoom, x>>8, z>>8))
			if _, n := s.opaque(); s.NRGBAAt(x&255, z&255).A == 0 || n > 1 != (zoom >= minDotZoom) {
				t.Errorf("%v at zoom %d has %d pixels", p, zoom, n)
			}
		}
		b.wantOpaque("tile?zoom=23&x=5&z=0", 0)
	}
}

func TestAWrappedWorldIsReadOnceForAllItsLaps(t *testing.T) {
	b := mount(t, memoryWorld(t, schema.Shape{SizeX: 256, SizeZ: 768}, pokes(voxel.At(0, 0, 0))))
	b.wantOpaque("tile?zoom=2&x=-3&z=0", 4*2)
	st.Equal(t, "chunks read", b.sampled, 1)
	b.wantOpaque("tile?zoom=23&x=1&z=1", TileSize*TileSize)
}

func TestAFarTileOfMuchLandIsReadOverSeveralRequests(t *testing.T) {
	var builds []voxel.Pos
	for i := range 24 * 24 {
		builds = append(builds, voxel.At(i%24*256, 0, i/24*256))
	}
	b := mount(t, memoryWorld(t, schema.Shape{}, pokes(builds...)))
	s := b.tile("tile?zoom=5&x=0&z=0")
	if s.requests == 1 || b.queries > s.requests*(1+queriesPerRequest) {
		t.Errorf("%d requests made %d queries", s.requests, b.queries)
	}
	st.Equal(t, "pixels read", b.sampled, len(builds))
	for _, p := range builds {
		st.Equal(t, "alpha", s.NRGBAAt(p.X>>5, p.Z>>5).A, 255)
	}
	b.sampled = 0
	b.tile("tile?zoom=16&x=0&z=0")
	st.Equal(t, "chunks read for one pixel", b.sampled, 1)
}

func TestTheCacheKeepsTheLatestTilesWithinItsLimit(t *testing.T) {
	const limit = 40 << 10
	b := browse(t, mapdata.Open{World: memoryWorld(t, schema.Shape{}, hills)}, Config{CacheBytes: limit})
	sampledFor := func(below int) int {
		b.sampled = 0
		b.tile(fmt.Sprint("tile?zoom=0&x=0&z=0&below=", below))
		return b.sampled
	}
	for below := 100; below < 112; below++ {
		if sampledFor(below); b.handler.cache.tiles.Bytes() > limit {
			t.Fatalf("the cache has %d bytes", b.handler.cache.tiles.Bytes())
		}
	}
	if newer, oldest := sampledFor(110), sampledFor(100); newer != 0 || oldest == 0 {
		t.Errorf("%d chunks were read for a recent tile, and %d for the oldest", newer, oldest)
	}
}

func TestDamageCostsOnlyItsOwnLandUntilItIsRepaired(t *testing.T) {
	for bucket, below := range map[string]string{schema.BucketHeightmaps: "", schema.BucketRegions: "&below=5"} {
		path := st.Make(t, nil, pokes(voxel.At(0, 0, 0), voxel.At(0, 9, 0), voxel.At(600, 0, 0), voxel.At(600, 9, 0)))
		intact := st.ReadFile(t, path)
		db, err := bolt.Open(path, 0, nil)
		st.Check(t, err)
		st.Check(t, errors.Join(db.Update(func(tx *bolt.Tx) error {
			key, value := tx.Bucket([]byte(bucket)).Cursor().First()
			value = bytes.Clone(value)
			value[len(value)-6] ^= 1
			return tx.Bucket([]byte(bucket)).Put(key, value)
		}), db.Close()))

		b, call := browsePath(t, path), "tile?zoom=2&x=0&z=0"+below
		s := b.tile(call)
		if _, n := s.opaque(); !s.damaged || n != 8*8+1 || s.NRGBAAt(0, 0) != hatching[0] {
			t.Errorf("%s: damaged is %v, with %d pixels", bucket, s.damaged, n)
		}
		b.wantError("block?x=0&z=0"+below, Damaged)
		st.Equal(t, "problems", len(get[Column](b, "column?x=0&z=0"+below).Problems), 1)
		st.Equal(t, "the block beside", get[Surface](b, "block?x=600&z=0"+below).Block.ID, 1)

		st.Check(t, os.WriteFile(path, intact, 0o666))
		s = b.tile(call)
		if around, _ := s.opaque(); s.damaged || around != image.Rect(0, 0, 151, 1) {
			t.Errorf("%s, repaired: damaged is %v, with pixels in %v", bucket, s.damaged, around)
		}
	}
}

func TestAnAbandonedRequestStops(t *testing.T) {
	b := mount(t, memoryWorld(t, schema.Shape{}, hills))
	ctx, cancel := context.WithCancel(t.Context())
	b.onQuery = func() {
		if b.queries == 2 {
			cancel()
		}
	}
	for range 2 {
		st.Equal(t, "status", b.request(ctx, "tile?zoom=0&x=0&z=0").Code, 503)
	}
	st.Equal(t, "queries and chunks", [2]int{b.queries, b.sampled}, [2]int{2, 0})
}

func TestAGateLimitsWhatRunsAndWhatWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		g, started := newGate(2), make(chan bool, 2+mostWaiting)
		work := func() (response, error) { started <- true; <-ctx.Done(); return response{}, nil }
		for range cap(started) {
			go func() { _, _ = g.run(ctx, work) }()
		}
		synctest.Wait()
		st.WantErr(t, st.Err(g.run(ctx, work)), errBusy)
		cancel()
		synctest.Wait()
		st.Equal(t, "requests run", len(started), 2)
	})
}

func TestWrongParametersAreRefused(t *testing.T) {
	b := mount(t, memoryWorld(t, schema.Shape{}, hills))
	for _, call := range []string{
		"tile", "tile?zoom=24&x=0&z=0", "tile?zoom=-1&x=0&z=0", "tile?zoom=23&x=99999999999&z=0", "tile?zoom=0&x=0.5&z=0", "tile?zoom=0&x=0&z=0&at=-1",
		"block?x=0", "column?x=0&z=0&below=1e9", "changes", "changes?since=7", "commit?time=", "undo", "undo?actor=%25zz",
		"undo?actor=a&since=9&until=8", "highlight?actor=a&zoom=0&x=0&z=0&until=999999999999",
	} {
		b.wantError(call, BadRequest)
	}
	st.Equal(t, "queries", b.queries, 0)
	b.wantError("tile?zoom=0&x=0&z=0&dimension=nether", NoDimension)
	for _, call := range []string{"tile?zoom=0&x=0&z=0&at=1", "commit?time=0", "actors", "undo?actor=a", "highlight?actor=a&zoom=0&x=0&z=0"} {
		b.wantError(call, HistoryOff)
	}
}

// A tile may read commits that are newer than its cursor, and a crash may lose only those.
func TestATileDoesNotKeepACommitThatWasLost(t *testing.T) {
	crashed, path := st.Open(t, st.Path(t, "world.db"), nil), st.Path(t, "survivor.db")
	st.Check(t, crashed.Update(hills))
	st.Check(t, os.WriteFile(path, st.ReadFile(t, crashed.Path()), 0o600))
	survivor := st.Open(t, path, nil)
	b := mount(t, crashed)
	b.onQuery = func() {
		if b.queries == 2 { // between asking what has changed, and reading it
			st.Check(t, crashed.Update(pokes(voxel.At(200, 5, 200))))
		}
	}
	st.Equal(t, "alpha of the new block", b.tile("tile?zoom=0&x=0&z=0").NRGBAAt(200, 200).A, 255)
	b.source = mapdata.Open{World: survivor}
	b.wantRendered(survivor, position{}, nil, "")
	b.sampled = 0
	b.wantRendered(survivor, position{}, nil, "")
	st.Equal(t, "chunks that are read a third time", b.sampled, 0)
}
