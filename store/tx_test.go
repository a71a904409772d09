package store_test

import (
	"context"
	"errors"
	"iter"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/internal/test/model"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func errOf[T any](_ T, err error) error          { return err }
func errOf3[T any](_ T, _ bool, err error) error { return err }

func errIn[T any](seq iter.Seq2[T, error]) (last error) {
	for _, err := range seq {
		last = err
	}
	return last
}

func everyRead(tx *store.Tx) []error {
	p, b, s := voxel.Pos{}, box(0, 0, 0, 1, 1, 1), ""
	return []error{
		errOf(tx.Peek(p)), tx.ReadBox(b, make([]voxel.Cell, 1)), errOf3(tx.Chunk(chunk.Pos{})), errOf(tx.HasChunk(chunk.Pos{})),
		errOf(tx.Surface(0, 0)), errOf3(tx.Tile(heightmap.Pos{})), errOf(tx.BlockTable()),
		errOf(tx.Component(p, "a", &s)), errOf(tx.ChunkComponent(chunk.Pos{}, "a", &s)), errOf(tx.Record("a", &s)),
		errIn(tx.Chunks(b)), errIn(tx.Regions(b)), errIn(tx.Tiles(b)), errIn(tx.Components(b)), errIn(tx.ChunkComponents(b)), errIn(tx.Records("")),
	}
}

func everyWrite(tx *store.Tx) []error {
	p, b := voxel.Pos{}, box(0, 0, 0, 1, 1, 1)
	return []error{
		tx.Poke(p, dirt), tx.Retype(p, dirt), tx.Fill(b, dirt), tx.WriteBox(b, []voxel.Cell{dirt}),
		tx.SetChunk(chunk.Pos{}, chunk.New(dirt)), tx.DeleteChunk(chunk.Pos{}),
		tx.SetComponent(p, "a", 1), tx.DeleteComponent(p, "a"), tx.SetChunkComponent(chunk.Pos{}, "a", 1), tx.DeleteChunkComponent(chunk.Pos{}, "a"),
		tx.SetRecord("a", 1), tx.DeleteRecord("a"),
		errOf(tx.RegisterBlock(schema.BlockType{Name: "a"})), tx.SetBlockType(schema.BlockType{ID: 9, Name: "b"}),
	}
}

func wantAll(t *testing.T, got []error, want error) {
	t.Helper()
	for i, err := range got {
		if !errors.Is(err, want) {
			t.Errorf("call %d: got %v, want %v", i, err, want)
		}
	}
}

func TestATxDiesWithItsFunction(t *testing.T) {
	w := newWorld(t, nil)
	for _, run := range []func(failer, *store.World, func(*store.Tx)){update, view} {
		var leaked *store.Tx
		run(t, w, func(tx *store.Tx) {
			leaked = tx
			_ = tx.Poke(voxel.Pos{}, stone)
			wantCell(t, tx, voxel.Pos{}, stone)
		})
		wantAll(t, append(everyRead(leaked), everyWrite(leaked)...), store.ErrClosed)
	}
	wantCell(t, w, voxel.Pos{}, stone)
}

func TestAViewCannotWrite(t *testing.T) {
	view(t, newWorld(t, nil), func(tx *store.Tx) {
		wantAll(t, everyRead(tx), nil)
		wantAll(t, everyWrite(tx), store.ErrReadOnly)
	})
}

func TestCloseEndsOpenViewsAndRefusesMore(t *testing.T) {
	w := newWorld(t, nil)
	check(t, w.Poke(voxel.Pos{}, stone))
	view(t, w, func(tx *store.Tx) {
		wantCell(t, tx, voxel.Pos{}, stone)
		check(t, w.Close())
		wantAll(t, everyRead(tx), store.ErrClosed)
	})
	wantAll(t, []error{
		w.Poke(voxel.Pos{}, dirt), errOf(w.Peek(voxel.Pos{})), w.Sync(), errOf(w.CopyTo(t.Context(), tempPath(t), nil)),
	}, store.ErrClosed)
	check(t, w.Close())
}

func TestErrorsAndPanicsRollBack(t *testing.T) {
	w := newWorld(t, nil)
	err := w.Update(func(tx *store.Tx) error {
		wantAll(t, everyWrite(tx), nil)
		return errRollback
	})
	equal(t, "the function's own error", err, errRollback)
	func() {
		defer func() { equal(t, "panic", recover(), "boom") }()
		update(t, w, func(tx *store.Tx) {
			wantAll(t, everyWrite(tx), nil)
			panic("boom")
		})
	}()
	update(t, w, func(tx *store.Tx) {
		model.New(w.Shape()).Verify(t, tx)
		blocks, err := tx.BlockTable()
		check(t, err)
		equal(t, "block types", blocks.Len(), 0)
	})
	equal(t, "last commit", w.Stats().LastCommit, 0)
}

func TestAViewInsideAnUpdateSeesTheLastCommit(t *testing.T) {
	w := newWorld(t, nil)
	check(t, w.Poke(voxel.Pos{}, stone))
	update(t, w, func(tx *store.Tx) {
		check(t, tx.Poke(voxel.Pos{}, dirt))
		wantCell(t, w, voxel.Pos{}, stone)
		check(t, w.Sync())
	})
	wantCell(t, w, voxel.Pos{}, dirt)
}

func TestUpdateContextBoundsTheWaitForItsTurn(t *testing.T) {
	w := newWorld(t, nil)
	update(t, w, func(*store.Tx) {
		ctx, cancel := context.WithCancel(t.Context())
		go cancel()
		wantErr(t, w.UpdateContext(ctx, func(*store.Tx) error { return errRollback }), context.Canceled)
	})
}

func TestACallThatExceedsTheTransactionLimitChangesNothing(t *testing.T) {
	w := newWorld(t, &store.Options{TxBytes: 1 << 20})
	m := model.New(w.Shape())
	update(t, w, func(tx *store.Tx) {
		check(t, tx.Poke(voxel.At(1, 1, 1), chest))
		check(t, tx.SetComponent(voxel.At(1, 1, 1), "text", "kept"))
		m.Store(voxel.Pos{})[chunk.IndexOf(voxel.At(1, 1, 1))] = chest
		m.SetComponent(voxel.At(1, 1, 1), "text", "kept")
		wantAll(t, []error{
			tx.Fill(box(-1e9, -1e9, -1e9, 1e9, 1e9, 1e9), stone), // by its volume
			tx.Fill(box(1, 1, 1, 3000, 30, 2), stone),            // part of the way through
			tx.SetRecord("big", make([]byte, 2<<20)),
			tx.SetComponent(voxel.At(99, 0, 0), "big", make([]byte, 2<<20)),
		}, store.ErrTooLarge)
		m.Verify(t, tx)
	})
	view(t, reopen(t, w, nil), func(tx *store.Tx) { m.Verify(t, tx) })

	w = newWorld(t, &store.Options{TxBytes: 1 << 20})
	wantErr(t, w.Update(func(tx *store.Tx) (err error) {
		for i := 0; err == nil && i < 1e5; i++ {
			err = tx.Poke(voxel.At(32*i, 0, 0), stone)
		}
		return err
	}), store.ErrTooLarge)
}

func TestLimitsOnNamesAndValues(t *testing.T) {
	type loop struct{ Next *loop }
	cyclic := new(loop)
	cyclic.Next = cyclic
	longest := strings.Repeat("k", 1024)
	w := newWorld(t, nil)
	update(t, w, func(tx *store.Tx) {
		wantAll(t, []error{
			tx.SetRecord(longest+"k", 1), tx.SetComponent(voxel.Pos{}, longest+"k", 1), errOf(tx.RegisterBlock(schema.BlockType{Name: longest + "k"})),
			tx.SetRecord("a", cyclic), tx.SetComponent(voxel.Pos{}, "a", make([]byte, 16<<20)),
		}, store.ErrTooLarge)
		for i, err := range []error{
			tx.SetRecord("", 1), tx.SetComponent(voxel.Pos{}, "", 1), tx.SetRecord("a", func() {}), errOf(tx.Record("a", nil)),
			tx.SetChunk(chunk.Pos{}, nil), tx.WriteBox(box(0, 0, 0, 2, 1, 1), []voxel.Cell{stone}), tx.ReadBox(box(0, 0, 0, 2, 1, 1), nil),
		} {
			if err == nil {
				t.Errorf("call %d succeeded", i)
			}
		}
		model.New(w.Shape()).Verify(t, tx)
		for i := range 40 {
			check(t, tx.SetRecord(string(rune('0'+i))+longest[1:], i))
		}
	})
	view(t, reopen(t, w, nil), func(tx *store.Tx) { equal(t, "records", len(collect(t, tx.Records(""))), 40) })
}

func TestStatsFollowTheWorld(t *testing.T) {
	w := newWorld(t, nil)
	check(t, errors.Join(w.Poke(voxel.Pos{}, stone), w.Poke(voxel.Pos{}, dirt)))
	s := w.Stats()
	if s.LastCommit != 2 || s.DurableCommit != 2 || s.Commits != 2 || s.Checkpoints != 0 || s.DirtyBytes < 1024 || s.JournalBytes == 0 || s.CacheBytes < s.DirtyBytes {
		t.Errorf("after two commits: %+v", s)
	}
	check(t, w.Checkpoint())
	if s = w.Stats(); s.Checkpoints != 1 || s.DirtyBytes != 0 || s.JournalBytes != 0 || s.SnapshotBytes != 0 {
		t.Errorf("after a checkpoint: %+v", s)
	}
	w = reopen(t, w, nil)
	before := w.Stats()
	wantCell(t, w, voxel.Pos{}, dirt)
	wantCell(t, w, voxel.Pos{}, dirt)
	if s = w.Stats(); s.LastCommit != 2 || s.Commits != 0 || s.CacheMisses != before.CacheMisses+1 || s.CacheHits != before.CacheHits+1 {
		t.Errorf("after a cold and a warm peek: %+v", s)
	}
}
