//go:build unix

package socket

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/voxeldb/voxeldb/internal/files/stage"
)

// listenPrivately makes a socket that only this user and root can use. A new socket has
// whatever mode the umask gives it, so it starts in a private folder.
func listenPrivately(path string) (*listener, error) {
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
