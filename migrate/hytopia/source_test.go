package hytopia_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/hytopia"
)

// packed saves files as a zip and as a folder.
func packed(t *testing.T, files map[string]string) (zipped, folder string) {
	t.Helper()
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	check(t, errors.Join(w.AddFS(tree), w.Close()))
	zipped, folder = filepath.Join(t.TempDir(), "download"), t.TempDir()
	check(t, errors.Join(os.WriteFile(zipped, archive.Bytes(), 0o600), os.CopyFS(folder, tree)))
	return zipped, folder
}

func TestZipsAndFoldersImportLikeTheirMap(t *testing.T) {
	const other = `{"blocks": {"9,9,9": 9}}`
	for name, files := range map[string]map[string]string{
		"map.json":   {"map.json": clean, "blocks/water.png": "png", "old.json": other, "old/map.json": other},
		"MAP.JSON":   {"my map/MAP.JSON": clean, "__MACOSX/my map/._MAP.JSON": "junk", "readme.txt": "hello"},
		"arena.json": {"package.json": `{"name": "game"}`, "assets/maps/arena.json": clean},
	} {
		zipped, folder := packed(t, files)
		for _, source := range []string{zipped, folder} {
			equal(t, "detected", hytopia.Detect(source), true)
			world := filepath.Join(t.TempDir(), "world.db")
			report, err := hytopia.Import(t.Context(), source, world, nil)
			check(t, err)
			equal(t, name, load(t, world, report).exported(t), parse(t, clean))
			if len(report.Notes) != 1 || !strings.Contains(report.Notes[0], name+" was read") {
				t.Errorf("%s: the notes are %q", name, report.Notes)
			}
		}
	}
}

func TestZipsAndFoldersWithoutOneGoodMapSayWhy(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"has no map.json":             {"package.json": `{}`},
		"has 2 HYTOPIA maps, such as": {"a.json": clean, "b.json": clean},
		`map.json:1:12: block "1"`:    {"map.json": `{"blocks":{"1":1}}`},
		"map.json is not a HYTOPIA":   {"map.json": ""},
	} {
		zipped, folder := packed(t, files)
		for _, source := range []string{zipped, folder} {
			_, err := hytopia.Import(t.Context(), source, filepath.Join(t.TempDir(), "world.db"), nil)
			if err == nil || !strings.HasPrefix(err.Error(), source) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

func TestTheMapInAFolderIsNeverOverwritten(t *testing.T) {
	source, _ := save(t, clean)
	_, err := hytopia.Import(t.Context(), filepath.Dir(source), source, &hytopia.Options{ImportOptions: migrate.ImportOptions{Overwrite: true}})
	if !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
}
