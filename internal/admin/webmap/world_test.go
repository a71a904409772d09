package webmap

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/test/pgtest"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/admin"
	_ "github.com/voxeldb/voxeldb/store/postgres"
	"github.com/voxeldb/voxeldb/voxel"
)

// poll returns the changes since a cursor, and advances it.
func (b *browser) poll(cursor *string) Changes {
	b.Helper()
	c := get[Changes](b, "changes?since="+*cursor)
	*cursor = c.Cursor
	return c
}

// wantFollows makes changes, and checks that the page is told of just those.
func (b *browser) wantFollows(cursor *string, x int, update func(func(*store.Tx) error) error) {
	b.Helper()
	st.Check(b, update(func(tx *store.Tx) error {
		return errors.Join(tx.Poke(voxel.At(x, 7, 0), stone), tx.SetComponent(voxel.At(9999, 0, 0), "mob", x))
	}))
	c, from := b.poll(cursor), int64(x)
	st.Equal(b, "changes", fmt.Sprint(c.Boxes, c.Reset, c.World), fmt.Sprint([]Box{{from - 16, -16, from + 48, 48}}, false, false))
	st.Equal(b, "alpha", b.tile("tile?zoom=0&x=0&z=0").NRGBAAt(x, 0).A, 255)
	st.Equal(b, "later changes", len(b.poll(cursor).Boxes), 0)
}

// updateAt returns what opens the world at a path for one Update.
func updateAt(path string) func(func(*store.Tx) error) error {
	return func(fn func(*store.Tx) error) error {
		w, err := store.Open(path, nil)
		if err != nil {
			return err
		}
		return errors.Join(w.Update(fn), w.Close())
	}
}

// storedMob gives the component that wantFollows changes a chunk.
var storedMob = pokes(voxel.At(9999, 0, 0))

func TestTheMapFollowsAFileAsItsGameStartsAndStops(t *testing.T) {
	path := st.Make(t, nil, storedMob)
	older := st.ReadFile(t, path)
	b := browsePath(t, path)
	cursor := get[World](b, "world").Cursor
	b.wantFollows(&cursor, 32, updateAt(path))

	w := st.Open(t, path, nil)
	b.wantError("changes?since="+cursor, Gone)
	server, err := admin.Serve(w)
	st.CheckServing(t, err)
	b.wantFollows(&cursor, 64, w.Update)
	b.wantError("extent?dimension=nether", NoDimension)
	st.Check(t, errors.Join(server.Close(), w.Close()))
	b.wantFollows(&cursor, 96, updateAt(path))
	st.Equal(t, "chunks read", b.sampled, 3)

	st.Check(t, os.Remove(path))
	b.wantError("world", Gone)
	st.Check(t, os.WriteFile(path, older, 0o666))
	for range 5 { // past the commit of the cursor
		st.Check(t, updateAt(path)(func(tx *store.Tx) error { return tx.SetRecord("at", tx.Cursor().Commit) }))
	}
	st.Equal(t, "reset after a restore", b.poll(&cursor).Reset, true)
	b.wantOpaque("tile?zoom=0&x=0&z=0", 0)
}

func TestTheMapFollowsPostgresAndHoldsNoTransaction(t *testing.T) {
	database := pgtest.URL(t)
	path := database + "&world=lobby"
	w := st.Open(t, path, nil)
	st.Check(t, w.Update(storedMob))
	b := browsePath(t, path+"&application_name=viewer_under_test")
	cursor := get[World](b, "world").Cursor
	b.wantFollows(&cursor, 32, w.Update)
	st.Check(t, w.Close())
	b.wantFollows(&cursor, 64, updateAt(path))
	pgtest.Await(t, database, "SELECT 1 WHERE NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = 'viewer_under_test' AND state <> 'idle')")
}

func TestAnIdlePollOfPostgresIsOneRoundTrip(t *testing.T) {
	database := pgtest.URL(t)
	path, proxy := database+"&world=lobby", pgtest.NewProxy(t, database)
	w := st.Open(t, path, nil)
	st.Check(t, w.Update(storedMob))
	b := browsePath(t, proxy.URL+"&world=lobby")
	cursor := get[World](b, "world").Cursor
	wantIdle := func() {
		t.Helper()
		b.poll(&cursor)
		// The last reader's goodbye may be counted late.
		const polls = 10
		before := proxy.RoundTrips.Load()
		for range polls {
			c := b.poll(&cursor)
			st.Equal(t, "changes", fmt.Sprint(c.Boxes, c.Reset), "[] false")
		}
		st.Equal(t, "round trips for each poll", (proxy.RoundTrips.Load()-before)/polls, 1)
	}
	wantIdle()
	b.wantFollows(&cursor, 32, w.Update)
	wantIdle()

	proxy.Down.Store(true)
	b.wantError("changes?since="+cursor, Gone)
	proxy.Down.Store(false)
	wantIdle()

	// Each of these is a world that has had one batch and has no writer.
	st.Check(t, w.Close())
	for range 2 {
		other := memoryWorld(t, schema.Shape{}, storedMob)
		st.Check(t, st.Err(other.CopyTo(t.Context(), path, &store.WriteOptions{Overwrite: true})))
		st.Equal(t, "reset after a replacement", b.poll(&cursor).Reset, true)
		wantIdle()
	}
	pgtest.Exec(t, database, "DELETE FROM voxeldb_worlds")
	b.wantError("changes?since="+cursor, Gone)
}

func TestPollsSayWhatElseChanged(t *testing.T) {
	w := memoryWorld(t, schema.Shape{}, storedMob)
	b := mount(t, w)
	cursor := get[World](b, "world").Cursor
	want := func(reset, world bool) {
		t.Helper()
		c := b.poll(&cursor)
		st.Equal(t, "reset and world", [2]bool{c.Reset, c.World}, [2]bool{reset, world})
	}
	st.Check(t, w.Update(st.KeepHistory))
	want(false, true)
	want(false, false)
	st.Dimension(t, w, "nether", schema.Shape{})
	want(false, true)
	st.Check(t, w.Update(func(tx *store.Tx) error { return tx.SetBlockType(schema.BlockType{ID: 1, Name: "grass"}) }))
	want(true, false)

	var many []voxel.Pos
	for i := range 1500 {
		many = append(many, voxel.At(i%50*64-999, 0, i/50*64))
	}
	st.Check(t, w.Update(pokes(many...)))
	boxes := b.poll(&cursor).Boxes
	st.Equal(t, "few boxes", len(boxes) <= 1024, true)
	for _, p := range many {
		x, z := int64(p.X), int64(p.Z)
		st.Equal(t, "in a box", slices.ContainsFunc(boxes, func(b Box) bool { return b.MinX <= x && x < b.MaxX && b.MinZ <= z && z < b.MaxZ }), true)
	}
}

func TestTheMapStartsOnTheLargestCluster(t *testing.T) {
	town := []voxel.Pos{voxel.At(-1, 0, -1), voxel.At(0, 0, 0), voxel.At(300, 0, 40)}
	for _, c := range []struct {
		shape  schema.Shape
		blocks []voxel.Pos
		want   string
	}{
		{schema.Shape{}, nil, "<nil> <nil>"},
		{schema.Shape{}, append(town, voxel.At(math.MinInt32, 0, 5000)), "&{-2147483648 -32 320 5024} &{-32 -32 320 64}"},
		{schema.Shape{SizeX: 4096, SizeZ: 4096}, append(town, voxel.At(1000, 0, 0)), "&{-32 -32 1024 64} &{-32 -32 320 64}"},
		{schema.Shape{SizeX: 4096}, []voxel.Pos{voxel.At(2047, 0, 0), voxel.At(2048, 0, 0)}, "&{2016 0 2080 32} &{2016 0 2080 32}"},
	} {
		e := get[Extent](mount(t, memoryWorld(t, c.shape, pokes(c.blocks...))), "extent")
		st.Equal(t, "extent", fmt.Sprint(e.All, e.Start), c.want)
	}
}

func TestAColumnHasItsBlockLightAndComponentsWithinLimits(t *testing.T) {
	top, cellar := voxel.At(3, 20, 4), voxel.At(3, 10, 4)
	w := memoryWorld(t, schema.Shape{SizeX: 256}, func(tx *store.Tx) error {
		return errors.Join(tx.SetBlockType(schema.BlockType{ID: 1, Name: "<b>"}), tx.Poke(top, stone.WithMeta(5)), tx.Poke(cellar, dirt),
			tx.Poke(voxel.At(3, 21, 4), voxel.Empty.WithSunlight(14)), tx.SetComponent(top, "sign", []string{"hi"}),
			tx.SetComponent(cellar, "huge", make([]byte, components.MaxValueBytes-5)), tx.SetChunkComponent(chunk.Pos{}, "biome", 7))
	})
	b := mount(t, w)
	c := get[Column](b, "column?x=-253&z=4")
	st.Equal(t, "column", fmt.Sprint(c.X, c.Y, c.Block, c.Meta, c.Sunlight, c.Edits, c.Problems), "3 20 &{1 <b>} 5 14 [] []")
	var listed []string
	for _, v := range c.Components {
		listed = append(listed, fmt.Sprintf("%s %v %d %s", v.Name, v.Block, v.Bytes, v.Value))
	}
	st.Equal(t, "components", strings.Join(listed, "; "), `sign &{1 <b>} 4 ["hi"]; huge &{2 } 16777216 ; biome <nil> 1 7`)
	st.Equal(t, "y under the roof", get[Surface](b, "block?x=3&z=4&below=15").Y, 10)
	st.Equal(t, "block beside", get[Surface](b, "block?x=4&z=4").Block, nil)

	st.Check(t, w.Update(func(tx *store.Tx) (err error) {
		for i := range 100 {
			err = errors.Join(err, tx.SetComponent(top, fmt.Sprint(i), strings.Repeat("x", 60<<10)))
		}
		return err
	}))
	r := b.request(t.Context(), "column?x=3&z=4")
	st.Equal(t, "a bounded answer", r.Body.Len() < 300<<10 && strings.Contains(r.Body.String(), `"moreComponents":true`), true)
}
