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
}

func (l local) Info(ctx context.Context) (*inspect.Summary, error) {
	return inspect.Info(ctx, l.world, l.path)
}

func (l local) Blocks(ctx context.Context, unused bool, progress store.Progress) (*inspect.BlockCounts, error) {
	return inspect.Blocks(ctx, l.world, unused, progress)
}

func (l local) Peek(_ context.Context, p voxel.Pos) (*inspect.Cell, error) {
	return inspect.Peek(l.world, p)
}

func (l local) Render(ctx context.Context, view View, progress store.Progress) (m *store.Map, err error) {
	err = l.world.View(func(tx *store.Tx) error {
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
