package access

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/voxeldb/voxeldb/internal/admin/edits"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/mccolumn"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

// update runs fn as one transaction, and returns the world's commit after it.
func (l local) update(ctx context.Context, by Author, fn func(*store.Tx) error) (commit uint64, err error) {
	err = l.world.UpdateContext(ctx, func(tx *store.Tx) error {
		tx, err := tx.In(by.Dimension)
		if err != nil {
			return err
		}
		if err := tx.SetActor(by.Actor); err != nil {
			return err
		}
		return cmp.Or(fn(tx), ctx.Err())
	})
	if err != nil {
		return 0, err
	}
	bridge.TrySync(l.world) // A server may have a SyncInterval.
	return l.world.Stats().LastCommit, nil
}

func (l local) Poke(ctx context.Context, by Author, p voxel.Pos, block string) (Edited, error) {
	return l.setBlock(ctx, by, block, func(tx *store.Tx, cell voxel.Cell) error { return tx.Poke(p, cell) })
}

func (l local) Fill(ctx context.Context, by Author, b voxel.Box, block string) (Edited, error) {
	return l.setBlock(ctx, by, block, func(tx *store.Tx, cell voxel.Cell) error { return tx.Fill(b, cell) })
}

func (l local) setBlock(ctx context.Context, by Author, block string, write func(*store.Tx, voxel.Cell) error) (e Edited, err error) {
	e.Commit, err = l.update(ctx, by, func(tx *store.Tx) error {
		table, err := tx.BlockTable()
		if err != nil {
			return err
		}
		id, err := edits.Block(table, block)
		if err != nil {
			return err
		}
		return write(tx, voxel.Block(id))
	})
	return e, err
}

func (l local) Apply(ctx context.Context, by Author, name string, batch io.Reader) (e Edited, err error) {
	e.Commit, err = l.update(ctx, by, func(tx *store.Tx) (err error) {
		if e.Edits, err = edits.Apply(ctx, tx, batch); err != nil {
			return fmt.Errorf("nothing was applied: %s: %w", name, err)
		}
		return nil
	})
	return e, err
}

func (l local) Paste(ctx context.Context, by Author, schematic string, p Placement) (e Edited, err error) {
	c, err := store.LoadClipboard(schematic, nil)
	if err != nil {
		return e, err
	}
	e.Size = p.Orientation.Size(c.Size())
	e.Commit, err = l.update(ctx, by, func(tx *store.Tx) error {
		return tx.Paste(c, p.At, &store.PasteOptions{Orientation: p.Orientation, SkipAir: p.SkipAir})
	})
	return e, err
}

func (l local) RestoreBox(ctx context.Context, by Author, chain []backup.Link, source string, b voxel.Box, progress store.Progress) (r Restored, _ error) {
	w, err := l.world.Dimension(by.Dimension, &store.DimensionOptions{MustExist: true})
	if err != nil {
		return r, err
	}
	if w != l.world {
		defer func() { _ = w.Close() }() // Closing a handle never fails.
	}
	err = w.View(func(tx *store.Tx) (err error) {
		r.ChunkComponents, err = mccolumn.Count(tx, b)
		return err
	})
	if err != nil {
		return r, err
	}
	defer bridge.TrySync(l.world)
	r.Info, err = backup.RestoreBox(ctx, chain, w, b, &backup.RestoreBoxOptions{SourceDimension: &source, Actor: by.Actor, Progress: progress})
	return r, err
}

func (l local) Undo(ctx context.Context, by Author, f inspect.Filter, force bool) (u *inspect.Undone, err error) {
	commit, err := l.update(ctx, by, func(tx *store.Tx) (err error) {
		u, err = inspect.Undo(tx, f, history.UndoOptions{Force: force})
		return err
	})
	if err != nil {
		return nil, err
	}
	u.Commit = commit
	return u, nil
}
