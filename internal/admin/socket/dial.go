package socket

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
)

// Dial connects to the socket beside a world that stage.RealPath has resolved. Since
// anyone who can write to the folder could put a socket there, one that belongs to
// a user who is not trusted is an [fs.ErrPermission].
func Dial(ctx context.Context, world string) (net.Conn, error) {
	file, err := os.Stat(world)
	if err != nil {
		return nil, err
	}
	path := Beside(world)
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() != fs.ModeSocket {
		return nil, fmt.Errorf("%s: %w", path, ErrNoListener)
	}
	return connectTrusted(ctx, path, file)
}

func connect(ctx context.Context, path string) (*net.UnixConn, error) {
	var conn net.Conn
	short, release, err := address(path)
	if err == nil {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", short)
		release()
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = ErrNoListener
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, classify(withoutAddress(err)))
	}
	return conn.(*net.UnixConn), nil
}

// withoutAddress drops from an error the short name that was made up for the socket.
func withoutAddress(err error) error {
	if e, ok := errors.AsType[*net.OpError](err); ok {
		return e.Err
	}
	return err
}
