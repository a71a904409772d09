package socket

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"

	"golang.org/x/sys/windows"
)

// connectTrusted connects to a socket that this user, the administrators or the system made.
// Windows does not name the user at the other end, so the owner of the socket's file stands
// for it. That is checked again afterwards, in case another took the place of the first.
func connectTrusted(ctx context.Context, path string, _ fs.FileInfo) (net.Conn, error) {
	if err := checkSupport(); err != nil {
		return nil, err
	}
	if err := checkOwner(path); err != nil {
		return nil, err
	}
	conn, err := connect(ctx, path)
	if err != nil {
		return nil, err
	}
	if err := checkOwner(path); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func checkOwner(path string) error {
	file, err := openTrusted(path, 0)
	if errors.Is(err, fs.ErrNotExist) {
		err = ErrNoListener
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return windows.CloseHandle(file)
}

// checkSupport returns an [errors.ErrUnsupported] if there are no Unix sockets, as before
// Windows 10 version 1803, and in Wine 10.
func checkSupport() error {
	s, err := newSocket(windows.AF_UNIX)
	if err != nil {
		return classify(err)
	}
	return windows.Closesocket(s)
}

// classify gives the error of a socket call the meaning that callers look for.
func classify(err error) error {
	switch {
	case errors.Is(err, windows.WSAECONNREFUSED):
		return ErrNoListener
	case errors.Is(err, windows.WSAEACCES):
		return fs.ErrPermission
	case errors.Is(err, windows.WSAEADDRINUSE):
		return fs.ErrExist
	case errors.Is(err, windows.WSAEAFNOSUPPORT):
		return fmt.Errorf("%w: this version of Windows has no Unix sockets", errors.ErrUnsupported)
	}
	return err
}
