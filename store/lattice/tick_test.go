package lattice_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/test/model"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/lattice"
	"github.com/voxeldb/voxeldb/voxel"
)

var cube = box(0, 0, 0, 16, 16, 16)

func TestCollidersAreMergedAcrossBlockTypes(t *testing.T) {
	f := open(t, store.Options{})
	f.fill(box(0, 0, 0, 32, 3, 16), 1)
	f.fill(box(0, 3, 0, 16, 16, 16), 2)
	f.fill(box(20, 3, 4, 22, 9, 7), 3)
	f.wantTick(lattice.Changes{Added: append(
		body(origin(0, 0, 0), cube),
		body(origin(16, 0, 0), box(0, 0, 0, 16, 3, 16), box(4, 3, 4, 6, 9, 7))...,
	)})
}

func TestALatticeSeesAndClearsOnlyItsOwnDimension(t *testing.T) {
	main := open(t, store.Options{})
	w := must(main.world.Dimension("nether", nil))
	nether := fixture{lattice.New(w, nil), t, w}
	main.wantTick(lattice.Changes{})
	nether.wantTick(lattice.Changes{})
	main.fill(cube, 1)
	nether.fill(box(32, 0, 0, 48, 16, 16), 1)
	main.wantTick(lattice.Changes{Added: body(origin(0, 0, 0), cube)})
	nether.wantTick(lattice.Changes{Added: body(origin(32, 0, 0), cube)})
	check(t, nether.Clear())
	main.wantTick(lattice.Changes{})
	same(t, "the main dimension's chunks", main.origins(), []lattice.Origin{origin(0, 0, 0)})
	same(t, "the nether's chunks", nether.origins(), nil)
}

func TestCollidersCoverEachSolidCellOnce(t *testing.T) {
	f, random := open(t, store.Options{}), rand.New(rand.NewPCG(1, 2))
	for _, density := range []float64{0, 0.01, 0.2, 0.5, 0.8, 0.99, 0.999, 1} {
		var ids [lattice.Volume]uint8
		var solid [lattice.Volume]bool
		for i := range ids {
			if solid[i] = random.Float64() < density; solid[i] {
				ids[i] = uint8(1 + random.IntN(255))
			}
		}
		c := lattice.NewChunk(ids)
		check(t, c.Spawn(f.Lattice, origin(-16, -16, -16)))
		f.tick()
		equal(t, "the solid cells are covered", model.Covered(t, must(c.Colliders())) == solid, true)
		check(t, c.Despawn())
	}
}

func TestEveryKindOfEditRefreshesColliders(t *testing.T) {
	o, floor, post := origin(16, 0, 0), box(0, 0, 0, 16, 1, 16), box(0, 1, 0, 1, 2, 1)
	p, cell := voxel.At(16, 1, 0), voxel.Block(2)
	grown := lattice.Changes{Replaced: body(o, floor, post)}
	for name, c := range map[string]struct {
		edit func(*store.Tx) error
		want lattice.Changes
	}{
		"SetBlock": {func(tx *store.Tx) error { return lattice.In(tx).SetBlock(lattice.Global(p), dirt) }, grown},
		"Poke":     {func(tx *store.Tx) error { return tx.Poke(p, cell) }, grown},
		"Retype":   {func(tx *store.Tx) error { return tx.Retype(p, cell) }, grown},
		"Fill":     {func(tx *store.Tx) error { return tx.Fill(voxel.Span(p, p), cell) }, grown},
		"WriteBox": {func(tx *store.Tx) error { return tx.WriteBox(voxel.Span(p, p), []voxel.Cell{cell}) }, grown},
		"Paste":    {func(tx *store.Tx) error { return tx.Paste(must(tx.Copy(box(0, 0, 0, 1, 1, 1))), p, nil) }, grown},
		"SetChunk": {func(tx *store.Tx) error {
			c, _, err := tx.Chunk(chunk.Pos{})
			return errors.Join(err, c.Poke(p, cell), tx.SetChunk(chunk.Pos{}, c))
		}, grown},
		"DeleteChunk": {func(tx *store.Tx) error { return tx.DeleteChunk(chunk.Pos{}) }, lattice.Changes{Removed: []lattice.Origin{{}, o}}},
		"emptying":    {func(tx *store.Tx) error { return tx.Fill(cube, voxel.Empty) }, lattice.Changes{Removed: []lattice.Origin{{}}}},
		"setting air": {func(tx *store.Tx) error { return lattice.In(tx).SetBlock(global(0, 16, 0), air) }, lattice.Changes{Added: body(origin(0, 16, 0))}},
		"light":       {func(tx *store.Tx) error { return tx.Poke(p, voxel.Empty.WithSunlight(4)) }, lattice.Changes{}},
		"a component": {func(tx *store.Tx) error { return tx.SetComponent(p, "label", "sign") }, lattice.Changes{}},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, store.Options{})
			f.fill(box(0, 0, 0, 32, 1, 16), 1)
			f.tick()
			check(t, f.world.Update(c.edit))
			f.wantTick(c.want)
			f.wantTick(lattice.Changes{})
		})
	}
}

func TestLiquidsHaveNoCollidersUntilTheTableSaysSo(t *testing.T) {
	f := open(t, store.Options{})
	f.fill(box(0, 0, 0, 32, 1, 16), 1)
	f.fill(box(0, 1, 0, 16, 16, 16), 7)
	f.tick()
	f.setLiquid(7, true)
	f.wantTick(lattice.Changes{Replaced: body(origin(0, 0, 0), box(0, 0, 0, 16, 1, 16))})
	f.setLiquid(7, false)
	f.wantTick(lattice.Changes{Replaced: body(origin(0, 0, 0), cube)})
}

func TestPropertiesOfAnotherFormAreSolid(t *testing.T) {
	for _, v := range []any{nil, "isLiquid", 7, map[string]string{"isLiquid": "no"}, map[string]bool{"other": true}} {
		if !lattice.NotLiquid(schema.BlockType{ID: 1, Properties: must(components.Marshal(v))}) {
			t.Errorf("a block with properties %v is not solid", v)
		}
	}
}

func TestAnOptionChoosesWhatIsSolid(t *testing.T) {
	f := open(t, store.Options{})
	f.Lattice = lattice.New(f.world, &lattice.Options{Solid: func(b schema.BlockType) bool { return b.ID != 1 }})
	f.setLiquid(7, true)
	f.fill(box(0, 0, 0, 16, 2, 16), 1)
	f.fill(box(0, 2, 0, 16, 3, 16), 7)
	f.wantTick(lattice.Changes{Added: body(origin(0, 0, 0), box(0, 2, 0, 16, 3, 16))})
}

func TestATickCatchesUpWhenTheFeedHasMovedOn(t *testing.T) {
	for name, forget := range map[string]func(*lattice.Lattice){
		"behind":         func(*lattice.Lattice) {},
		"unknown cursor": (*lattice.Lattice).LoseCursor,
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, store.Options{FeedBytes: 1})
			for i := range 4 {
				f.fill(cube.Add(voxel.At(32*i, 0, 0)), voxel.BlockID(1+i))
			}
			f.tick()
			forget(f.Lattice)
			f.setLiquid(1, true)
			f.fill(box(32, 8, 0, 48, 16, 16), 0)
			check(t, f.world.Update(func(tx *store.Tx) error { return tx.DeleteChunk(chunk.Pos{X: 2}) }))
			f.fill(cube.Add(voxel.At(0, 64, 0)), 2)
			f.wantTick(lattice.Changes{
				Added:    body(origin(0, 64, 0), cube),
				Replaced: append(body(origin(0, 0, 0)), body(origin(32, 0, 0), box(0, 0, 0, 16, 8, 16))...),
				Removed:  []lattice.Origin{origin(64, 0, 0)},
			})
			f.wantTick(lattice.Changes{})
		})
	}
}

func TestATickReadsOnlyTheChunksAffected(t *testing.T) {
	for name, feedBytes := range map[string]int64{"with the feed": 0, "behind it": 1} {
		t.Run(name, func(t *testing.T) {
			f := open(t, store.Options{FeedBytes: feedBytes})
			f.fill(box(0, 0, 0, 512, 1, 512), 1) // 256 stored chunks
			f.fill(box(0, 1, 0, 1, 2, 1), 7)
			f.tick()
			check(t, f.SetBlock(global(100, 5, 100), dirt))
			f.setLiquid(7, true)
			before := f.world.Stats()
			equal(t, "replaced", len(f.tick().Replaced), 2)
			after := f.world.Stats()
			if reads := after.CacheHits + after.CacheMisses - before.CacheHits - before.CacheMisses; reads == 0 || reads > 16 {
				t.Errorf("two chunks took %d reads", reads)
			}
		})
	}
}

func TestACancelledTickLosesNothing(t *testing.T) {
	f := open(t, store.Options{})
	f.fill(cube, 1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.Lattice = lattice.New(f.world, &lattice.Options{Solid: func(schema.BlockType) bool { cancel(); return true }})
	f.fill(cube.Add(voxel.At(32, 0, 0)), 1)
	wantErr(t, errOf(f.Tick(ctx)), context.Canceled) // after the first chunk
	equal(t, "state", must(f.chunk(global(0, 0, 0)).State()), lattice.Spawned)
	f.wantTick(lattice.Changes{Added: append(body(origin(0, 0, 0), cube), body(origin(32, 0, 0), cube)...)})
}

func TestSimulationFollowsItsBoxesOverTheSeam(t *testing.T) {
	f := open(t, store.Options{Shape: schema.Shape{SizeX: 256, SizeZ: 256, MaxY: 16}})
	f.fill(box(0, 0, 0, 256, 16, 16), 1)
	first := f.chunk(global(0, 0, 0))
	f.SimulateOnly(box(-1, -50, 0, 1, 50, 1))
	f.wantTick(lattice.Changes{Added: append(body(origin(0, 0, 0), cube), body(origin(240, 0, 0), cube)...)})

	f.fill(box(100, 0, 0, 101, 1, 1), 0)
	f.SimulateOnly(box(-17, 0, 0, 0, 1, 1), box(500, 0, 256, 501, 1, 257))
	f.wantTick(lattice.Changes{Added: body(origin(224, 0, 0), cube), Removed: []lattice.Origin{{}}})
	equal(t, "a chunk that left", must(first.State()), lattice.Spawned)

	f.SimulateOnly(box(math.MinInt, math.MinInt, math.MinInt, math.MaxInt, math.MaxInt, math.MaxInt))
	equal(t, "added", len(f.tick().Added), 14)
	f.SimulateOnly()
	equal(t, "removed", len(f.tick().Removed), 16)
}

func TestADamagedChunkIsReportedAndTheRestIsSimulated(t *testing.T) {
	f := open(t, store.Options{})
	f.fill(cube, 1)
	check(t, f.world.Close())
	db := must(bbolt.Open(f.world.Path(), 0o600, nil))
	check(t, db.Update(func(tx *bbolt.Tx) error {
		regions := tx.Bucket([]byte(schema.BucketRegions))
		key, _ := regions.Cursor().First()
		return regions.Delete(key)
	}), db.Close())
	f = f.reopen(store.Options{})
	f.fill(cube.Add(voxel.At(512, 0, 0)), 1)

	changes := f.tick()
	same(t, "added", changes.Added, body(origin(512, 0, 0), cube))
	equal(t, "damaged", len(changes.Damaged), 1)
	for _, err := range []error{changes.Damaged[0], errOf(f.HasChunk(global(0, 0, 0))), new(lattice.Chunk).Spawn(f.Lattice, origin(0, 0, 0))} {
		wantErr(t, err, store.ErrCorrupt, "chunk (0,0,0)")
	}
	f.wantTick(lattice.Changes{})

	check(t, f.world.Update(func(tx *store.Tx) error { return tx.SetChunk(chunk.Pos{}, chunk.New(voxel.Block(2))) }))
	equal(t, "added after the repair", len(f.tick().Added), 8)
}
