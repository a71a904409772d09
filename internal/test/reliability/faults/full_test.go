//go:build linux && (amd64 || arm64)

package faults

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/voxeldb/voxeldb/internal/test/reliability/child"
	"github.com/voxeldb/voxeldb/internal/test/reliability/workload"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
)

// limitFiles makes the kernel refuse to write any file beyond a size, until lift
// is called.
func limitFiles(t *testing.T, size int) (lift func()) {
	var old unix.Rlimit
	storetest.Check(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &old))
	storetest.Check(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: uint64(size), Max: old.Max}))
	lift = func() { storetest.Check(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &old)) }
	t.Cleanup(lift)
	return lift
}

// makeWorld returns the path of a closed world at a commit.
func makeWorld(t *testing.T, commits int) string {
	w := storetest.Open(t, filepath.Join(workload.Dir(t), "world.db"), workload.Synced.Options())
	for range commits {
		storetest.Check(t, w.Update(workload.Next(*seed)))
	}
	storetest.Check(t, w.Close())
	return w.Path()
}

// fillUp commits until the disk is full, and returns the last commit acknowledged.
func fillUp(t *testing.T, w *store.World) uint64 {
	for commit := w.Stats().LastCommit; ; commit++ {
		if err := w.Update(workload.Next(*seed)); err != nil {
			storetest.WantErr(t, err, unix.EFBIG)
			return commit
		}
	}
}

func TestAFullDiskCanBeOpenedAndReadAndIsWrittenOnceThereIsRoom(t *testing.T) {
	child.Isolate(t, func() {
		oracle := workload.NewOracle(*seed)
		for _, mode := range workload.Modes {
			t.Run(string(mode), func(t *testing.T) {
				path := makeWorld(t, 2)
				noLeaks := watchLeaks(t, filepath.Dir(path))
				check := func(w *store.World, allowed workload.Range) uint64 {
					t.Helper()
					commit, err := oracle.Check(w, allowed)
					storetest.Check(t, err)
					return commit
				}
				limitFiles(t, len(storetest.ReadFile(t, path))+1<<20+64<<10)
				w := storetest.Open(t, path, mode.Options())
				commit := check(w, workload.Exactly(fillUp(t, w)))

				// With no room at all, Close cannot empty the journal, and nor can recovery.
				limitFiles(t, 0)
				durable := w.Stats().DurableCommit
				if err := w.Close(); err != nil {
					storetest.WantErr(t, err, unix.EFBIG)
				}
				w = storetest.Open(t, path, mode.Options())
				check(w, workload.Range{Oldest: durable, Newest: commit})
				commit = check(w, workload.Exactly(fillUp(t, w)))

				limitFiles(t, 1<<30)
				eventually(t, "writes work", func() bool { return w.Update(workload.Next(*seed)) == nil })
				if err := w.Close(); !errors.Is(err, store.ErrBackground) {
					storetest.Check(t, err)
				}
				storetest.Check(t, oracle.CheckResumes(path, commit+1))
				noLeaks()
			})
		}
	})
}

// withWorld runs fn on the world at path, and closes it again.
func withWorld(path string, fn func(*store.World) error) error {
	w, err := store.Open(path, nil)
	if err != nil {
		return err
	}
	return errors.Join(fn(w), w.Close())
}

func TestACopyOrRewriteThatRunsOutOfSpaceLeavesTheOriginalAndNothingElse(t *testing.T) {
	child.Isolate(t, func() {
		ctx, overwrite := t.Context(), &store.WriteOptions{Overwrite: true}
		made := storetest.ReadFile(t, makeWorld(t, 6))
		for name, write := range map[string]func(world, dest string) error{
			"backup": func(world, dest string) error {
				return withWorld(world, func(w *store.World) error {
					return storetest.Err(backup.WriteFile(ctx, w, dest, &backup.Options{Overwrite: true}))
				})
			},
			"CopyTo": func(world, dest string) error {
				return withWorld(world, func(w *store.World) error { return storetest.Err(w.CopyTo(ctx, dest, overwrite)) })
			},
			"restore": func(world, dest string) error {
				return storetest.Err(backup.Restore(ctx, backup.Files(world), dest, &backup.RestoreOptions{Overwrite: true}))
			},
			"compact": func(world, _ string) error { return storetest.Err(migrate.Compact(ctx, world, nil)) },
			"rewrite": func(world, _ string) error {
				return storetest.Err(migrate.Rewrite(ctx, world, nil, migrate.SetSurface("glass", true), migrate.DropRecords("batch")))
			},
			"creation": func(world, _ string) error {
				return withWorld(world+".new", func(*store.World) error { return nil })
			},
		} {
			t.Run(name, func(t *testing.T) {
				dir := workload.Dir(t)
				world, dest := filepath.Join(dir, "world.db"), filepath.Join(dir, "dest")
				storetest.Check(t, errors.Join(os.WriteFile(world, made, 0o600), os.WriteFile(dest, []byte("old"), 0o600)))
				noLeaks := watchLeaks(t, dir)
				for size := 0; ; size = 3*size + 3000 {
					lift := limitFiles(t, size)
					err := write(world, dest)
					lift()
					noLeaks()
					if err == nil && size > 0 {
						return
					}
					storetest.WantErr(t, err, unix.EFBIG)
					storetest.Equal(t, "files", fmt.Sprint(storetest.Beside(t, world)), "[dest world.db]")
					storetest.Equal(t, "the destination", string(storetest.ReadFile(t, dest)), "old")
					storetest.Equal(t, "the world is unchanged", string(storetest.ReadFile(t, world)) == string(made), true)
				}
			})
		}
	})
}
