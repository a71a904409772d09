package release_test

import (
	"slices"
	"strings"
	"testing"
)

// layers is every public package. Each may reach only those before it.
var layers = []string{
	"voxel", "chunk", "region", "heightmap", "components", "schema",
	"store", "store/history", "store/lattice", "store/backup", "store/repair", "store/admin", "store/viewer", "store/postgres",
	"migrate", "migrate/hytopia", "migrate/chunkstories", "migrate/anvil/nbt", "migrate/anvil",
}

func TestNoPublicPackageReachesALaterOne(t *testing.T) {
	layer := func(path string) int { return slices.Index(layers, strings.TrimPrefix(path, module)) }
	for _, line := range goCommand(t, append([]string{"list", "-f", `{{.ImportPath}} {{join .Deps " "}}`}, publicPackages(t)...)...) {
		paths := strings.Fields(line)
		if layer(paths[0]) < 0 {
			t.Errorf("%s is public, but has no place among the layers", paths[0])
			continue
		}
		for _, dep := range paths[1:] {
			if layer(dep) > layer(paths[0]) {
				t.Errorf("%s reaches %s, which comes after it", paths[0], dep)
			}
		}
	}
}

func TestOnlyPackagePostgresCompilesInPgx(t *testing.T) {
	for _, line := range goCommand(t, append([]string{"list", "-f", `{{.ImportPath}} {{join .Deps " "}}`}, publicPackages(t)...)...) {
		if path, deps, _ := strings.Cut(line, " "); strings.Contains(deps, "jackc/pgx") != (path == module+"store/postgres") {
			t.Errorf("%s: only store/postgres may depend on pgx", path)
		}
	}
}

func TestStoreCompilesInOnlyItsListedModules(t *testing.T) {
	allowed := []string{
		strings.TrimSuffix(module, "/"),
		"github.com/klauspost/compress",
		"github.com/vmihailenco/msgpack/v5",
		"github.com/vmihailenco/tagparser/v2",
		"go.etcd.io/bbolt",
		"golang.org/x/sync",
		"golang.org/x/sys",
	}
	files(t, ".go")
	for _, system := range []string{"linux", "darwin", "windows"} {
		t.Setenv("GOOS", system)
		t.Setenv("GOARCH", "amd64")
		for _, line := range goCommand(t, "list", "-deps", "-f", "{{with .Module}}{{.Path}} {{$.ImportPath}}{{end}}", module+"store") {
			if from, path, _ := strings.Cut(line, " "); !slices.Contains(allowed, from) {
				t.Errorf("on %s, importing store compiles in %s", system, path)
			}
		}
	}
}
