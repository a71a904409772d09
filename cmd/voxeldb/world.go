package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/internal/admin/remote"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
)

// openWorld calls fn on a world, through its admin socket if a server has it open.
func openWorld[T any](cmd *cobra.Command, path string, fn func(access.World) (T, error)) (result T, err error) {
	w, err := remote.Open(cmd.Context(), path)
	if err != nil {
		return result, explainOpen(path, err)
	}
	result, err = fn(w)
	return result, errors.Join(err, w.Close())
}

// queryWorld is [openWorld] with a progress bar.
func queryWorld[T any](cmd *cobra.Command, path, label string, fn func(access.World, store.Progress) (T, error)) (T, error) {
	return withProgress(cmd, label, func(progress store.Progress) (T, error) {
		return openWorld(cmd, path, func(w access.World) (T, error) { return fn(w, progress) })
	})
}

// readPart calls fn with a world that has at least a part of the one at path: with the
// part's dimension, if it names one.
func readPart[T any](cmd *cobra.Command, path string, past *pastFlags, part access.Part, fn func(*store.World) (T, error)) (T, error) {
	return openWorld(cmd, path, func(w access.World) (result T, err error) {
		err = past.of(w).Read(cmd.Context(), part, func(w *store.World) error {
			result, err = inDimension(w, string(*cmp.Or(part.Dimension, new(inspect.Exact))), fn)
			return err
		})
		return result, err
	})
}

// chosenCells returns the cells of the dimension that --dimension names, or else those of w.
func chosenCells(cmd *cobra.Command, w access.Content, dimension string) access.Cells {
	if cmd.Flags().Changed("dimension") {
		return w.In(dimension)
	}
	return w
}

// readWorld opens a world read-only, calls fn, and closes it.
func readWorld[T any](ctx context.Context, path string, fn func(*store.World) (T, error)) (result T, err error) {
	w, err := store.OpenContext(ctx, path, new(access.ReadOptions()))
	if err != nil {
		return result, explainOpen(path, err)
	}
	result, err = fn(w)
	return result, errors.Join(err, w.Close())
}

// readDimension is [readWorld] for one dimension.
func readDimension[T any](ctx context.Context, path, dimension string, fn func(*store.World) (T, error)) (T, error) {
	return readWorld(ctx, path, func(w *store.World) (T, error) { return inDimension(w, dimension, fn) })
}

// inDimension calls fn with a dimension, which must exist.
func inDimension[T any](w *store.World, dimension string, fn func(*store.World) (T, error)) (result T, err error) {
	if w, err = w.Dimension(dimension, &store.DimensionOptions{MustExist: true}); err != nil {
		return result, err
	}
	return fn(w)
}

// editContent makes one edit of a world, through its admin socket if a server has it open.
func editContent[T any](cmd *cobra.Command, path string, edit func(access.Editor) (T, error)) (result T, err error) {
	w, err := remote.OpenEditor(cmd.Context(), path)
	if err != nil {
		return result, explainOpen(path, err)
	}
	result, err = edit(w)
	return result, closeEdited(w, err)
}

// closeEdited closes a world after an edit that returned err.
func closeEdited(w io.Closer, err error) error {
	closeErr := w.Close()
	if err == nil && closeErr != nil {
		return fmt.Errorf("the edit is saved, but closing the world failed: %w", closeErr)
	}
	return errors.Join(err, closeErr)
}

// editWorld runs edit on a world that is not in use, and returns the world's commit after it.
func editWorld(ctx context.Context, path string, edit func(*store.World) error) (commit uint64, err error) {
	w, err := store.OpenContext(ctx, path, &store.Options{MustExist: true})
	if err != nil {
		return 0, explainOpen(path, err)
	}
	err = edit(w)
	commit = w.Stats().LastCommit
	return commit, closeEdited(w, err)
}

// explainOpen adds advice to the error for a path that holds no world.
func explainOpen(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf(`%s: no such world; "voxeldb create" and "voxeldb import" make one`, dburl.Redact(path))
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
	if errors.Is(err, store.ErrLocked) && !errors.Is(err, remote.ErrUnreachable) {
		return fmt.Errorf("%w; stop the server, or whatever else has it open, first", err)
	}
	return err
}
