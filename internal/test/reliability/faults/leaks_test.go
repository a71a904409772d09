//go:build linux && (amd64 || arm64)

package faults

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
)

// watchLeaks returns a function that fails the test if there is a new goroutine,
// or a descriptor or mapping of anything in dir. A lock needs one of those.
func watchLeaks(t *testing.T, dir string) (check func()) {
	known := goleak.IgnoreCurrent()
	return func() {
		t.Helper()
		descriptors, err := filepath.Glob("/proc/self/fd/*")
		storetest.Check(t, err)
		for _, fd := range descriptors {
			if target, _ := os.Readlink(fd); strings.HasPrefix(target, dir) {
				t.Fatalf("%s is still open", target)
			}
		}
		if strings.Contains(string(storetest.ReadFile(t, "/proc/self/maps")), dir) {
			t.Fatalf("a file in %s is still mapped", dir)
		}
		storetest.Check(t, goleak.Find(known))
	}
}
