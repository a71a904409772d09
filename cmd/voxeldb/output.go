package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/voxeldb/voxeldb/internal/backend"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/internal/files/stage"
)

// checkOutput refuses, before any work, an output that would destroy an input, or
// that exists without force. The file may yet appear during the work, so the
// code that publishes the output checks for it again.
func checkOutput(ctx context.Context, path string, force bool, inputs ...string) error {
	if path == "-" {
		return errors.New("a world cannot be written to standard output; name a file")
	}
	if err := backend.CheckApart(ctx, path, inputs...); err != nil {
		return err
	}
	// Any other problem with the path is reported when it is written.
	if force || !backend.Exists(ctx, path) {
		return nil
	}
	if dburl.Is(path) {
		return fmt.Errorf("%s: the world already exists; add --force to replace it", dburl.Redact(path))
	}
	return fmt.Errorf("%s: %w; add --force to replace it", path, fs.ErrExist)
}

// checkInput refuses an input, where "-" is stdin, that is the file about to be written.
func checkInput(input string, stdin io.Reader, dest string) error {
	if input == "-" {
		file, _ := stdin.(*os.File)
		return stage.CheckStreamApart(file, dest)
	}
	return stage.CheckApart(dest, input)
}

// writeStream passes on what write writes, from another goroutine, because a write
// to a pipe that nobody reads cannot be cancelled.
func writeStream(ctx context.Context, dst io.Writer, write func(io.Writer) error) error {
	r, w := io.Pipe()
	defer context.AfterFunc(ctx, func() { r.CloseWithError(ctx.Err()) })()
	copied := make(chan error, 1)
	go func() {
		_, err := io.Copy(dst, r)
		r.CloseWithError(err)
		copied <- err
	}()
	err := cmp.Or(write(w), w.Close())
	select {
	case copyErr := <-copied:
		return cmp.Or(ctx.Err(), copyErr, err)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// A cancelWriter fails once its context is done.
type cancelWriter struct {
	ctx context.Context
	w   io.Writer
}

func (c cancelWriter) Write(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.w.Write(p)
}
