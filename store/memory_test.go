package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/test/model"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/admin"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/voxel"
)

func newMemory(t testing.TB, o *store.Options) *store.World {
	t.Helper()
	w, err := store.OpenMemory(o)
	check(t, err)
	t.Cleanup(func() { _ = w.Close() })
	return w
}

func forkOf(t testing.TB, template *store.World, o *store.Options) *store.World {
	t.Helper()
	w, err := template.Fork(o)
	check(t, err)
	t.Cleanup(func() { _ = w.Close() })
	return w
}

func cursorNow(t failer, w *store.World) (c store.Cursor) {
	view(t, w, func(tx *store.Tx) { c = tx.Cursor() })
	return c
}

var corner = voxel.At(0, 0, 0)

func TestMemoryWorldTouchesNoDisk(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("TMPDIR", dir)
	w := newMemory(t, &store.Options{WAL: true, SyncInterval: 1, CacheBytes: 1})
	// These outrun the cache, and so wait for checkpoints.
	for i := range 40 {
		update(t, w, func(tx *store.Tx) { check(t, tx.SetRecord(fmt.Sprint(i), strings.Repeat("x", 1<<20))) })
		update(t, w, func(tx *store.Tx) { check(t, tx.Fill(box(0, 0, 64*i, 2000, 3, 64*i+3), stone)) })
	}
	check(t, w.Sync())
	wantCell(t, w, voxel.At(1999, 2, 2), stone)
	equal(t, "checkpoints ran", w.Stats().Checkpoints > 0, true)
	equal(t, "path", w.Path(), "")
	_, err := admin.Serve(w)
	wantErr(t, err, errors.ErrUnsupported)
	check(t, w.Close())
	equal(t, "error after Close", w.Poke(corner, dirt).Error(), "memory world: "+store.ErrClosed.Error())
	files, err := os.ReadDir(dir)
	check(t, err)
	equal(t, "files", len(files), 0)
}

func TestMemoryWorldsRefuseBadOptions(t *testing.T) {
	for _, o := range []store.Options{{ReadOnly: true}, {MustExist: true}} {
		_, err := store.OpenMemory(&o)
		wantErr(t, err, fs.ErrNotExist)
	}
	w := newMemory(t, nil)
	_, err := w.Fork(&store.Options{Shape: model.Shapes[1]})
	wantErr(t, err, store.ErrWrongShape)
	wantErr(t, forkOf(t, w, &store.Options{ReadOnly: true}).Poke(corner, dirt), store.ErrReadOnly)
}

func TestMemoryWorldsAndForksAreBackedUp(t *testing.T) {
	template := newMemory(t, nil)
	update(t, template, func(tx *store.Tx) { check(t, tx.Fill(box(0, 0, 0, 96, 2, 2), stone)) })
	for _, w := range []*store.World{forkOf(t, template, nil), template} {
		var full, later bytes.Buffer
		since, err := backup.Write(t.Context(), w, &full, nil)
		check(t, err)
		update(t, w, func(tx *store.Tx) { check(t, tx.DeleteChunk(chunk.Pos{X: 1})) })
		check(t, w.Checkpoint())
		_, err = w.Dimension("nether", nil)
		check(t, err)
		check(t, w.Poke(corner, dirt))
		_, err = backup.Write(t.Context(), w, &later, &backup.Options{Since: &since})
		check(t, err)
		path := tempPath(t)
		_, err = backup.Restore(t.Context(), []backup.Link{{Reader: &full}, {Reader: &later}}, path, nil)
		check(t, err)
		restored := openAt(t, path, nil)
		for x, want := range map[int]voxel.Cell{0: dirt, 32: voxel.Empty, 64: stone} {
			wantCell(t, restored, voxel.At(x, 0, 0), want)
		}
		_, err = restored.Dimension("nether", &store.DimensionOptions{MustExist: true})
		check(t, err)
	}
}

func TestForkHasItsOwnIdentity(t *testing.T) {
	template := newMemory(t, nil)
	check(t, template.Poke(corner, stone))
	fork := forkOf(t, template, nil)
	for _, pair := range [][2]*store.World{{fork, template}, {template, fork}, {fork, forkOf(t, template, nil)}} {
		_, err := pair[0].Subscribe(cursorNow(t, pair[1]))
		wantErr(t, err, store.ErrUnknownCursor)
	}
}

func TestCopyOfForkSparesItsTemplateAndIsAsPrivate(t *testing.T) {
	file := newWorld(t, nil)
	check(t, file.Poke(corner, stone))
	check(t, os.Chmod(file.Path(), 0o600))
	fork := forkOf(t, forkOf(t, reopen(t, file, &store.Options{ReadOnly: true}), nil), nil)
	check(t, fork.Poke(voxel.At(1, 0, 0), dirt))
	_, err := fork.CopyTo(t.Context(), file.Path(), &store.WriteOptions{Overwrite: true})
	wantErr(t, err, fs.ErrExist)
	path := filepath.Join(t.TempDir(), "copy.db")
	_, err = fork.CopyTo(t.Context(), path, nil)
	check(t, err)
	info, err := os.Stat(path)
	check(t, err)
	equal(t, "others can read the copy", runtime.GOOS != "windows" && info.Mode()&0o077 != 0, false)
	saved := openAt(t, path, nil)
	wantCell(t, saved, corner, stone)
	wantCell(t, saved, voxel.At(1, 0, 0), dirt)
}

func TestForksCloseWithTheirTemplate(t *testing.T) {
	template := newWorld(t, nil)
	check(t, template.Poke(corner, stone))
	fork := forkOf(t, template, nil)
	check(t, fork.Poke(corner, dirt))
	second := forkOf(t, fork, nil)
	tx, release := holdView(second)
	defer release()
	wantCell(t, tx, corner, dirt)
	sub, err := second.Subscribe(tx.Cursor())
	check(t, err)

	wantErr(t, fork.Update(func(writing *store.Tx) error {
		check(t, writing.Poke(corner, chest))
		return template.Close()
	}), store.ErrClosed)
	_, err = tx.Peek(corner)
	wantErr(t, err, store.ErrClosed)
	_, err = sub.Next(t.Context())
	wantErr(t, err, store.ErrClosed)
	for _, w := range []*store.World{template, fork, second} {
		_, err = w.Peek(corner)
		wantErr(t, err, store.ErrClosed)
		_, err = w.Fork(nil)
		wantErr(t, err, store.ErrClosed)
		check(t, w.Close())
	}
}

func TestForkIsALongViewOfItsTemplate(t *testing.T) {
	template, p := newMemory(t, &store.Options{SnapshotBytes: 64 << 10}), model.NewPlayer(t, 1)
	rewrite := func(records int) {
		update(t, template, func(tx *store.Tx) {
			for i := range records {
				noise := make([]uint64, 512)
				for j := range noise {
					noise[j] = p.Uint64()
				}
				check(t, tx.SetRecord(fmt.Sprint(i), noise))
			}
		})
		check(t, template.Checkpoint())
	}
	rewrite(100)
	closed := forkOf(t, template, nil)
	rewrite(2)
	equal(t, "old data is kept for a fork", template.Stats().SnapshotBytes > 0, true)
	check(t, closed.Close())
	equal(t, "old data kept for a closed fork", template.Stats().SnapshotBytes, 0)

	fork := forkOf(t, template, nil)
	rewrite(2)
	check(t, fork.Poke(corner, stone))
	rewrite(100)
	_, err := fork.Peek(corner)
	wantErr(t, err, store.ErrSnapshotTooOld)
	wantErr(t, fork.Poke(corner, dirt), store.ErrSnapshotTooOld)
	check(t, fork.Close())
}

func TestForkForgetsOnlyDeletionsThatHideNothing(t *testing.T) {
	const count = 5000 // more than a world remembers
	each := func(w *store.World, prefix string, do func(*store.Tx, string) error) {
		for part := range 4 {
			update(t, w, func(tx *store.Tx) {
				for i := part; i < count; i += 4 {
					check(t, do(tx, fmt.Sprint(prefix, i)))
				}
			})
		}
	}
	set := func(tx *store.Tx, key string) error { return tx.SetRecord(key, 1) }
	template := newMemory(t, nil)
	each(template, "inherited", set)
	fork := forkOf(t, template, &store.Options{CacheBytes: 1})
	start := cursorNow(t, fork)
	changes := func() (err error) {
		view(t, fork, func(tx *store.Tx) {
			for _, err = range tx.RecordsChangedSince(start, "none") {
				break
			}
		})
		return err
	}
	each(fork, "inherited", (*store.Tx).DeleteRecord)
	check(t, fork.Checkpoint())
	check(t, changes())
	each(fork, "own", set)
	each(fork, "own", (*store.Tx).DeleteRecord)
	check(t, fork.Checkpoint())
	wantErr(t, changes(), store.ErrUnknownCursor)
	view(t, fork, func(tx *store.Tx) { equal(t, "records", len(collect(t, tx.Records(""))), 0) })
}

func TestForksShareChunksAndIdleWithoutGoroutines(t *testing.T) {
	template, area := newMemory(t, nil), box(0, 0, 0, 256, 40, 256)
	update(t, template, func(tx *store.Tx) { check(t, tx.Fill(area, stone)) })
	before := runtime.NumGoroutine()
	for range 20 {
		fork := forkOf(t, template, nil)
		view(t, fork, func(tx *store.Tx) {
			for _, at := range collect(t, tx.Chunks(area)) {
				wantCell(t, tx, at.Origin(), stone)
			}
		})
		equal(t, "cached by a fork that only read", fork.Stats().CacheBytes, 0)
		check(t, fork.Poke(corner, dirt))
		poked := fork.Stats().CacheBytes
		view(t, fork, func(tx *store.Tx) {
			c, _, err := tx.Chunk(chunk.Pos{})
			check(t, err)
			equal(t, "poked cell", c.At(0), dirt)
		})
		equal(t, "cached after reading a poked chunk", fork.Stats().CacheBytes, poked)
	}
	equal(t, "forks have goroutines", runtime.NumGoroutine() > before, false)
	wantCell(t, template, corner, stone)
}

func TestForkOfADimensionIsThatDimensionOfAWholeFork(t *testing.T) {
	template := newMemory(t, nil)
	nether, err := template.Dimension("nether", &store.DimensionOptions{Shape: model.Shapes[1]})
	check(t, err)
	check(t, errors.Join(template.Poke(corner, stone), nether.Poke(corner, dirt)))
	fork := forkOf(t, nether, &store.Options{Shape: model.Shapes[1]})
	check(t, template.DropDimension("nether"))
	equal(t, "name", fork.DimensionName(), "nether")
	wantCell(t, fork, corner, dirt)
	main, err := fork.Dimension("", nil)
	check(t, err)
	wantCell(t, main, corner, stone)
	check(t, fork.Close())
	wantErr(t, main.Poke(corner, dirt), store.ErrClosed)
	_, err = nether.Fork(nil)
	wantErr(t, err, store.ErrClosed)
}

func TestForkHoldsAndGeneratesChunks(t *testing.T) {
	template, next := newMemory(t, nil), voxel.At(chunk.Size, 0, 0)
	check(t, template.Poke(corner, stone))
	fork := forkOf(t, template, &store.Options{Generator: func(_ context.Context, c *store.NewChunk) error {
		c.Cells.Set(0, dirt)
		return nil
	}})
	token := fork.NewToken("player")
	defer token.ReleaseAll()
	load, err := token.HoldBox(voxel.Span(corner, next))
	check(t, err)
	check(t, load.Wait(t.Context()))
	for at, want := range map[voxel.Pos]voxel.Cell{corner: stone, next: dirt} {
		cell, loaded, err := fork.PeekLoaded(at)
		check(t, err)
		equal(t, "loaded", loaded, true)
		equal(t, "cell", cell, want)
	}
	wantCell(t, template, next, voxel.Empty)
}

func TestForksRaceTheirTemplate(t *testing.T) {
	template := newMemory(t, &store.Options{CacheBytes: 1})
	row := func(tx *store.Tx, y int, cell voxel.Cell) error {
		return tx.Fill(box(0, y, 0, 8*chunk.Size, y+1, 1), cell)
	}
	var running sync.WaitGroup
	for round := range scaled(100) {
		cell := voxel.Block(voxel.BlockID(10 + round))
		update(t, template, func(tx *store.Tx) { check(t, row(tx, 0, cell)) })
		fork := forkOf(t, template, &store.Options{CacheBytes: 1})
		running.Go(func() {
			err := errors.Join(fork.Update(func(tx *store.Tx) error { return row(tx, 1, dirt) }), fork.Checkpoint())
			for x := 0; x < 8*chunk.Size; x += chunk.Size {
				if got, peekErr := fork.Peek(voxel.At(x, 0, 0)); got != cell || err != nil {
					t.Errorf("got %v, want %v: %v", got, cell, errors.Join(err, peekErr))
				}
			}
		})
		check(t, template.Checkpoint())
	}
	running.Wait()
}
