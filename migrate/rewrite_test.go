package migrate_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/test/reliability/child"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/voxel"
)

var merge = migrate.MergeBlock("stone", "dirt")

func TestARewriteInPlaceIsLockedKeepsPermissionsAndKeepsTheOriginal(t *testing.T) {
	path := village(t)
	st.Check(t, os.Chmod(path, 0o640))
	before := st.ReadFile(t, path)
	result, err := migrate.Rewrite(t.Context(), path, &migrate.Options{Progress: func(_, _ int64) {
		st.WantErr(t, st.Err(store.Open(path, &store.Options{ReadOnly: true})), store.ErrLocked)
	}}, merge)
	st.Check(t, err)
	st.Equal(t, "the original is kept", string(st.ReadFile(t, result.Original)) == string(before), true)
	st.Check(t, st.Err(migrate.Rewrite(t.Context(), path, nil, migrate.DropRecords(""))))
	st.Check(t, st.Err(migrate.Compact(t.Context(), path, nil)))
	st.Equal(t, "files", fmt.Sprint(st.Beside(t, path)), "[world.db world.db.1.bak world.db.2.bak]")
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o640 && runtime.GOOS != "windows" {
		t.Errorf("mode is %v (%v)", info.Mode(), err)
	}
	st.Open(t, path, nil)
	st.WantErr(t, st.Err(migrate.Compact(t.Context(), path, nil)), store.ErrLocked)
}

func TestDryRunsAndOutputsLeaveTheWorldAlone(t *testing.T) {
	path, output := village(t), st.Path(t, "out.db")
	before := string(st.ReadFile(t, path))
	dry, err := migrate.Rewrite(t.Context(), path, &migrate.Options{DryRun: true}, merge)
	st.Check(t, errors.Join(err, st.Err(migrate.Compact(t.Context(), path, &migrate.Options{DryRun: true}))))
	done, err := migrate.Rewrite(t.Context(), path, &migrate.Options{Output: output}, merge)
	st.Check(t, err)
	st.Equal(t, "what the dry run foretold", dry.Content, done.Content)
	st.Read(t, output, func(tx *store.Tx) { wantColumn(t, tx, 2, 2, 3) })
	st.WantErr(t, st.Err(migrate.Compact(t.Context(), path, &migrate.Options{Output: output})), fs.ErrExist)
	st.WantErr(t, st.Err(migrate.Compact(t.Context(), path, &migrate.Options{Output: path, Overwrite: true})), fs.ErrExist)
	st.WantErr(t, st.Err(migrate.Compact(t.Context(), path+".missing", nil)), fs.ErrNotExist)
	st.Equal(t, "file is untouched", string(st.ReadFile(t, path)) == before, true)
	st.Equal(t, "files", len(st.Beside(t, path)), 1)
}

func TestABackupNameThatAKilledRunGaveTheWorldIsRemoved(t *testing.T) {
	path := village(t)
	st.Check(t, errors.Join(os.Link(path, path+".2.bak"), os.WriteFile(path+".1.bak", []byte("real"), 0o600)))
	st.Check(t, st.Err(migrate.Apply(t.Context(), path, nil)))
	st.Equal(t, "files", fmt.Sprint(st.Beside(t, path)), "[world.db world.db.1.bak]")
}

func TestCopiesAreAsPrivateAsTheirWorld(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no modes")
	}
	path, ctx := village(t), t.Context()
	st.Check(t, errors.Join(os.Chmod(path, 0o600), st.Err(migrate.Compact(ctx, path, &migrate.Options{Output: path + ".compact"}))))
	w := st.Open(t, path, nil)
	st.Check(t, errors.Join(st.Err(w.CopyTo(ctx, path+".copy", nil)), st.Err(backup.WriteFile(ctx, w, path+".backup", nil)),
		st.Err(backup.Restore(ctx, backup.Files(path+".backup"), path+".restored", nil))))
	for _, suffix := range []string{".compact", ".copy", ".backup", ".restored"} {
		info, err := os.Stat(path + suffix)
		st.Check(t, err)
		st.Equal(t, "mode of "+suffix, info.Mode().Perm(), 0o600)
	}
}

func TestCompactingKeepsContentAndReturnsSpace(t *testing.T) {
	w := st.Open(t, st.Make(t, nil, st.FillRough(st.Box(0, 0, 0, 10, 1, 10))), nil)
	st.Check(t, w.Update(func(tx *store.Tx) error { return tx.Fill(st.Box(0, 0, 0, 320, 32, 256), voxel.Block(1)) }))
	want := st.Digest(t, w)
	st.Check(t, w.Close())
	before := len(st.ReadFile(t, w.Path()))
	result, err := migrate.Compact(t.Context(), w.Path(), nil)
	st.Check(t, err)
	st.Equal(t, "bytes before", int(result.BytesBefore), before)
	st.Equal(t, "bytes after", int(result.BytesAfter), len(st.ReadFile(t, w.Path())))
	st.Equal(t, "digest", st.FileDigest(t, w.Path()), want)
	if result.BytesAfter > result.BytesBefore/2 {
		t.Errorf("%d bytes became %d", result.BytesBefore, result.BytesAfter)
	}
}

func TestAnIncrementalBackupAcrossARewriteIsRightOrRefused(t *testing.T) {
	compact := func(path string) error { return st.Err(migrate.Compact(t.Context(), path, nil)) }
	for _, c := range []struct {
		edit    func(*store.Tx) error
		rewrite func(string) error
		want    error
	}{
		{func(tx *store.Tx) error { return tx.SetRecord("new", 1) }, compact, nil},
		{func(tx *store.Tx) error { return tx.DeleteChunk(chunk.Pos{}) }, compact, store.ErrUnknownCursor},
		{func(*store.Tx) error { return nil }, func(path string) error { return st.Err(migrate.Rewrite(t.Context(), path, nil, merge)) }, backup.ErrOtherWorld},
	} {
		w, full, next, restored := st.Open(t, village(t), nil), st.Path(t, "full"), st.Path(t, "next"), st.Path(t, "restored.db")
		info, err := backup.WriteFile(t.Context(), w, full, nil)
		st.Check(t, errors.Join(err, w.Update(c.edit), w.Close(), c.rewrite(w.Path())))
		w = st.Open(t, w.Path(), nil)
		if st.WantErr(t, st.Err(backup.WriteFile(t.Context(), w, next, &backup.Options{Since: &info})), c.want); c.want == nil {
			st.Check(t, st.Err(backup.Restore(t.Context(), backup.Files(full, next), restored, nil)))
			st.Equal(t, "digest", st.FileDigest(t, restored), st.Digest(t, w))
		}
	}
}

func TestAWorldWithMoreThanFitsInOneBatchIsRewrittenWhole(t *testing.T) {
	path := st.Make(t, nil, func(tx *store.Tx) (err error) {
		for i := range 5 {
			err = errors.Join(err, tx.SetRecord(fmt.Sprint(i), make([]byte, 9<<20)))
		}
		return errors.Join(err, st.FillRough(st.Box(0, 0, 0, 20, 1, 15))(tx))
	})
	want := st.FileDigest(t, path)
	rewrite(t, path, migrate.RewriteRecords("", func(old store.Record) (any, error) { return old.Value, nil }))
	st.Equal(t, "digest", st.FileDigest(t, path), want)
}

func TestACancelledRewriteLeavesTheOriginal(t *testing.T) {
	path := village(t)
	before := string(st.ReadFile(t, path))
	for stop := 0; ; stop++ {
		ctx, cancel := context.WithCancel(t.Context())
		calls := 0
		_, err := migrate.Rewrite(ctx, path, &migrate.Options{Progress: func(_, _ int64) {
			if calls++; calls > stop {
				cancel()
			}
		}}, merge)
		if cancel(); calls <= stop {
			st.Check(t, err)
			return
		}
		st.WantErr(t, err, context.Canceled)
		st.Equal(t, "file is untouched", string(st.ReadFile(t, path)) == before, true)
		st.Equal(t, "files", len(st.Beside(t, path)), 1)
	}
}

// The test runs itself as a child, which stops at a given step until it is killed.
func TestAKilledRewriteLeavesOneWorldAndTheNextCleansUp(t *testing.T) {
	const pathVar, stepVar = "VOXELDB_TEST_REWRITE", "VOXELDB_TEST_STEP"
	if path := os.Getenv(pathVar); path != "" {
		left, _ := strconv.Atoi(os.Getenv(stepVar))
		st.Check(t, st.Err(migrate.Rewrite(t.Context(), path, &migrate.Options{Progress: func(done, total int64) {
			if left--; left == 0 || done == total {
				fmt.Println("now")
			}
			if left == 0 {
				_, _ = io.Copy(io.Discard, os.Stdin)
			}
		}}, merge)))
		return
	}
	merged := village(t)
	original := st.FileDigest(t, merged)
	rewrite(t, merged, merge)
	for _, step := range []int{1, 2, 4, 10, 1000} { // the last races with the swap
		path := village(t)
		cmd := child.Self(t, "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), pathVar+"="+path, fmt.Sprint(stepVar, "=", step))
		_, errIn := cmd.StdinPipe()
		out, errOut := cmd.StdoutPipe()
		st.Check(t, errors.Join(errIn, errOut, cmd.Start()))
		line, err := bufio.NewReader(out).ReadString('\n')
		_, _ = cmd.Process.Kill(), cmd.Wait()
		st.Check(t, err)
		st.Equal(t, "the child's word", line, "now\n")
		if got := st.FileDigest(t, path); got != original && (step < 1000 || got != st.FileDigest(t, merged)) {
			t.Fatalf("killed at step %d, the world is neither", step)
		}
		st.Check(t, st.Err(migrate.Compact(t.Context(), path, nil)))
		if files := st.Beside(t, path); files[0] != "world.db" {
			t.Errorf("killed at step %d, it left %v", step, files)
		}
	}
}
