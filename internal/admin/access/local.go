package access

import (
	"context"
	"io"

	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/voxel"
)

// local is a [World] that this process has open.
type local struct {
	world *store.World
	path  string

	dimension string
	chosen    bool // by In
}

func (l local) Info(ctx context.Context) (*inspect.Summary, error) {
	return inspect.Info(ctx, l.world, l.path)
}

func (l local) In(dimension string) Cells {
	l.dimension, l.chosen = dimension, true
	return l
}

// view runs fn in a View of l's dimension.
func (l local) view(fn func(*store.Tx) error) error {
	return l.world.View(func(tx *store.Tx) error {
		tx, err := tx.In(l.dimension)
		if err != nil {
			return err
		}
		return fn(tx)
	})
}

func (l local) Blocks(ctx context.Context, unused bool, progress store.Progress) (counts *inspect.BlockCounts, err error) {
	err = l.world.View(func(tx *store.Tx) error {
		dimensions := []string{l.dimension}
		if !l.chosen {
			if dimensions, err = tx.Dimensions(); err != nil {
				return err
			}
		}
		counts, err = inspect.Blocks(ctx, tx, dimensions, unused, progress)
		return err
	})
	return counts, err
}

func (l local) Peek(_ context.Context, p voxel.Pos) (cell *inspect.Cell, err error) {
	err = l.view(func(tx *store.Tx) error {
		cell, err = inspect.Peek(tx, p)
		return err
	})
	return cell, err
}

func (l local) Render(ctx context.Context, view View, progress store.Progress) (m *store.Map, err error) {
	err = l.view(func(tx *store.Tx) error {
		m, err = tx.Render(ctx, &store.RenderOptions{Box: view.Box, Scale: view.Scale, Progress: progress})
		return err
	})
	return m, err
}

func (l local) Digest(ctx context.Context, progress store.Progress) (d Digest, err error) {
	err = l.world.View(func(tx *store.Tx) error {
		d.Commit = tx.Cursor().Commit
		d.Digest, err = tx.Digest(ctx, &store.DigestOptions{Progress: progress})
		return err
	})
	return d, err
}

func (l local) Backup(ctx context.Context, dst io.Writer, since *backup.Info, progress store.Progress) (backup.Info, error) {
	return backup.Write(ctx, l.world, dst, &backup.Options{Since: since, Progress: progress})
}

func (l local) Close() error { return l.world.Close() }
