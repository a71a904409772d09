package access

import (
	"context"
	"errors"
	"io"

	"github.com/voxeldb/voxeldb/internal/backend"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
)

// Copy writes the newest commit of w, which is at source, to a new world,
// by restoring a backup as it is taken. The result's size is that of the new world.
func Copy(ctx context.Context, w Content, source, path string, opts store.WriteOptions) (backup.Info, error) {
	if err := backend.CheckApart(ctx, path, source); err != nil {
		return backup.Info{}, err
	}
	info, err := RestorePiped(ctx, source, path, &backup.RestoreOptions{Overwrite: opts.Overwrite}, func(dst io.Writer) error {
		_, err := w.Backup(ctx, dst, backup.Options{WithoutHistory: opts.WithoutHistory, Progress: opts.Progress})
		return err
	})
	if err != nil {
		return backup.Info{}, err
	}
	info.Bytes, err = backend.Size(context.WithoutCancel(ctx), path)
	return info, err
}

// RestorePiped restores to path the backup of source that write writes.
func RestorePiped(ctx context.Context, source, path string, opts *backup.RestoreOptions, write func(io.Writer) error) (backup.Info, error) {
	r, pipe := io.Pipe()
	sent := make(chan error, 1)
	go func() {
		err := write(pipe)
		pipe.CloseWithError(err)
		sent <- err
	}()
	info, err := backup.Restore(ctx, []backup.Link{{Name: source, Reader: r}}, path, opts)
	_ = r.Close() // Closing a pipe never fails.
	if cause := <-sent; cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
		err = cause
	}
	return info, err
}
