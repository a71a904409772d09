package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
)

// queryWorld calls fn on a world, through its admin socket if a server has it open.
func queryWorld[T any](cmd *cobra.Command, path, label string, fn func(access.World, store.Progress) (T, error)) (T, error) {
	return withProgress(cmd, label, func(progress store.Progress) (result T, err error) {
		w, err := access.Open(cmd.Context(), path)
		if err != nil {
			return result, explainOpen(path, err)
		}
		result, err = fn(w, progress)
		return result, errors.Join(err, w.Close())
	})
}

// chosenCells returns the cells of the dimension that --dimension names, or else those of w.
func chosenCells(cmd *cobra.Command, w access.World, dimension string) access.Cells {
	if cmd.Flags().Changed("dimension") {
		return w.In(dimension)
	}
	return w
}

// readWorld opens a world read-only, calls fn, and closes it.
func readWorld[T any](path string, fn func(*store.World) (T, error)) (result T, err error) {
	w, err := store.Open(path, new(access.ReadOptions()))
	if err != nil {
		return result, explainOpen(path, err)
	}
	result, err = fn(w)
	return result, errors.Join(err, w.Close())
}

// readDimension is [readWorld] for one dimension, which must exist.
func readDimension[T any](path, dimension string, fn func(*store.World) (T, error)) (T, error) {
	return readWorld(path, func(w *store.World) (result T, err error) {
		if w, err = w.Dimension(dimension, &store.DimensionOptions{MustExist: true}); err != nil {
			return result, err
		}
		return fn(w)
	})
}

// updateDimension runs fn as one transaction, which rolls back if ctx is done before
// it commits, and returns the world's commit after it.
func updateDimension(ctx context.Context, path, dimension string, fn func(*store.Tx) error) (commit uint64, err error) {
	return editDimension(path, dimension, func(w *store.World) error {
		return w.UpdateContext(ctx, func(tx *store.Tx) error { return cmp.Or(fn(tx), ctx.Err()) })
	})
}

// editDimension is [editWorld] for one dimension, which must exist.
func editDimension(path, dimension string, edit func(*store.World) error) (commit uint64, err error) {
	return editWorld(path, func(w *store.World) (err error) {
		if w, err = w.Dimension(dimension, &store.DimensionOptions{MustExist: true}); err != nil {
			return err
		}
		return edit(w)
	})
}

// editWorld runs edit, which makes its change in one commit, and returns the world's commit after it.
func editWorld(path string, edit func(*store.World) error) (commit uint64, err error) {
	w, err := store.Open(path, &store.Options{MustExist: true})
	if err != nil {
		return 0, explainOpen(path, err)
	}
	err = edit(w)
	commit = w.Stats().LastCommit
	closeErr := w.Close()
	if err == nil && closeErr != nil {
		return commit, fmt.Errorf("the edit is saved, as commit %d, but closing the world failed: %w", commit, closeErr)
	}
	return commit, errors.Join(err, closeErr)
}

// explainOpen adds advice to the error for a path that holds no world.
func explainOpen(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf(`%s: no such world; "voxeldb create" and "voxeldb import" make one`, path)
	}
	if errors.Is(err, store.ErrNotWorld) {
		if _, statErr := backup.Stat(path); statErr == nil {
			return fmt.Errorf(`%w, but a backup; "voxeldb restore" makes a world from it`, err)
		}
	}
	return err
}

// explainLock adds advice to the error for a world that is in use.
func explainLock(err error) error {
	if errors.Is(err, store.ErrLocked) && !errors.Is(err, access.ErrUnreachable) {
		return fmt.Errorf("%w; stop the server, or whatever else has it open, first", err)
	}
	return err
}
