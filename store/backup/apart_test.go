//go:build unix

package backup_test

import (
	"io/fs"
	"os"
	"testing"

	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/store/repair"
)

func TestNoFunctionWritesOverWhatItReads(t *testing.T) {
	ctx, box := t.Context(), st.Box(0, 0, 0, 1, 1, 1)
	world, full := st.Make(t, nil, st.FillRough(box)), st.Path(t, "full.vxb")
	w := st.Open(t, world, &store.Options{ReadOnly: true})
	st.Check(t, st.Err(backup.WriteFile(ctx, w, full, nil)))
	open := func(path string) *os.File {
		file, err := os.OpenFile(path, os.O_RDWR, 0)
		st.Check(t, err)
		t.Cleanup(func() { _ = file.Close() })
		return file
	}
	restore := &backup.RestoreOptions{Overwrite: true}
	rewrite := func(dest string) *migrate.Options { return &migrate.Options{Output: dest, Overwrite: true} }
	for name, c := range map[string]struct {
		source string
		write  func(dest string) error
	}{
		"CopyTo": {world, func(dest string) error { return st.Err(w.CopyTo(ctx, dest, &store.WriteOptions{Overwrite: true})) }},
		"Write":  {world, func(dest string) error { return st.Err(backup.Write(ctx, w, open(dest), nil)) }},
		"WriteFile": {world, func(dest string) error {
			return st.Err(backup.WriteFile(ctx, w, dest, &backup.Options{Overwrite: true}))
		}},
		"Restore": {full, func(dest string) error { return st.Err(backup.Restore(ctx, backup.Files(world, full), dest, restore)) }},
		"Restore from a reader": {full, func(dest string) error {
			return st.Err(backup.Restore(ctx, []backup.Link{{Name: "a stream", Reader: open(full)}}, dest, restore))
		}},
		"RestoreBox": {world, func(link string) error { return st.Err(backup.RestoreBox(ctx, backup.Files(link), w, box, nil)) }},
		"Salvage": {world, func(dest string) error {
			return st.Err(repair.Salvage(ctx, world, dest, &repair.SalvageOptions{Overwrite: true}))
		}},
		"Compact": {world, func(dest string) error { return st.Err(migrate.Compact(ctx, world, rewrite(dest))) }},
		"Rewrite": {world, func(dest string) error { return st.Err(migrate.Rewrite(ctx, world, rewrite(dest))) }},
		"Apply":   {world, func(dest string) error { return st.Err(migrate.Apply(ctx, world, rewrite(dest))) }},
		"Upgrade": {world, func(dest string) error { return st.Err(migrate.Upgrade(ctx, world, rewrite(dest))) }},
	} {
		t.Run(name, func(t *testing.T) {
			before, symbolic, hard := string(st.ReadFile(t, c.source)), st.Path(t, "symbolic"), st.Path(t, "hard")
			st.Check(t, os.Symlink(c.source, symbolic))
			st.Check(t, os.Link(c.source, hard))
			for _, dest := range []string{c.source, symbolic, hard} {
				st.WantErr(t, c.write(dest), fs.ErrExist)
				st.Equal(t, "the source is unchanged", string(st.ReadFile(t, c.source)) == before, true)
			}
		})
	}
}
