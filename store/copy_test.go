package store_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func wantFiles(t failer, dir string, want int) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	check(t, err)
	equal(t, "files in "+dir, len(entries), want)
}

func TestACopyIsOneCommitWhileTheWorldGoesOn(t *testing.T) {
	w, path := newWorld(t, &store.Options{CacheBytes: 1 << 20}), tempPath(t)
	setRough(t, w, 100, 0)
	want := w.Stats().LastCommit
	var last [2]int64
	commit, err := w.CopyTo(t.Context(), path, &store.WriteOptions{Progress: func(done, total int64) {
		if last = [2]int64{done, total}; done == 3 {
			setRough(t, w, 200, 1000)
			check(t, w.Checkpoint())
		}
	}})
	check(t, err)
	equal(t, "commit", commit.Commit, want)
	equal(t, "progress ends at its total", last[0], last[1])
	view(t, openAt(t, path, nil), func(tx *store.Tx) {
		wantRough(t, tx, 100, 0)
		equal(t, "chunks", len(collect(t, tx.Chunks(tx.Shape().Bounds()))), 100)
	})
}

func TestACopyIsCompact(t *testing.T) {
	w, path := newWorld(t, nil), tempPath(t)
	setRough(t, w, 500, 0)
	w = reopen(t, w, nil)
	update(t, w, func(tx *store.Tx) {
		for x := 50; x < 500; x++ {
			check(t, tx.DeleteChunk(chunk.Pos{X: x}))
		}
	})
	check(t, errOf(w.CopyTo(t.Context(), path, nil)))
	check(t, w.Close())
	if before, after := fileSize(t, w.Path()), fileSize(t, path); after > before/5 {
		t.Errorf("a tenth of %d bytes became %d", before, after)
	}
}

func TestACopyOverwritesOnlyWhenAskedAndNeverAWorldInUse(t *testing.T) {
	w, other, path := newWorld(t, nil), newWorld(t, nil), tempPath(t)
	check(t, w.Poke(voxel.Pos{}, stone))
	check(t, os.WriteFile(path, []byte("mine"), 0o600))
	wantErr(t, errOf(w.CopyTo(t.Context(), path, nil)), fs.ErrExist)
	equal(t, "file", string(readFile(t, path)), "mine")

	force, link := &store.WriteOptions{Overwrite: true}, tempPath(t)
	check(t, os.Link(w.Path(), link))
	wantErr(t, errOf(w.CopyTo(t.Context(), w.Path(), force)), fs.ErrExist)
	wantErr(t, errOf(w.CopyTo(t.Context(), link, force)), fs.ErrExist)
	wantErr(t, errOf(w.CopyTo(t.Context(), other.Path(), force)), store.ErrLocked)
	check(t, errOf(w.CopyTo(t.Context(), path, force)))
	wantCell(t, openAt(t, path, nil), voxel.Pos{}, stone)
}

func TestAnInterruptedCopyOrBuildLeavesNothing(t *testing.T) {
	w, path := newWorld(t, nil), tempPath(t)
	setRough(t, w, 10, 0)
	ctx, cancel := context.WithCancel(t.Context())
	wantErr(t, errOf(w.CopyTo(ctx, path, &store.WriteOptions{Progress: func(_, _ int64) { cancel() }})), context.Canceled)
	wantErr(t, store.Build(ctx, path, schema.Tiny, nil, func(*store.World) error { return nil }), context.Canceled)
	wantErr(t, store.Build(t.Context(), path, schema.Tiny, nil, func(w *store.World) error {
		setRough(t, w, 10, 0)
		return errRollback
	}), errRollback)
	wantFiles(t, filepath.Dir(path), 0)
}

func TestBuildPublishesWhatWasWritten(t *testing.T) {
	path := tempPath(t)
	check(t, store.Build(t.Context(), path, schema.Huge, nil, func(w *store.World) error {
		setRough(t, w, 40, 0)
		return nil
	}))
	wantFiles(t, filepath.Dir(path), 1)
	view(t, openAt(t, path, &store.Options{Shape: schema.Huge}), func(tx *store.Tx) { wantRough(t, tx, 40, 0) })
}
