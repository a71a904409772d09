package socket

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"sync"

	"golang.org/x/sys/windows"
)

// listenPrivately makes a socket that only this user can use. Its file starts with the
// access rights of its folder, so those are replaced before the socket listens.
func listenPrivately(path string) (*listener, error) {
	if err := checkSupport(); err != nil {
		return nil, err
	}
	short, release, err := address(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	defer release()
	l := &listener{path: path}
	var inner net.Listener
	file, err := listenAfter(windows.AF_UNIX, &windows.SockaddrUnix{Name: short}, l.protect)
	if err == nil {
		inner, err = net.FileListener(file)
		_ = file.Close() // The listener has a duplicate.
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), l.unlink())
	}
	l.UnixListener = inner.(*net.UnixListener)
	return l, nil
}

func (l *listener) protect(windows.Handle) error {
	file, err := os.Lstat(l.path)
	if err != nil {
		return err
	}
	if file.Mode().Type() != fs.ModeSocket {
		return fmt.Errorf("%w and is not a socket", fs.ErrExist)
	}
	l.file = file
	return restrictToUser(l.path)
}

// listenAfter binds a socket, calls prepare, and only then listens. Package net does both in one step.
func listenAfter(family int32, at windows.Sockaddr, prepare func(windows.Handle) error) (*os.File, error) {
	s, err := newSocket(family)
	if err != nil {
		return nil, err
	}
	if err = windows.Bind(s, at); err != nil {
		err = bindError(err)
	} else if err = prepare(s); err == nil {
		err = os.NewSyscallError("listen", windows.Listen(s, windows.SOMAXCONN))
	}
	if err != nil {
		return nil, errors.Join(err, windows.Closesocket(s))
	}
	return os.NewFile(uintptr(s), "socket"), nil
}

// bindError explains a failure to make a socket's file. FAT and network drives cannot
// hold one, and Windows has no single error for that.
func bindError(err error) error {
	if err := classify(err); errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrExist) {
		return err
	}
	return fmt.Errorf("%w: no socket can be made in this folder, which should be on a local NTFS drive: %w", errors.ErrUnsupported, err)
}

// startWinsock is needed because package net starts Winsock only for its own first socket.
var startWinsock = sync.OnceValue(func() error {
	const version = 0x202
	return windows.WSAStartup(version, new(windows.WSAData))
})

func newSocket(family int32) (windows.Handle, error) {
	if err := startWinsock(); err != nil {
		return 0, err
	}
	s, err := windows.WSASocket(family, windows.SOCK_STREAM, 0, nil, 0, windows.WSA_FLAG_OVERLAPPED|windows.WSA_FLAG_NO_HANDLE_INHERIT)
	return s, os.NewSyscallError("socket", err)
}
