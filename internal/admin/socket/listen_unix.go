//go:build unix

package socket

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"github.com/voxeldb/voxeldb/internal/files/stage"
)

// Listen listens beside a world that stage.RealPath has resolved. It replaces a socket
// that a crash left. Anything else in the way is an [fs.ErrExist], and is left alone.
// Closing the listener removes the socket.
func Listen(world string) (net.Listener, error) {
	path := Beside(world)
	if err := clearStale(path); err != nil {
		return nil, err
	}
	// A new socket has whatever mode the umask gives it, so it starts in a private folder.
	private, err := stage.Begin(path, false)
	if err != nil {
		return nil, err
	}
	defer private.Discard()
	staged := private.Path("s")
	l := &listener{path: path}
	if l.UnixListener, err = bind(staged); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := l.publish(staged); err != nil {
		return nil, errors.Join(err, l.UnixListener.Close())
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

func bind(path string) (*net.UnixListener, error) {
	dir, name := filepath.Split(path)
	dir, release, err := shorten(filepath.Clean(dir), len("/")+len(name))
	if err != nil {
		return nil, err
	}
	defer release()
	l, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: dir + "/" + name})
	if err != nil {
		return nil, withoutAddress(err)
	}
	l.SetUnlinkOnClose(false) // By the time of Close, the temporary name may belong to another file.
	return l, nil
}

type listener struct {
	*net.UnixListener
	path string
	file fs.FileInfo
}

func (l *listener) publish(staged string) (err error) {
	if err := os.Chmod(staged, 0o600); err != nil {
		return err
	}
	if l.file, err = os.Lstat(staged); err != nil {
		return err
	}
	return os.Rename(staged, l.path)
}

// Accept rejects other users, who could connect if someone loosened the socket's mode.
func (l *listener) Accept() (net.Conn, error) {
	for {
		conn, err := l.AcceptUnix()
		if err != nil {
			return nil, err
		}
		if checkPeer(conn, os.Geteuid()) == nil {
			return conn, nil
		}
		_ = conn.Close() // nothing was sent
	}
}

// Close removes the socket before it stops listening. In the other order, a new server
// could replace the socket as stale, and Close would then remove the new one.
func (l *listener) Close() error {
	var err error
	if now, statErr := os.Lstat(l.path); statErr == nil && os.SameFile(now, l.file) {
		err = os.Remove(l.path)
	}
	return errors.Join(err, l.UnixListener.Close())
}
