// Package socket makes and finds the Unix socket beside a world, which only its
// owner and root can use.
package socket

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// ErrNoListener means that there is no socket, or only one that a crash left.
var ErrNoListener = errors.New("nothing is listening")

// Resolve returns the one path of a world file that all relative paths and
// symbolic links to it share.
func Resolve(world string) (string, error) {
	if !filepath.IsAbs(world) && os.PathSeparator == '/' {
		dir, err := os.Getwd()
		if err != nil {
			return "", err
		}
		world = dir + "/" + world // Abs would cancel a ".." against a link before it
	}
	world, err := filepath.EvalSymlinks(world)
	if err != nil {
		return "", err
	}
	return filepath.Abs(world)
}

// Beside returns the path of the socket of a world that [Resolve] has resolved.
func Beside(world string) string {
	const suffix, longestName, kept = ".sock", 255, 200
	dir, name := filepath.Split(world)
	if len(name)+len(suffix) > longestName {
		sum := sha256.Sum256([]byte(name))
		name = fmt.Sprintf("%s-%x", strings.ToValidUTF8(name[:kept], ""), sum[:8])
	}
	return dir + name + suffix
}
