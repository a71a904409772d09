package store_test

import (
	"bytes"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestComponentsFollowTheirBlock(t *testing.T) {
	p, lit := voxel.At(1, 2, 3), chest.WithBlocklight(9).WithMeta(2)
	one := voxel.Span(p, p)
	for name, c := range map[string]struct {
		write func(*store.Tx) error
		want  string
	}{
		"poke":           {func(tx *store.Tx) error { return tx.Poke(p, stone) }, ""},
		"poke light":     {func(tx *store.Tx) error { return tx.Poke(p, lit) }, "gold"},
		"retype":         {func(tx *store.Tx) error { return tx.Retype(p, stone) }, "gold"},
		"fill":           {func(tx *store.Tx) error { return tx.Fill(one, voxel.Empty) }, ""},
		"fill light":     {func(tx *store.Tx) error { return tx.Fill(box(0, 0, 0, 40, 40, 40), lit) }, "gold"},
		"write box":      {func(tx *store.Tx) error { return tx.WriteBox(one, []voxel.Cell{stone}) }, ""},
		"set chunk":      {func(tx *store.Tx) error { return tx.SetChunk(chunk.Pos{}, chunk.New(stone)) }, ""},
		"set same chunk": {func(tx *store.Tx) error { return tx.SetChunk(chunk.Pos{}, chunk.New(lit)) }, "gold"},
		"delete chunk":   {func(tx *store.Tx) error { return tx.DeleteChunk(chunk.Pos{}) }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			update(t, w, func(tx *store.Tx) {
				check(t, tx.Poke(p, chest))
				check(t, tx.SetComponent(p, "inventory", "gold"))
				check(t, tx.SetChunkComponent(chunk.Pos{}, "biome", "desert"))
			})
			w = reopen(t, w, nil)
			check(t, w.Update(c.write))
			view(t, w, func(tx *store.Tx) {
				wantComponent(t, tx, p, "inventory", c.want)
				found, err := tx.ChunkComponent(chunk.Pos{}, "biome", new(string))
				check(t, err)
				equal(t, "chunk component", found, name != "delete chunk")
			})
		})
	}
}

// The file is copied after each of its writes, as a kill there would leave it.
func TestABlockMovedOverABorderExistsOnceAfterAnyCrash(t *testing.T) {
	for _, x := range []int{31, 255, 1023} {
		from, to := voxel.At(x, 0, 0), voxel.At(x+1, 0, 0)
		o := store.Options{Shape: schema.Tiny, CacheBytes: 1}
		w := newWorld(t, &o)
		filler := noise(300 << 10) // fills a checkpoint's slice, so that the sides are written apart
		update(t, w, func(tx *store.Tx) {
			check(t, tx.Poke(from, chest))
			check(t, tx.SetComponent(from, "inventory", "gold"))
			check(t, tx.SetChunkComponent(chunk.Of(from), "noise", filler))
			check(t, tx.SetChunkComponent(chunk.Of(to), "noise", filler))
		})
		w, tap := tapWorld(t, w, o)
		images := make(chan string, 100)
		tap.intercept(func(_ kv.Batch, apply func() error) error {
			path := tempPath(t)
			if err := apply(); err != nil {
				return err
			}
			images <- path
			return tap.crashCopy(path)
		})
		update(t, w, func(tx *store.Tx) {
			check(t, tx.Poke(from, voxel.Empty))
			check(t, tx.Poke(to, chest))
			check(t, tx.SetComponent(to, "inventory", "gold"))
		})
		check(t, w.Close())
		close(images)
		if len(images) < 4 {
			t.Fatalf("only %d writes: the checkpoint was not split", len(images))
		}
		for path := range images {
			view(t, openAt(t, path, &o), func(tx *store.Tx) {
				wantCell(t, tx, from, voxel.Empty)
				wantCell(t, tx, to, chest)
				wantComponent(t, tx, to, "inventory", "gold")
				equal(t, "components", len(collect(t, tx.Components(tx.Shape().Bounds()))), 1)
			})
		}
	}
}

func TestAnOversizedChunkPersistsBesideItsNeighbour(t *testing.T) {
	data := noise(5 << 20)
	w, tap := newTapped(t, store.Options{})
	update(t, w, func(tx *store.Tx) {
		check(t, tx.SetComponent(voxel.At(31, 0, 0), "book", data))
		check(t, tx.Poke(voxel.At(32, 0, 0), stone))
	})
	for _, w := range []*store.World{tap.crash(t, nil), reopen(t, w, nil)} {
		view(t, w, func(tx *store.Tx) {
			var got []byte
			check(t, errOf(tx.Component(voxel.At(31, 0, 0), "book", &got)))
			equal(t, "data is whole", bytes.Equal(got, data), true)
			wantCell(t, tx, voxel.At(32, 0, 0), stone)
		})
	}
}

func TestRawValuesSurviveByteForByte(t *testing.T) {
	odd := components.Raw{0xde, 0, 2, 0xa1, 'z', 0xd3, 0, 0, 0, 0, 0, 0, 0, 1, 0xa1, 'a', 0xd4, 42, 7} // unsorted, long-winded, an extension
	w := newWorld(t, nil)
	update(t, w, func(tx *store.Tx) {
		given := bytes.Clone(odd)
		check(t, tx.SetComponent(voxel.Pos{}, "mod", components.Raw(given)))
		check(t, tx.SetRecord("mod", components.Raw(given)))
		clear(given)
		clear(collect(t, tx.Records(""))[0].Value)
		clear(collect(t, tx.Components(box(0, 0, 0, 1, 1, 1)))[0].Value)
	})
	w = reopen(t, w, nil)
	update(t, w, func(tx *store.Tx) { check(t, tx.SetComponent(voxel.At(1, 0, 0), "other", 1)) })
	view(t, reopen(t, w, nil), func(tx *store.Tx) {
		var component, record components.Raw
		check(t, errOf(tx.Component(voxel.Pos{}, "mod", &component)))
		check(t, errOf(tx.Record("mod", &record)))
		equal(t, "component", string(component), string(odd))
		equal(t, "record", string(record), string(odd))
	})
}

func TestRecordsCanBeChangedWhileTheyAreListed(t *testing.T) {
	w := newWorld(t, nil)
	update(t, w, func(tx *store.Tx) {
		for i := range 1000 {
			check(t, tx.SetRecord("p/"+voxel.At(i, 0, 0).String(), i))
		}
	})
	update(t, reopen(t, w, nil), func(tx *store.Tx) {
		for r, err := range tx.Records("p/") {
			check(t, err)
			check(t, tx.DeleteRecord(r.Key))
			check(t, tx.SetRecord("q/"+r.Key, r.Value))
		}
		equal(t, "left", len(collect(t, tx.Records("p/"))), 0)
		equal(t, "moved", len(collect(t, tx.Records("q/"))), 1000)
	})
}
