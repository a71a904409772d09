package socket

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
)

// Listen listens beside a world that stage.RealPath has resolved. It replaces a socket
// that a crash left. Anything else in the way is an [fs.ErrExist], and is left alone.
// Closing the listener removes the socket.
func Listen(world string) (net.Listener, error) {
	path := Beside(world)
	if err := clearStale(path); err != nil {
		return nil, err
	}
	l, err := listenPrivately(path)
	if err != nil {
		return nil, err
	}
	return l, nil
}

func clearStale(path string) error {
	switch info, err := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.Mode().Type() != fs.ModeSocket:
		return fmt.Errorf("%s: %w and is not a socket; move it out of the way", path, fs.ErrExist)
	}
	conn, err := connect(context.Background(), path)
	if err == nil {
		_ = conn.Close() // nothing was sent
		return fmt.Errorf("%s: %w: the world is being served there", path, fs.ErrExist)
	}
	if errors.Is(err, ErrNoListener) {
		err = os.Remove(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

type listener struct {
	*net.UnixListener
	path string
	file fs.FileInfo
}

// Close removes the socket before it stops listening. In the other order, a new server
// could replace the socket as stale, and Close would then remove the new one.
func (l *listener) Close() error { return errors.Join(l.unlink(), l.UnixListener.Close()) }

// unlink removes the socket, unless another file has taken its place.
func (l *listener) unlink() error {
	if now, err := os.Lstat(l.path); err != nil || !os.SameFile(now, l.file) {
		return nil
	}
	return os.Remove(l.path)
}
