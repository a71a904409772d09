package store_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

var buried = voxel.At(9, 9, 9)

func solidWithAChest(_ context.Context, c *store.NewChunk) error {
	return errors.Join(c.Cells.Fill(chunk.Bounds(), stone), c.Cells.Poke(buried, chest),
		c.SetComponent(buried, "inventory", "gold"), c.SetChunkComponent("biome", "cave"))
}

func TestEveryWriteLandsInGeneratedTerrain(t *testing.T) {
	p := voxel.At(1, 31, 1)
	one := voxel.Span(p, p)
	for name, c := range map[string]struct {
		write func(*store.Tx) error
		want  voxel.Cell
	}{
		"poke":             {func(tx *store.Tx) error { return tx.Poke(p, dirt) }, dirt},
		"poke air":         {func(tx *store.Tx) error { return tx.Poke(p, voxel.Empty) }, voxel.Empty},
		"fill air":         {func(tx *store.Tx) error { return tx.Fill(one, voxel.Empty) }, voxel.Empty},
		"write air":        {func(tx *store.Tx) error { return tx.WriteBox(one, []voxel.Cell{voxel.Empty}) }, voxel.Empty},
		"component":        {func(tx *store.Tx) error { return tx.SetComponent(p, "a", 1) }, stone},
		"delete component": {func(tx *store.Tx) error { return tx.DeleteComponent(p, "a") }, stone},
		"paste": {func(tx *store.Tx) error {
			air, err := tx.Copy(one)
			return errors.Join(err, tx.Paste(air, p, nil))
		}, voxel.Empty},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, &store.Options{Generator: solidWithAChest})
			wantCell(t, w, buried, voxel.Empty) // reads generate nothing
			check(t, w.Update(c.write))
			view(t, reopen(t, w, nil), func(tx *store.Tx) {
				wantCell(t, tx, p, c.want)
				wantComponent(t, tx, buried, "inventory", "gold")
				wantSurface(t, tx, 0, 0, heightmap.Surface{Y: 31, ID: stone.ID()})
				equal(t, "chunk components", len(collect(t, tx.ChunkComponents(w.Shape().Bounds()))), 1)
			})
		})
	}
}

func TestAChunkIsGeneratedOnceUnderConcurrentRequests(t *testing.T) {
	var calls atomic.Int32
	w := newWorld(t, &store.Options{Generator: func(ctx context.Context, c *store.NewChunk) error {
		calls.Add(1)
		return solidWithAChest(ctx, c)
	}})
	var wg sync.WaitGroup
	for range 8 {
		token := w.NewToken("player")
		defer token.ReleaseAll()
		wg.Go(func() { check(t, await(token.HoldBox(box(0, 0, 0, 320, 1, 1)))) })
	}
	wg.Wait()
	equal(t, "calls", calls.Load(), 10)
	equal(t, "commits", w.Stats().Commits, 10)
}

func TestAGeneratorRunsOffTheWriterLockAndLosesToAWrite(t *testing.T) {
	g := newGate()
	w := newWorld(t, &store.Options{Generator: g.generate})
	token := w.NewToken("player")
	defer token.ReleaseAll()
	load, err := token.HoldBox(box(0, 0, 0, 64, 1, 1))
	check(t, err)
	<-g.started
	<-g.started
	view(t, w, func(old *store.Tx) {
		update(t, w, func(tx *store.Tx) { check(t, tx.SetChunk(chunk.Pos{}, chunk.New(dirt))) })
		close(g.leave)
		check(t, load.Wait(t.Context()))
		_, loaded, err := old.PeekLoaded(voxel.At(32, 0, 0))
		check(t, err)
		equal(t, "loaded for a view from before it was generated", loaded, false)
	})
	wantCell(t, w, voxel.Pos{}, dirt)
	wantCell(t, w, voxel.At(32, 0, 0), stone)
}

func TestAFailingGeneratorStoresNothingAndCanBeRetried(t *testing.T) {
	var mood atomic.Int32
	w := newWorld(t, &store.Options{Generator: func(ctx context.Context, c *store.NewChunk) error {
		err := solidWithAChest(ctx, c)
		switch mood.Load() {
		case 0:
			return errRollback
		case 1:
			panic("no noise")
		}
		return err
	}})
	token := w.NewToken("player")
	defer token.ReleaseAll()
	wantErr(t, await(token.AcquireChunk(chunk.Pos{})), errRollback)
	update(t, w, func(tx *store.Tx) { wantErr(t, tx.Poke(buried, dirt), errRollback) })
	mood.Store(1)
	err := await(token.AcquireChunk(chunk.Pos{}))
	equal(t, "the panic is reported", err != nil && strings.Contains(err.Error(), "generating chunk (0,0,0): panic: no noise"), true)
	wantLoaded(t, w, chunk.Pos{}, false)
	equal(t, "commits", w.Stats().Commits, 0)
	mood.Store(2)
	check(t, await(token.AcquireChunk(chunk.Pos{})))
	wantLoaded(t, w, chunk.Pos{}, true)
}

func TestADamagedChunkIsNeverGeneratedOver(t *testing.T) {
	w := newWorld(t, nil)
	setRough(t, w, 1, 0)
	check(t, w.Close())
	flipValues(t, w.Path(), "regions")
	w = openAt(t, w.Path(), &store.Options{Generator: solidWithAChest})
	token := w.NewToken("player")
	defer token.ReleaseAll()
	wantErr(t, await(token.AcquireChunk(chunk.Pos{})), store.ErrCorrupt)
	wantErr(t, w.Poke(buried, dirt), store.ErrCorrupt)
	equal(t, "commits", w.Stats().Commits, 0)

	update(t, w, func(tx *store.Tx) { check(t, tx.DeleteChunk(chunk.Pos{})) })
	eventually(t, "deleting it has it generated", func() bool {
		cell, _, _ := w.PeekLoaded(buried)
		return cell == chest
	})
}

func TestAHeldChunkThatIsDeletedIsGeneratedAgain(t *testing.T) {
	w := newWorld(t, &store.Options{Generator: solidWithAChest})
	token := w.NewToken("player")
	defer token.ReleaseAll()
	check(t, await(token.AcquireChunk(chunk.Pos{})))
	update(t, w, func(tx *store.Tx) {
		check(t, errors.Join(errOf(tx.PokeLoaded(buried, dirt)), tx.DeleteChunk(chunk.Pos{})))
		_, loaded, err := tx.PeekLoaded(buried)
		check(t, err)
		equal(t, "a hole is loaded", loaded, false)
	})
	check(t, await(token.AcquireChunk(chunk.Pos{})))
	wantLoaded(t, w, chunk.Pos{}, true)
	wantCell(t, w, buried, chest)
}
