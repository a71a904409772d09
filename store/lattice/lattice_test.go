package lattice_test

import (
	"errors"
	"math"
	"runtime"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/lattice"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestSettingABlockSpawnsItsChunkAlone(t *testing.T) {
	f := open(t, store.Options{})
	g, stairs := global(-1, 17, 3), lattice.Block{ID: 255, Rotation: 23}
	equal(t, "has the chunk", must(f.HasChunk(g)), false)
	check(t, f.SetBlock(g, stairs))

	equal(t, "block", must(f.Block(g)), stairs)
	equal(t, "cell", must(f.world.Peek(voxel.Pos(g))), voxel.Block(255).WithMeta(23))
	equal(t, "has the block", must(f.HasBlock(g)), true)
	equal(t, "has the next block", must(f.HasBlock(global(-2, 17, 3))), false)
	equal(t, "has the chunk", must(f.HasChunk(global(-16, 31, 15))), true)
	c, found, err := f.Chunk(global(-17, 17, 3))
	check(t, err)
	equal(t, "found the next chunk", found || c != nil, false)
	same(t, "chunks", f.origins(), []lattice.Origin{origin(-16, 16, 0)})

	c = f.chunk(g)
	equal(t, "the chunk by another block", f.chunk(global(-9, 20, 0)), c)
	equal(t, "ids", must(c.IDs()), [lattice.Volume]uint8{15 + 16 + 3*256: 255})
	same(t, "rotations", must(c.Rotations()), map[int]lattice.Rotation{15 + 16 + 3*256: 23})
}

func TestSettingABlockKeepsLightAndReplacesMeta(t *testing.T) {
	f := open(t, store.Options{})
	p, lit := voxel.At(1, 2, 3), voxel.Empty.WithSunlight(9).WithBlocklight(4)
	check(t, f.world.Poke(p, lit.WithID(1).WithMeta(200)))
	f.label(p, "mine")
	equal(t, "a meta that is no rotation", must(f.Block(lattice.Global(p))), stone)

	check(t, f.SetBlock(lattice.Global(p), lattice.Block{ID: 1, Rotation: 5}))
	equal(t, "turned", must(f.world.Peek(p)), lit.WithID(1).WithMeta(5))
	equal(t, "label", f.labels()[p], "mine")

	check(t, f.SetBlock(lattice.Global(p), lattice.Block{Rotation: 5}))
	equal(t, "dug", must(f.world.Peek(p)), lit)
	equal(t, "labels", len(f.labels()), 0)
}

func TestARefusedBlockSpawnsNothing(t *testing.T) {
	f := open(t, store.Options{Shape: schema.Shape{MinY: 4, MaxY: 20}})
	wantErr(t, f.SetBlock(global(0, 5, 0), lattice.Block{ID: 1, Rotation: 24}), lattice.ErrInvalid)
	wantErr(t, f.SetBlock(global(0, 3, 0), stone), store.ErrOutOfBounds, "(0,3,0)")
	wantErr(t, new(lattice.Chunk).SetBlock(local(0, 0, 0), lattice.Block{Rotation: 24}), lattice.ErrInvalid)
	equal(t, "commit", f.commit(), 0)
	equal(t, "a block outside", must(f.Block(global(0, math.MaxInt, 0))), air)
	equal(t, "a chunk outside", must(f.HasChunk(global(0, math.MinInt, 0))), false)
}

func TestAWideIDIsAnErrorThatNamesTheCell(t *testing.T) {
	f := open(t, store.Options{})
	g := global(-3, 18, 5)
	check(t, f.world.Poke(voxel.Pos(g), voxel.Block(256)))
	c := f.chunk(g)
	for _, err := range []error{errOf(f.Block(g)), errOf(c.Block(g.Local())), errOf(c.IDs())} {
		wantErr(t, err, lattice.ErrWideID, "256", "(-3,18,5)")
	}
	equal(t, "has the block", must(f.HasBlock(g)), true)
	equal(t, "its neighbour", must(c.Block(local(0, 0, 0))), air)
	f.wantTick(lattice.Changes{Added: body(g.Origin(), box(13, 2, 5, 14, 3, 6))})

	check(t, c.Despawn())
	wantErr(t, errOf(c.IDs()), lattice.ErrWideID, "(13,2,5) of a despawned chunk")
	check(t, c.Spawn(f.Lattice, g.Origin()))
	equal(t, "respawned", must(f.world.Peek(voxel.Pos(g))), voxel.Block(256))

	check(t, c.SetBlock(g.Local(), dirt))
	equal(t, "replaced", must(f.Block(g)), dirt)
}

func TestSpawnedChunksAreFoundAfterAReopen(t *testing.T) {
	f := open(t, store.Options{})
	check(t,
		f.world.Poke(voxel.At(0, 0, 0), voxel.Block(1)),
		f.world.Poke(voxel.At(0, 0, 16), voxel.Empty.WithSunlight(15)), // only light: not spawned
		new(lattice.Chunk).Spawn(f.Lattice, origin(16, 0, 0)),
		f.SetBlock(global(0, 16, 0), air),
		f.SetBlock(global(16, 16, 0), stone), f.chunk(global(16, 16, 0)).Despawn(),
	)
	f = f.reopen(store.Options{ReadOnly: true})
	same(t, "chunks", f.origins(), []lattice.Origin{origin(0, 0, 0), origin(16, 0, 0), origin(0, 16, 0)})
	c := f.chunk(global(0, 0, 0))
	equal(t, "state", must(c.State()), lattice.Spawned)
	equal(t, "bodies", len(f.tick().Added), 3)
	equal(t, "state", must(c.State()), lattice.Simulated)
}

func TestAWrappedChunkIsOneChunkOnEveryLap(t *testing.T) {
	f := open(t, store.Options{Shape: schema.Tiny})
	c := lattice.NewChunk([lattice.Volume]uint8{15: 1})
	check(t, c.Spawn(f.Lattice, origin(-16, 0, 2048)))
	same(t, "chunks", f.origins(), []lattice.Origin{origin(1008, 0, 0)})
	equal(t, "chunk", f.chunk(global(math.MaxInt, 0, math.MinInt)), c)
	check(t, f.SetBlock(global(math.MaxInt, 0, math.MinInt), dirt))
	equal(t, "block", must(f.Block(global(1023, 0, -1024))), dirt)
	wantErr(t, new(lattice.Chunk).Spawn(f.Lattice, origin(2032, 0, 0)), lattice.ErrOccupied)
	f.wantTick(lattice.Changes{Added: body(origin(1008, 0, 0), box(15, 0, 0, 16, 1, 1))})
}

func TestTheCornersOfAnUnboundedWorldWork(t *testing.T) {
	f := open(t, store.Options{})
	for _, v := range []int{math.MinInt32, math.MaxInt32 - 1} {
		g := global(v, v, v)
		check(t, f.SetBlock(g, stone))
		cell := voxel.Span(voxel.Pos(g.Local()), voxel.Pos(g.Local()))
		f.wantTick(lattice.Changes{Added: body(g.Origin(), cell)})
		c := f.chunk(g)
		check(t, c.Despawn())
		f.wantTick(lattice.Changes{Removed: []lattice.Origin{g.Origin()}})
		equal(t, "block", must(c.Block(g.Local())), stone)
	}
}

func TestManyEditsShareOneTransactionWithTheStores(t *testing.T) {
	f := open(t, store.Options{})
	edit := func(tx *store.Tx) error {
		blocks := lattice.In(tx)
		for x := range 32 {
			check(t, blocks.SetBlock(global(x, 0, 0), stone))
		}
		wantErr(t, tx.Savepoint(func() error {
			check(t, blocks.SetBlock(global(0, 16, 0), dirt))
			equal(t, "spawned in the savepoint", must(blocks.HasChunk(global(0, 16, 0))), true)
			return errRollback
		}), errRollback)
		equal(t, "its own write", must(blocks.Block(global(31, 0, 0))), stone)
		equal(t, "seen from outside", must(f.HasChunk(global(0, 0, 0))), false)
		return tx.SetComponent(voxel.At(3, 0, 0), "label", "sign")
	}
	wantErr(t, f.world.Update(func(tx *store.Tx) error { return errors.Join(edit(tx), errRollback) }), errRollback)
	same(t, "chunks after a rollback", f.origins(), nil)
	f.wantTick(lattice.Changes{})

	check(t, f.world.Update(edit))
	equal(t, "commit", f.commit(), 1)
	same(t, "chunks", f.origins(), []lattice.Origin{origin(0, 0, 0), origin(16, 0, 0)})
	wantErr(t, f.world.View(func(tx *store.Tx) error { return lattice.In(tx).SetBlock(global(0, 0, 0), dirt) }), store.ErrReadOnly)
}

func TestClearRemovesEveryChunkAndKeepsRecords(t *testing.T) {
	f := open(t, store.Options{})
	check(t, f.SetBlock(global(0, 0, 0), stone), f.SetBlock(global(-500, 90, 7), air))
	check(t, f.world.Update(func(tx *store.Tx) error { return tx.SetRecord("player", 7) }))
	c := f.chunk(global(0, 0, 0))
	f.tick()
	before := f.commit()

	check(t, f.Clear())
	equal(t, "commits", f.commit()-before, 1)
	same(t, "chunks", f.origins(), nil)
	check(t, f.world.View(func(tx *store.Tx) error {
		equal(t, "stored", must(tx.HasChunk(chunk.Pos{})), false)
		equal(t, "record", must(tx.Record("player", new(int))), true)
		return nil
	}))

	check(t, f.SetBlock(global(0, 0, 0), dirt))
	equal(t, "the old chunk", must(c.State()), lattice.Despawned)
	equal(t, "its block", must(c.Block(local(0, 0, 0))), air)
	equal(t, "the new chunk", must(f.chunk(global(0, 0, 0)).State()), lattice.Spawned)
	f.wantTick(lattice.Changes{Removed: []lattice.Origin{origin(-512, 80, 0)}})
	equal(t, "the new chunk", must(f.chunk(global(0, 0, 0)).State()), lattice.Simulated)
}

func TestAListOfChunksMayBeDespawnedOrLeftEarly(t *testing.T) {
	f := open(t, store.Options{})
	f.fill(box(0, 0, 0, 64, 1, 1), 1)
	for range f.Chunks() {
		break
	}
	listed := 0
	for c, err := range f.Chunks() {
		check(t, err, c.Despawn())
		if listed++; listed == 1 {
			check(t, f.chunk(global(48, 0, 0)).Despawn())
		}
	}
	equal(t, "listed", listed, 3)
	same(t, "chunks", f.origins(), nil)
}

func TestChunksThatNobodyHoldsAreForgotten(t *testing.T) {
	f := open(t, store.Options{})
	f.fill(box(0, 0, 0, 1024, 1, 512), 1)
	held, listed := f.chunk(global(0, 0, 0)), 0
	for _, err := range f.Chunks() {
		check(t, err)
		if listed++; listed%128 == 0 {
			runtime.GC()
		}
	}
	equal(t, "listed", listed, 2048)
	if n := f.Handles(); n > 512 {
		t.Errorf("the lattice still has %d of %d chunks", n, listed)
	}
	equal(t, "the chunk that is held", f.chunk(global(0, 0, 0)), held)
}
