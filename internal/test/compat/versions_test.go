package compat_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/internal/format/stream"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/store/repair"
)

// formatOf returns the format that "voxeldb info" shows for a closed world.
func formatOf(t *testing.T, path string) int {
	w := st.Open(t, path, &store.Options{ReadOnly: true})
	summary, err := inspect.Info(t.Context(), w, path)
	st.Check(t, errors.Join(err, w.Close()))
	return summary.FormatVersion
}

func formatOfBackup(t *testing.T, path string) int {
	f, err := os.Open(path)
	st.Check(t, err)
	r, err := stream.NewReader(f)
	st.Check(t, errors.Join(err, f.Close()))
	return int(r.World.Version)
}

func TestAWorldsFormatRisesWithItsFirstWALCommitAndNeverFalls(t *testing.T) {
	path := st.Make(t, &store.Options{Shape: v1Shape}, first)
	st.Equal(t, "a new world", formatOf(t, path), 1)
	st.Check(t, errors.Join(st.Open(t, path, &store.Options{WAL: true}).Close(), st.Err(migrate.Upgrade(t.Context(), path, nil))))
	st.Equal(t, "after WAL without a commit, and Upgrade", formatOf(t, path), 1)

	w := st.Open(t, path, &store.Options{WAL: true})
	full, err := backup.WriteFile(t.Context(), w, path+".full", nil)
	st.Check(t, errors.Join(err, w.Update(second), st.Err(backup.WriteFile(t.Context(), w, path+".next", &backup.Options{Since: &full})), w.Close()))
	st.Equal(t, "after a commit", formatOf(t, path), 2)
	st.Equal(t, "digest", st.FileDigest(t, path), v1Digest)

	st.Equal(t, "the chain", [2]int{formatOfBackup(t, path+".full"), formatOfBackup(t, path+".next")}, [2]int{1, 2})
	st.Check(t, st.Err(backup.Restore(t.Context(), backup.Files(path+".next", path+".full"), path+".restored", nil)))
	st.Equal(t, "restored", formatOf(t, path+".restored"), 2)
	st.Equal(t, "restored digest", st.FileDigest(t, path+".restored"), v1Digest)

	w = st.Open(t, path, nil)
	st.Check(t, errors.Join(w.Poke(chestAt, stone), w.Close()))
	st.Equal(t, "after a commit without WAL", formatOf(t, path), 2)
}

func TestWhatIsMadeFromAWorldHasItsFormat(t *testing.T) {
	for version, o := range map[int]*store.Options{1: nil, 2: {WAL: true}} {
		ctx, dir := t.Context(), t.TempDir()
		in := func(name string) string { return filepath.Join(dir, name) }
		w := st.Open(t, in("world"), o)
		st.Check(t, errors.Join(w.Poke(chestAt, stone), st.Err(w.CopyTo(ctx, in("copy"), nil)), st.Err(backup.WriteFile(ctx, w, in("backup"), nil)), w.Close()))
		st.Check(t, errors.Join(
			st.Err(backup.Restore(ctx, backup.Files(in("backup")), in("restore"), nil)),
			st.Err(migrate.Compact(ctx, in("world"), &migrate.Options{Output: in("compaction")})),
			st.Err(migrate.Upgrade(ctx, in("world"), &migrate.Options{Output: in("upgrade")})),
			st.Err(migrate.Rewrite(ctx, in("world"), &migrate.Options{Output: in("rewrite")}, migrate.DropRecords("none"))),
			st.Err(repair.Salvage(ctx, in("world"), in("salvage"), nil)),
		))
		for _, name := range []string{"copy", "restore", "compaction", "upgrade", "rewrite", "salvage"} {
			st.Equal(t, name, formatOf(t, in(name)), version)
		}
	}
}

func TestWhatIsMadeFromAWALWorldHasTheCommitsInItsRingButNoRing(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	w := st.Open(t, in("world"), &store.Options{Shape: v1Shape, WAL: true})
	st.Check(t, w.Update(first))
	full, err := backup.WriteFile(ctx, w, in("full"), nil)
	st.Check(t, errors.Join(err, w.Update(second), w.Poke(chestAt, stone)))
	st.Check(t, os.WriteFile(in("crashed"), st.ReadFile(t, in("world")), 0o600))

	crashed := st.Open(t, in("crashed"), &store.Options{ReadOnly: true})
	st.Check(t, errors.Join(
		st.Err(w.CopyTo(ctx, in("copy"), nil)),
		st.Err(crashed.CopyTo(ctx, in("crashed copy"), nil)),
		st.Err(backup.WriteFile(ctx, crashed, in("next"), &backup.Options{Since: &full})),
		crashed.Close(),
		st.Err(backup.Restore(ctx, backup.Files(in("full"), in("next")), in("restore"), nil)),
		st.Err(repair.Salvage(ctx, in("crashed"), in("salvage"), nil)),
		st.Err(migrate.Compact(ctx, in("crashed"), nil)),
	))
	for _, name := range []string{"copy", "crashed copy", "restore", "salvage", "crashed"} {
		st.Equal(t, name, st.FileDigest(t, in(name)), st.Digest(t, w))
		st.Equal(t, name+" is smaller than a ring", len(st.ReadFile(t, in(name))) < 4<<20, true)
	}
}
