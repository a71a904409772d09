package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/voxeldb/voxeldb/internal/stage"
)

// checkOutput refuses, before any work, an output that is in the way or is one
// of the inputs. Whatever publishes the file checks again, against races.
func checkOutput(path string, force bool, inputs ...string) error {
	if path == "-" {
		return errors.New("a world cannot be written to standard output; name a file")
	}
	out, err := os.Stat(path)
	if err != nil {
		return nil // any trouble but its absence shows when it is written
	}
	for _, input := range inputs {
		if in, err := os.Stat(input); err == nil && os.SameFile(in, out) {
			return fmt.Errorf("%s is the file that is being read; choose another output", path)
		}
	}
	if out.Mode().IsRegular() && !force {
		return fmt.Errorf("%s: %w; add --force to replace it", path, fs.ErrExist)
	}
	return nil
}

// writeFile makes a file that appears whole or not at all. It claims the name
// before it calls write, so that a bad one wastes no work.
func writeFile(ctx context.Context, path string, force bool, write func(io.Writer) error) error {
	const name = "output"
	s, err := stage.Begin(path, force)
	if err != nil {
		return err
	}
	defer func() { _ = s.Close() }() // the next run removes what this cannot
	file, err := os.Create(s.Path(name))
	if err != nil {
		return err
	}
	buffer := bufio.NewWriter(cancelWriter{ctx, file})
	if err := cmp.Or(write(buffer), buffer.Flush(), file.Close(), ctx.Err()); err != nil {
		return err
	}
	return s.Publish(name)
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
