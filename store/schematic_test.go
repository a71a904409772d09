package store_test

import (
	"bytes"
	"errors"
	"io/fs"
	"math"
	"os"
	"testing"

	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func save(t *testing.T, c *store.Clipboard) string {
	t.Helper()
	path := tempPath(t)
	check(t, c.Save(t.Context(), path, nil))
	return path
}

func load(t *testing.T, path string) *store.Clipboard {
	t.Helper()
	c, err := store.LoadClipboard(path, nil)
	check(t, err)
	return c
}

func wantLoadErr(t *testing.T, path string, o *store.LoadClipboardOptions, want error) {
	t.Helper()
	_, err := store.LoadClipboard(path, o)
	wantErr(t, err, want)
}

func TestASchematicKeepsItsBoxAndNothingBesideIt(t *testing.T) {
	path := save(t, load(t, save(t, garden(t))))
	c := load(t, path)
	equal(t, "size", c.Size(), voxel.At(4, 1, 1))
	wantGardenByName(t, c, store.PasteOptions{})
	wantErr(t, c.Save(t.Context(), path, nil), fs.ErrExist)
	view(t, openAt(t, path, nil), func(tx *store.Tx) {
		wantCell(t, tx, voxel.Pos{}, stone.WithMeta(7))
		wantCell(t, tx, voxel.At(4, 0, 0), voxel.Empty)
		blocks, err := tx.BlockTable()
		check(t, err)
		_, leaked := blocks.Lookup("secret")
		equal(t, "a block outside the box is named", leaked, false)
	})
	equal(t, "size of nothing", load(t, save(t, new(store.Clipboard))).Size(), voxel.Pos{})
}

func TestAForeignOrHugeSchematicIsRefused(t *testing.T) {
	path := tempPath(t)
	wantLoadErr(t, path, nil, fs.ErrNotExist)
	check(t, os.WriteFile(path, bytes.Repeat([]byte("text"), 5000), 0o600))
	wantLoadErr(t, path, nil, store.ErrNotSchematic)
	wantLoadErr(t, path, &store.LoadClipboardOptions{MaxBytes: 1000}, store.ErrTooLarge)

	for _, c := range []struct {
		size any
		want error
	}{
		{nil, store.ErrNotSchematic},
		{"large", store.ErrNotSchematic},
		{[]int{1, -1, 1}, store.ErrNotSchematic},
		{[]int{4096, 513, 4096}, store.ErrTooLarge},
		{[]int{math.MaxInt, math.MaxInt, math.MaxInt}, store.ErrTooLarge},
		{[]int{1, 1, 1}, store.ErrTooLarge}, // once it is decompressed
	} {
		w := newWorld(t, nil)
		update(t, w, func(tx *store.Tx) {
			if c.size != nil {
				check(t, tx.SetRecord("voxeldb/schematic", map[string]any{"size": c.size}))
			}
			check(t, tx.SetComponent(voxel.Pos{}, "padding", make([]byte, 2<<20)))
			wantErr(t, copyBox(t, tx, box(0, 0, 0, 4096, 513, 4096)).Save(t.Context(), tempPath(t), nil), store.ErrTooLarge)
		})
		compact := tempPath(t)
		_, err := w.CopyTo(t.Context(), compact, nil)
		check(t, err)
		wantLoadErr(t, compact, &store.LoadClipboardOptions{MaxBytes: 1 << 20}, c.want)
	}
}

func TestADamagedSchematicIsNeverMisread(t *testing.T) {
	path := save(t, garden(t))
	whole, refused := readFile(t, path), 0
	for at := range whole {
		if whole[at] == 0 || at%19 != 0 {
			continue
		}
		damaged := bytes.Clone(whole)
		damaged[at] ^= 4
		check(t, os.WriteFile(path, damaged, 0o600))
		c, err := store.LoadClipboard(path, nil)
		switch {
		case err == nil:
			wantGardenByName(t, c, store.PasteOptions{})
		case errors.Is(err, store.ErrCorrupt), errors.Is(err, store.ErrNotSchematic):
			refused++
		default:
			t.Errorf("byte %d: %v", at, err)
		}
	}
	equal(t, "some damage was noticed", refused > 10, true)
	check(t, os.WriteFile(path, whole[:3*os.Getpagesize()], 0o600))
	wantLoadErr(t, path, nil, store.ErrCorrupt)
}
