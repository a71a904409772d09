package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/edits"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// readWorld returns what fn makes of a world that is open for reading only.
func readWorld[T any](path string, fn func(*store.World) (T, error)) (result T, err error) {
	// Reading commands pass over the world once, so a large cache would only take memory.
	w, err := openWorld(path, store.Options{ReadOnly: true, CacheBytes: 32 << 20})
	if err != nil {
		return result, err
	}
	result, err = fn(w)
	return result, errors.Join(err, w.Close())
}

// readWithProgress is [readWorld] for work that may be long.
func readWithProgress[T any](cmd *cobra.Command, path, label string, fn func(*store.World, store.Progress) (T, error)) (result T, err error) {
	err = withProgress(cmd, label, func(progress store.Progress) error {
		result, err = readWorld(path, func(w *store.World) (T, error) { return fn(w, progress) })
		return err
	})
	return result, err
}

// updateWorld runs fn as one transaction, which rolls back if ctx is done before
// it commits, and returns the world's commit after it.
func updateWorld(ctx context.Context, path string, fn func(*store.Tx) error) (commit uint64, err error) {
	w, err := openWorld(path, store.Options{MustExist: true})
	if err != nil {
		return 0, err
	}
	err = w.UpdateContext(ctx, func(tx *store.Tx) error { return cmp.Or(fn(tx), ctx.Err()) })
	commit = w.Stats().LastCommit
	closeErr := w.Close()
	if err == nil && closeErr != nil {
		return commit, fmt.Errorf("the edit is saved, as commit %d, but closing the world failed: %w", commit, closeErr)
	}
	return commit, errors.Join(err, closeErr)
}

func openWorld(path string, opts store.Options) (*store.World, error) {
	w, err := store.Open(path, &opts)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf(`%s: no such world; "voxeldb create" and "voxeldb import" make one`, path)
	}
	return w, err
}

// cellOf returns an unlit cell of the block that a --block flag means.
func cellOf(tx *store.Tx, block string) (voxel.Cell, error) {
	table, err := tx.Blocks()
	if err != nil {
		return 0, err
	}
	id, err := edits.Block(table, block)
	return voxel.Block(id), err
}
