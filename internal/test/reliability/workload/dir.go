package workload

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Dir returns a directory that lasts until the test ends, in memory if that is
// possible. No reliability test depends on what a real sync does.
func Dir(t testing.TB) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		return t.TempDir() // Wine shows a /dev/shm, but cannot resolve its path.
	}
	dir, err := os.MkdirTemp("/dev/shm", "voxeldb-test-") //nolint:usetesting // TempDir is on a disk
	if err == nil {
		t.Cleanup(func() { _ = os.RemoveAll(dir) })
	} else {
		dir = t.TempDir()
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// Count returns how often to repeat a test. That is asked, which comes from a flag,
// unless it is 0. Otherwise it is usual, or a quarter of that with -short.
func Count(asked, usual int) int {
	switch {
	case asked > 0:
		return asked
	case testing.Short():
		return max(1, usual/4)
	}
	return usual
}
