package lattice_test

import (
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/voxeldb/voxeldb/internal/test/model"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/lattice"
	"github.com/voxeldb/voxeldb/voxel"
)

func report(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Error(err)
	}
}

func TestOneOfManyRacingSpawnsWins(t *testing.T) {
	f, shared := open(t, store.Options{}), new(lattice.Chunk)
	var group sync.WaitGroup
	var occupied, spawned atomic.Int32
	for i := range 8 {
		group.Go(func() {
			if errors.Is(new(lattice.Chunk).Spawn(f.Lattice, origin(0, 0, 0)), lattice.ErrOccupied) {
				occupied.Add(1)
			}
			if errors.Is(shared.Spawn(f.Lattice, origin(16*i, 16, 0)), lattice.ErrSpawned) {
				spawned.Add(1)
			}
		})
	}
	group.Wait()
	equal(t, "refused an origin", occupied.Load(), 7)
	equal(t, "refused a chunk", spawned.Load(), 7)
	equal(t, "chunks", len(f.origins()), 2)
}

func TestAChunkLosesNoBlockWhileItMovesBetweenWorlds(t *testing.T) {
	// One of them waits for its syncs, which is when a move is half done.
	worlds := []fixture{open(t, store.Options{}), openAt(t, filepath.Join(t.TempDir(), "world.db"), store.Options{})}
	c := lattice.NewChunk([lattice.Volume]uint8{1})
	var group sync.WaitGroup
	var moves atomic.Int32
	const allMoves = 20
	group.Go(func() {
		for i := range allMoves {
			report(t, c.Spawn(worlds[i%2].Lattice, origin(16*i, 0, 0)), c.Despawn())
			moves.Add(1)
		}
	})
	want := [lattice.Volume]uint8{1}
	group.Go(func() {
		for i := 1; i < lattice.Volume && moves.Load() < allMoves; i++ {
			report(t, c.SetBlock(must(lattice.LocalOf(i)), dirt))
			want[i] = dirt.ID
		}
	})
	for _, f := range worlds {
		group.Go(func() {
			for moves.Load() < allMoves {
				report(t, f.world.Update(func(*store.Tx) error {
					if b := must(c.Block(local(0, 0, 0))); b != stone {
						t.Errorf("the first block read as %v", b)
					}
					_, _, err := f.Chunk(global(0, 0, 0))
					return errors.Join(err, errOf(c.State()))
				}))
			}
		})
	}
	group.Wait()
	equal(t, "every block is there", must(c.IDs()) == want, true)
	for _, f := range worlds {
		same(t, "chunks left behind", f.origins(), nil)
	}
}

func TestTicksAmongWritersEndAtTheWorldsColliders(t *testing.T) {
	f := open(t, store.Options{FeedBytes: 1 << 10})
	var group sync.WaitGroup
	var working atomic.Int32
	for _, work := range []func(i int) error{
		func(i int) error { return f.SetBlock(global(i%40, i%3, -i%20), stone) },
		func(i int) error { return f.world.Poke(voxel.At(i%40, i%5, -i%20), voxel.Block(voxel.BlockID(i%2))) },
		func(i int) error {
			c := lattice.NewChunk([lattice.Volume]uint8{uint8(i % 2), 1})
			if err := c.Spawn(f.Lattice, origin(16*i, 32, 0)); err != nil || i%3 == 0 {
				return err
			}
			if err := c.Despawn(); !errors.Is(err, lattice.ErrNotSpawned) {
				return err
			}
			return nil // it was cleared
		},
		func(i int) error {
			if f.SimulateOnly(box(0, 0, -64, 16*i, 64, 64)); i == 30 {
				return f.Clear()
			}
			for c, err := range f.Chunks() {
				if err != nil {
					return err
				}
				report(t, errOf(c.Colliders()))
			}
			return nil
		},
	} {
		working.Add(1)
		group.Go(func() {
			defer working.Add(-1)
			for i := range 60 {
				report(t, work(i))
			}
		})
	}
	got, want := model.Physics{}, model.Physics{}
	for working.Load() > 0 {
		got.Apply(t, f.tick())
	}
	group.Wait()
	f.SimulateOnly(f.world.Shape().Bounds())
	got.Apply(t, f.tick())
	want.Apply(t, must(lattice.New(f.world, nil).Tick(t.Context())))
	same(t, "bodies", got, want)
	for c, err := range f.Chunks() {
		check(t, err)
		equal(t, "state", must(c.State()), lattice.Simulated)
	}
}
