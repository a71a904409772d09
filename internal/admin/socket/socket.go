// Package socket makes and finds the Unix socket beside a world, which only its
// owner and root can use.
package socket

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// ErrNoListener means that there is no socket, or only one that a crash left.
var ErrNoListener = errors.New("nothing is listening")

// Beside returns the path of the socket of a world that stage.RealPath has resolved.
func Beside(world string) string {
	const suffix, longestName, kept = ".sock", 255, 200
	dir, name := filepath.Split(world)
	if len(name)+len(suffix) > longestName {
		sum := sha256.Sum256([]byte(name))
		name = fmt.Sprintf("%s-%x", strings.ToValidUTF8(name[:kept], ""), sum[:8])
	}
	return dir + name + suffix
}
