package release_test

import (
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const (
	module = "github.com/voxeldb/voxeldb/"
	root   = "../../.."
)

// files returns the repository's files that have an extension. Walking the tree
// also tells the test cache that a result depends on it, which the go commands
// that these tests run would not.
func files(t *testing.T, ext string) (paths []string) {
	t.Helper()
	err := filepath.WalkDir(root, func(path string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case e.IsDir() && path != root && (e.Name() == "testdata" || e.Name()[0] == '.'):
			return fs.SkipDir
		case filepath.Ext(path) == ext:
			paths = append(paths, path)
		}
		return nil
	})
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d %s files: %v", len(paths), ext, err)
	}
	return paths
}

// publicPackages returns the import paths that another module can use.
func publicPackages(t *testing.T) (paths []string) {
	t.Helper()
	for _, file := range files(t, ".go") {
		dir := strings.TrimPrefix(filepath.ToSlash(filepath.Dir(file)), root+"/")
		parts := strings.Split(dir, "/")
		if !slices.Contains(parts, "internal") && !slices.Contains([]string{"bench", "browsertest", "cmd", "examples"}, parts[0]) {
			paths = append(paths, module+dir)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// goCommand runs go in the repository's root, and returns the lines that it prints.
func goCommand(t *testing.T, args ...string) []string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Stderr = root, &stderr
	out, err := cmd.Output()
	if runtime.GOOS == "windows" && errors.Is(err, exec.ErrNotFound) {
		t.Skip(err) // as under Wine
	}
	if err != nil {
		t.Fatalf("go %s: %v\n%s", args[0], err, &stderr)
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
}
