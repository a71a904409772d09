//go:build unix

package socket

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"syscall"
)

// Dial connects to the socket beside a world that stage.RealPath has resolved. Since
// anyone who can write to the folder could put a socket there, the listener must
// run as this user, as the world's owner or as root.
func Dial(ctx context.Context, world string) (net.Conn, error) {
	file, err := os.Stat(world)
	if err != nil {
		return nil, err
	}
	path := Beside(world)
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() != fs.ModeSocket {
		return nil, fmt.Errorf("%s: %w", path, ErrNoListener)
	}
	conn, err := connect(ctx, path)
	if err != nil {
		return nil, err
	}
	if err := checkPeer(conn, os.Geteuid(), int(file.Sys().(*syscall.Stat_t).Uid)); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), conn.Close())
	}
	return conn, nil
}

func connect(ctx context.Context, path string) (*net.UnixConn, error) {
	var conn net.Conn
	short, release, err := shorten(path, 0)
	if err == nil {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", short)
		release()
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) {
		err = ErrNoListener
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, withoutAddress(err))
	}
	return conn.(*net.UnixConn), nil
}

// withoutAddress drops from an error the name that [shorten] made up.
func withoutAddress(err error) error {
	if e, ok := errors.AsType[*net.OpError](err); ok {
		return e.Err
	}
	return err
}

// checkPeer refuses a peer that is neither root nor one of some users. Where the
// system cannot tell, the socket's mode is the only guard.
func checkPeer(conn *net.UnixConn, users ...int) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var user int
	if err := raw.Control(func(fd uintptr) { user, err = peerUser(int(fd)) }); err != nil {
		return err
	}
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return nil
	case err != nil:
		return fmt.Errorf("asking who is at the other end: %w", err)
	case !trusted(user, users):
		return fmt.Errorf("%w: user %d is at the other end", fs.ErrPermission, user)
	}
	return nil
}

func trusted(user int, users []int) bool { return user == 0 || slices.Contains(users, user) }
