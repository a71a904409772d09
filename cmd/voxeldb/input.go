package main

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/voxeldb/voxeldb/store"
)

// An input is a file or a stream whose reads end when its context does.
type input struct {
	name       string
	done, size int64          // the size is 0 if it is unknown
	progress   store.Progress // may be nil
	reader     io.Reader
	close      func() error
}

func (in *input) Read(p []byte) (int, error) {
	n, err := in.reader.Read(p)
	if in.done += int64(n); in.progress != nil {
		in.progress(in.done, in.size)
	}
	return n, err
}

// openInput opens the file at path, where "-" is stdin.
func openInput(ctx context.Context, path string, stdin io.Reader) (*input, error) {
	if path == "-" {
		return stream(ctx, "standard input", func() (io.ReadCloser, error) { return io.NopCloser(stdin), nil }), nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return stream(ctx, path, func() (io.ReadCloser, error) { return os.Open(path) }), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &input{name: path, size: info.Size(), reader: file, close: file.Close}, nil
}

// stream reads a pipe or a terminal from another goroutine, because neither
// opening nor reading one can be cancelled.
func stream(ctx context.Context, name string, open func() (io.ReadCloser, error)) *input {
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		source, err := open()
		if err == nil {
			_, err = io.Copy(w, source)
			_ = source.Close() // Closing an input loses nothing.
		}
		// Ctrl-C also ends the program that feeds a pipe, and that end of file can
		// arrive just before the signal. Wait briefly for the signal, so that a
		// truncated input is not mistaken for a whole one.
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case <-time.After(signalGrace):
		}
		w.CloseWithError(err)
	}()
	return &input{name: name, reader: r, close: func() error { stop(); return r.Close() }}
}

const signalGrace = 50 * time.Millisecond

func isTerminalInput(r io.Reader) bool {
	file, ok := r.(*os.File)
	return ok && isTerminal(file)
}
