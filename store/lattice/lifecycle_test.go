package lattice_test

import (
	"context"
	"errors"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/lattice"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestAChunkIsDespawnedThenSpawnedThenSimulated(t *testing.T) {
	f, c := open(t, store.Options{}), new(lattice.Chunk)
	o, cell := origin(-16, 0, 32), box(1, 2, 3, 2, 3, 4)
	want := func(state string, commit uint64, colliders ...voxel.Box) {
		t.Helper()
		equal(t, "state", must(c.State()).String(), state)
		equal(t, "commit", f.commit(), commit)
		equal(t, "block in the chunk", must(c.Block(local(1, 2, 3))), stone)
		equal(t, "block in the world", must(f.HasBlock(global(-15, 2, 35))), state != "despawned")
		same(t, "colliders", must(c.Colliders()), colliders)
		_, spawned, err := c.Origin()
		check(t, err)
		equal(t, "has an origin", spawned, state != "despawned")
	}
	check(t, c.SetBlock(local(1, 2, 3), stone))
	want("despawned", 0)
	check(t, c.Spawn(f.Lattice, o))
	want("spawned", 1)
	equal(t, "the lattice's chunk", f.chunk(lattice.Global(o)), c)
	f.wantTick(lattice.Changes{Added: body(o, cell)})
	want("simulated", 1, cell)
	check(t, c.Despawn())
	want("despawned", 2)
	check(t, c.Spawn(f.Lattice, o))
	want("spawned", 3)
	f.wantTick(lattice.Changes{})
	want("simulated", 3, cell)
	check(t, c.Despawn())
	f.wantTick(lattice.Changes{Removed: []lattice.Origin{o}})
	want("despawned", 4)
}

func TestDespawningTakesOneEighthAndRespawningRestoresIt(t *testing.T) {
	f := open(t, store.Options{})
	whole, eighth := chunk.Bounds(), box(16, 0, 16, 32, 16, 32)
	cells := make([]voxel.Cell, whole.Volume())
	for i := range cells {
		cells[i] = voxel.Cell(uint32(i) * 2654435761) // every kind of id, light and meta
	}
	cells[whole.Index(voxel.At(17, 1, 17))] = voxel.Empty.WithSunlight(7)
	check(t, f.world.Update(func(tx *store.Tx) error {
		return errors.Join(tx.WriteBox(whole, cells), tx.SetChunkComponent(chunk.Pos{}, "biome", "desert"))
	}))
	labels := map[voxel.Pos]string{voxel.At(31, 15, 16): "on a block", voxel.At(17, 1, 17): "on air", voxel.At(15, 0, 16): "next door"}
	for p, text := range labels {
		f.label(p, text)
	}
	wantWorld := func(hole voxel.Box) {
		t.Helper()
		check(t, f.world.View(func(tx *store.Tx) error {
			for p := range whole.All() {
				want := cells[whole.Index(p)]
				if p.In(hole) {
					want = voxel.Empty
				}
				if got := must(tx.Peek(p)); got != want {
					t.Fatalf("%v is %v, want %v", p, got, want)
				}
			}
			equal(t, "has its biome", must(tx.ChunkComponent(chunk.Pos{}, "biome", new(string))), true)
			return nil
		}))
	}

	c := f.chunk(lattice.Global(eighth.Min))
	check(t, c.Despawn())
	wantWorld(eighth)
	same(t, "labels", f.labels(), map[voxel.Pos]string{voxel.At(15, 0, 16): "next door"})
	equal(t, "chunks", len(f.origins()), 7)

	f = f.reopen(store.Options{})
	f.label(voxel.At(20, 5, 20), "left in the gap")
	check(t, c.Spawn(f.Lattice, lattice.Origin(eighth.Min)))
	wantWorld(voxel.Box{})
	same(t, "labels", f.labels(), labels)
}

func TestADespawnedChunkCanBeEditedAndMovedToAnotherWorld(t *testing.T) {
	from, to := open(t, store.Options{}), open(t, store.Options{})
	from.fill(box(0, 0, 0, 2, 1, 1), 1)
	from.label(voxel.At(0, 0, 0), "turned")
	from.label(voxel.At(1, 0, 0), "replaced")
	c := from.chunk(global(0, 0, 0))
	wantErr(t, c.Spawn(to.Lattice, origin(0, 0, 0)), lattice.ErrSpawned)
	check(t, c.Despawn(), c.SetBlock(local(0, 0, 0), lattice.Block{ID: 1, Rotation: 2}), c.SetBlock(local(1, 0, 0), dirt))
	check(t, c.Spawn(to.Lattice, origin(-32, 16, 0)))

	same(t, "the old world", from.origins(), nil)
	same(t, "labels", to.labels(), map[voxel.Pos]string{voxel.At(-32, 16, 0): "turned"})
	equal(t, "turned", must(to.Block(global(-32, 16, 0))), lattice.Block{ID: 1, Rotation: 2})
	equal(t, "replaced", must(to.Block(global(-31, 16, 0))), dirt)
}

func TestMisusedSpawnsAndDespawnsChangeNothing(t *testing.T) {
	f := open(t, store.Options{})
	first, second := new(lattice.Chunk), lattice.NewChunk([lattice.Volume]uint8{2})
	check(t, first.Spawn(f.Lattice, origin(0, 0, 0)), f.world.Poke(voxel.At(31, 15, 15), voxel.Block(1)))

	wantErr(t, first.Spawn(f.Lattice, origin(64, 0, 0)), lattice.ErrSpawned, "(0,0,0)")
	wantErr(t, second.Spawn(f.Lattice, origin(0, 0, 0)), lattice.ErrOccupied, "(0,0,0)")
	wantErr(t, second.Spawn(f.Lattice, origin(16, 0, 0)), lattice.ErrOccupied, "(16,0,0)")
	wantErr(t, second.Spawn(f.Lattice, origin(65, 0, 0)), lattice.ErrInvalid)
	wantErr(t, second.Spawn(nil, origin(64, 0, 0)), lattice.ErrInvalid)
	wantErr(t, second.Despawn(), lattice.ErrNotSpawned)

	equal(t, "commit", f.commit(), 2)
	equal(t, "state", must(second.State()), lattice.Despawned)
	equal(t, "ids", must(second.IDs()), [lattice.Volume]uint8{2})
}

func TestAChunkMayOverhangTheWorldsHeightOnlyWithAir(t *testing.T) {
	f := open(t, store.Options{Shape: schema.Shape{MinY: -4, MaxY: 10}})
	c := new(lattice.Chunk)
	wantErr(t, c.Spawn(f.Lattice, origin(0, 16, 0)), store.ErrOutOfBounds)
	check(t, c.SetBlock(local(0, 9, 0), stone), c.SetBlock(local(5, 10, 5), dirt))
	wantErr(t, c.Spawn(f.Lattice, origin(0, 0, 0)), store.ErrOutOfBounds, "(5,10,5)")
	equal(t, "commit", f.commit(), 0)
	equal(t, "the block that was written first", must(c.Block(local(0, 9, 0))), stone)

	check(t, c.SetBlock(local(5, 10, 5), air), c.Spawn(f.Lattice, origin(0, 0, 0)))
	wantErr(t, c.SetBlock(local(5, 10, 5), dirt), store.ErrOutOfBounds)
	f.wantTick(lattice.Changes{Added: body(origin(0, 0, 0), box(0, 9, 0, 1, 10, 1))})
	check(t, c.Despawn())
	same(t, "chunks", f.origins(), nil)
}

func TestAFailedTransactionLeavesChunksAsTheyWere(t *testing.T) {
	f := open(t, store.Options{})
	check(t, f.SetBlock(global(0, 0, 0), stone))
	for want, o := range map[error]store.Options{store.ErrReadOnly: {ReadOnly: true}, store.ErrTooLarge: {TxBytes: 1}} {
		f = f.reopen(o)
		in, out := f.chunk(global(0, 0, 0)), lattice.NewChunk([lattice.Volume]uint8{2})
		f.tick()
		for _, err := range []error{in.Despawn(), in.SetBlock(local(0, 0, 0), dirt), out.Spawn(f.Lattice, origin(16, 0, 0)), f.Clear()} {
			wantErr(t, err, want)
		}
		equal(t, "in", must(in.State()), lattice.Simulated)
		equal(t, "its block", must(in.Block(local(0, 0, 0))), stone)
		equal(t, "its identity", f.chunk(global(0, 0, 0)), in)
		equal(t, "out", must(out.State()), lattice.Despawned)
		equal(t, "its block", must(out.Block(local(0, 0, 0))), dirt)
		f.wantTick(lattice.Changes{})
	}
}

func TestAClosedWorldIsAnErrorNotAir(t *testing.T) {
	f := open(t, store.Options{})
	check(t, f.SetBlock(global(0, 0, 0), stone))
	c := f.chunk(global(0, 0, 0))
	check(t, f.world.Close())
	errs := []error{errOf(c.State()), errOf(c.IDs()), errOf(c.Rotations()), errOf(c.Block(local(0, 0, 0))), c.Despawn(), errOf(f.Tick(t.Context()))}
	for _, err := range f.Chunks() {
		errs = append(errs, err)
	}
	equal(t, "errors", len(errs), 7)
	for _, err := range errs {
		wantErr(t, err, store.ErrClosed)
	}
}

func TestAChunkThatTheStoreRemovesIsDespawnedAndEmpty(t *testing.T) {
	f := open(t, store.Options{})
	removed := func() *lattice.Chunk {
		check(t, f.SetBlock(global(0, 0, 0), stone))
		c := f.chunk(global(0, 0, 0))
		check(t, f.world.Update(func(tx *store.Tx) error { return tx.DeleteChunk(chunk.Pos{}) }))
		equal(t, "state", must(c.State()), lattice.Despawned)
		equal(t, "ids", must(c.IDs()), [lattice.Volume]uint8{})
		wantErr(t, c.Despawn(), lattice.ErrNotSpawned)
		return c
	}
	edited := removed()
	check(t, edited.SetBlock(local(1, 0, 0), dirt))
	same(t, "chunks", f.origins(), nil)
	equal(t, "its block", must(edited.Block(local(1, 0, 0))), dirt)

	check(t, removed().Spawn(f.Lattice, origin(64, 0, 0)))
	same(t, "chunks", f.origins(), []lattice.Origin{origin(64, 0, 0)})

	displaced := removed()
	check(t, edited.Spawn(f.Lattice, origin(0, 0, 0)))
	equal(t, "state", must(displaced.State()), lattice.Despawned)
}

func TestGeneratedTerrainMakesWayAndDoesNotGrowBack(t *testing.T) {
	rock := voxel.Block(9).WithSunlight(3)
	f := open(t, store.Options{Generator: func(_ context.Context, c *store.NewChunk) error {
		return errors.Join(c.Cells.Fill(chunk.Bounds(), rock), c.SetComponent(voxel.At(0, 0, 0), "label", "ore"))
	}})
	c := lattice.NewChunk([lattice.Volume]uint8{9})
	check(t, c.Spawn(f.Lattice, origin(0, 0, 0)))
	equal(t, "ids", must(c.IDs()), [lattice.Volume]uint8{9})
	equal(t, "labels", len(f.labels()), 0)
	equal(t, "next door", must(f.world.Peek(voxel.At(16, 0, 0))), rock)

	check(t, c.Despawn(), f.SetBlock(global(16, 0, 0), dirt), f.SetBlock(global(64, 0, 0), dirt))
	equal(t, "the gap is spawned", must(f.HasChunk(global(0, 0, 0))), false)
	equal(t, "a block in new terrain", must(f.world.Peek(voxel.At(64, 0, 0))), rock.WithID(2))
}
