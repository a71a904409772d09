package socket

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

func peerUser(fd int) (int, error) {
	peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, err
	}
	return int(peer.Uid), nil
}

// byDescriptor names a file through /proc, which needs no writable folder.
func byDescriptor(path string) (short string, release func(), ok bool) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", nil, false
	}
	short, release = fmt.Sprintf("/proc/self/fd/%d", fd), func() { _ = unix.Close(fd) }
	if _, err := os.Stat(short); err != nil {
		release()
		return "", nil, false
	}
	return short, release, true
}
