// Package socket makes and finds the Unix socket beside a world, which only its owner can use,
// and on Unix root.
package socket

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
)

// ErrNoListener means that there is no socket, or only one that a crash left.
var ErrNoListener = errors.New("nothing is listening")

// longestAddress leaves room for the zero byte that ends sun_path.
const longestAddress = len(syscall.RawSockaddrUnix{}.Path) - 1

// Beside returns the path of the socket of a world that stage.RealPath has resolved.
func Beside(world string) string {
	const suffix = ".sock"
	const kept = min(200, longestName-len("-0123456789abcdef")-len(suffix))
	dir, name := filepath.Split(world)
	if len(name)+len(suffix) > longestName {
		sum := sha256.Sum256([]byte(name))
		name = fmt.Sprintf("%s-%x", strings.ToValidUTF8(name[:kept], ""), sum[:8])
	}
	return dir + name + suffix
}
