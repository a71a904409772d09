package access

import (
	"context"
	"errors"
	"io"

	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

// Local is a [World] and an [Editor] that this process has open.
type Local interface {
	World
	Editor
}

type local struct {
	world *store.World
	path  string

	dimension string
	chosen    bool  // by In
	past      *Past // set by AsOf
}

// NewLocal returns the Local of w, which is now found at path. Closing it closes w.
func NewLocal(w *store.World, path string) Local { return local{world: w, path: path} }

func (l local) Info(ctx context.Context) (*inspect.Summary, error) {
	return inspect.Info(ctx, l.world, l.path)
}

func (l local) In(dimension string) Cells {
	l.dimension, l.chosen = dimension, true
	return l
}

func (l local) AsOf(p Past) Content {
	l.past = &p
	return l
}

func (l local) Read(_ context.Context, _ Part, fn func(*store.World) error) error { return l.read(fn) }

// read calls fn with the world, or with its past.
func (l local) read(fn func(*store.World) error) error {
	if l.past == nil {
		return fn(l.world)
	}
	then, err := l.past.open(l.world)
	if err != nil {
		return err
	}
	return errors.Join(fn(then), then.Close())
}

// view runs fn in a View of a dimension.
func (l local) view(dimension string, fn func(*store.Tx) error) error {
	return l.read(func(w *store.World) error {
		return w.View(func(tx *store.Tx) error {
			tx, err := tx.In(dimension)
			if err != nil {
				return err
			}
			return fn(tx)
		})
	})
}

func (l local) Blocks(ctx context.Context, unused bool, progress store.Progress) (counts *inspect.BlockCounts, err error) {
	err = l.view("", func(tx *store.Tx) error {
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
	err = l.view(l.dimension, func(tx *store.Tx) error {
		cell, err = inspect.Peek(tx, p)
		return err
	})
	if err != nil || l.past == nil {
		return cell, err
	}
	return cell, l.world.View(func(tx *store.Tx) error {
		info, err := history.Stat(tx)
		cell.NotKept = info.SkipComponents
		return err
	})
}

func (l local) Render(ctx context.Context, view View, progress store.Progress) (m *store.Map, err error) {
	err = l.view(l.dimension, func(tx *store.Tx) error {
		m, err = tx.Render(ctx, &store.RenderOptions{Box: view.Box, Scale: view.Scale, Below: view.Below, Progress: progress})
		return err
	})
	return m, err
}

func (l local) Digest(ctx context.Context, progress store.Progress) (d Digest, err error) {
	err = l.view("", func(tx *store.Tx) error {
		d.Commit = tx.Cursor().Commit
		d.Digest, err = tx.Digest(ctx, &store.DigestOptions{Progress: progress})
		return err
	})
	return d, err
}

func (l local) Backup(ctx context.Context, dst io.Writer, opts backup.Options) (info backup.Info, err error) {
	err = l.read(func(w *store.World) error {
		info, err = backup.Write(ctx, w, dst, &opts)
		return err
	})
	return info, err
}

func (l local) History(context.Context) (h inspect.History, err error) {
	err = l.view("", func(tx *store.Tx) error {
		h, err = inspect.HistoryOf(tx)
		return err
	})
	return h, err
}

func (l local) Log(ctx context.Context, dimension string, f inspect.Filter, limit int, emit func(inspect.Entry) error) (more bool, err error) {
	err = l.view(dimension, func(tx *store.Tx) error {
		more, err = inspect.Log(ctx, tx, f, limit, emit)
		return err
	})
	return more, err
}

func (l local) PlanUndo(_ context.Context, dimension string, f inspect.Filter, force bool) (u *inspect.Undone, err error) {
	err = l.view(dimension, func(tx *store.Tx) error {
		if u, err = inspect.Undo(tx, f, history.UndoOptions{DryRun: true, Force: force}); err == nil {
			u.Commit = tx.Cursor().Commit
		}
		return err
	})
	return u, err
}

func (l local) Close() error { return l.world.Close() }
