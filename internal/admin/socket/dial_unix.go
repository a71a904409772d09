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

// connectTrusted connects to a listener that runs as this user, as the world's owner or as root.
func connectTrusted(ctx context.Context, path string, world fs.FileInfo) (net.Conn, error) {
	conn, err := connect(ctx, path)
	if err != nil {
		return nil, err
	}
	if err := checkPeer(conn, os.Geteuid(), int(world.Sys().(*syscall.Stat_t).Uid)); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), conn.Close())
	}
	return conn, nil
}

// classify gives the error of a socket call the meaning that callers look for.
func classify(err error) error {
	if errors.Is(err, syscall.ECONNREFUSED) {
		return ErrNoListener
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
