//go:build unix

package socket

import (
	"fmt"
	"os"
	"path/filepath"
)

// longestName is that of any file, since [shorten] can replace a whole path.
const longestName = 255

// address returns a name by which to connect to the socket at path, as [shorten] does.
func address(path string) (short string, release func(), err error) { return shorten(path, 0) }

// shorten returns a name for the file at an absolute path that fits in a socket
// address with room for extra more bytes. It is valid until release is called.
func shorten(path string, extra int) (short string, release func(), err error) {
	if len(path)+extra <= longestAddress {
		return path, func() {}, nil
	}
	if short, release, ok := byDescriptor(path); ok {
		return short, release, nil
	}
	return byLink(path, extra)
}

// byLink makes a symbolic link in a private temporary folder.
func byLink(path string, extra int) (short string, release func(), err error) {
	const pattern, added = "voxeldb", len("/voxeldb4294967295/l")
	parent := os.TempDir()
	if len(parent)+added+extra > longestAddress {
		parent = "/tmp"
	}
	dir, err := os.MkdirTemp(parent, pattern)
	if err == nil {
		short, release = filepath.Join(dir, "l"), func() { _ = os.RemoveAll(dir) }
		if err = os.Symlink(path, short); err == nil {
			return short, release, nil
		}
		release()
	}
	//nolint:errorlint // a missing temporary folder must not be mistaken for a missing socket
	return "", nil, fmt.Errorf("the path is too long for a socket, and no shorter one could be made: %v; set TMPDIR", err)
}
