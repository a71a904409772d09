package access

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
)

// Copy writes the newest commit of w, which is at source, to a new world file,
// by restoring a backup as it is taken. The result's size is that of the file.
func Copy(ctx context.Context, w World, source, path string, opts store.WriteOptions) (backup.Info, error) {
	if err := stage.CheckApart(path, source); err != nil {
		return backup.Info{}, err
	}
	r, pipe := io.Pipe()
	sent := make(chan error, 1)
	go func() {
		_, err := w.Backup(ctx, pipe, nil, opts.Progress)
		pipe.CloseWithError(err)
		sent <- err
	}()
	info, err := backup.Restore(ctx, []backup.Link{{Name: source, Reader: r}}, path, &backup.RestoreOptions{Overwrite: opts.Overwrite})
	_ = r.Close() // Closing a pipe never fails.
	if cause := <-sent; cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
		err = cause
	}
	if err != nil {
		return backup.Info{}, err
	}
	file, err := os.Stat(path)
	if err != nil {
		return backup.Info{}, err
	}
	info.Bytes = file.Size()
	return info, nil
}
