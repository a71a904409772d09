package chunkstories_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/chunkstories"
	"github.com/voxeldb/voxeldb/store"
)

var overwriting = &chunkstories.Options{ImportOptions: migrate.ImportOptions{Overwrite: true}}

func TestImportNeverReplacesWhatItReads(t *testing.T) {
	dir := files{
		"town/worldInfo.json": smallInfo, "town/content_mappings.dat": "voxel 1 stone",
		"town/regions/0.0.0.csf": oneStone, "outside.csf": oneStone,
	}.folder(t)
	at := func(name string) string { return filepath.Join(dir, name) }
	check(t, os.Link(at("town/regions/0.0.0.csf"), at("hard.db")))
	st.Symlink(t, at("town/regions/0.0.0.csf"), at("soft.db"))
	st.Symlink(t, at("outside.csf"), at("town/regions/1.0.0.csf"))
	st.Symlink(t, at("town/worldInfo.json"), at("info.db"))
	before := readFolder(t, dir)
	for _, source := range []string{"town", "town/regions"} {
		for _, dest := range []string{"town/regions/0.0.0.csf", "hard.db", "soft.db", "outside.csf", "town/content_mappings.dat", "info.db"} {
			_, err := chunkstories.Import(t.Context(), at(source), at(dest), overwriting)
			equal(t, source+" to "+dest+" is ErrExist", errors.Is(err, fs.ErrExist), true)
			wantError(t, err, "being read")
		}
	}
	equal(t, "files", readFolder(t, dir), before)
}

func TestImportMayWriteANewFileInItsSource(t *testing.T) {
	dir := town.folder(t)
	_, want := imported(t, dir, nil)
	equal(t, "report", must(chunkstories.Import(t.Context(), dir, filepath.Join(dir, "world.db"), overwriting)), want)
}

func TestExportNeverReplacesAFolderThatHoldsItsWorld(t *testing.T) {
	dir := files{"a/info.txt": "size: BIG", "a/saves/keep": "", "b/info.txt": "size: BIG"}.folder(t)
	at := func(name string) string { return filepath.Join(dir, name) }
	must(chunkstories.Import(t.Context(), town.folder(t), at("a/saves/world.db"), nil))
	st.Symlink(t, at("a/saves/world.db"), at("b/link.db"))
	st.Symlink(t, at("a"), at("alias"))
	w := must(store.Open(at("b/link.db"), &store.Options{ReadOnly: true}))
	defer func() { check(t, w.Close()) }()
	for _, dest := range []string{"a", "b", "alias", "a/saves/world.db"} {
		_, err := chunkstories.Export(t.Context(), w, at(dest), &migrate.ExportOptions{Overwrite: true})
		equal(t, dest+" is ErrExist", errors.Is(err, fs.ErrExist), true)
		wantError(t, err, "being read")
	}
	equal(t, "saves", entriesOf(at("a/saves")), []string{"keep", "world.db"})
}
