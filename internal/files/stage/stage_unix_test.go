//go:build unix

package stage

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestReplacementKeepsPermissionsAndOwner(t *testing.T) {
	for _, mode := range []fs.FileMode{0o600, 0o444, 0o775} {
		dest := filepath.Join(t.TempDir(), "w.db")
		write(t, dest, "old")
		must(t, os.Chmod(dest, mode))
		owner := os.Geteuid()
		if os.Chown(dest, 1234, 1234) == nil {
			owner = 1234
		}
		must(t, staged(t, dest, true).Publish("f"))
		info, err := os.Stat(dest)
		must(t, err)
		if uid := int(info.Sys().(*syscall.Stat_t).Uid); info.Mode() != mode || uid != owner {
			t.Errorf("mode %v and owner %d, want %v and %d", info.Mode(), uid, mode, owner)
		}
		wantContent(t, dest, "new")
	}
}

func TestOverwritingALinkWritesItsTarget(t *testing.T) {
	for _, targetExists := range []bool{false, true} {
		dir := t.TempDir()
		t.Chdir(dir)
		must(t, os.MkdirAll("real/sub", 0o777))
		must(t, os.Symlink("real/sub", "sub"))
		must(t, os.Symlink("sub/../w.db", "second"))
		must(t, os.Symlink(filepath.Join(dir, "second"), "first"))
		if targetExists {
			write(t, "real/w.db", "old")
		}
		_, err := Begin("first", false)
		wantError(t, err, fs.ErrExist)

		s := staged(t, "first", true)
		must(t, s.Publish("f"))
		must(t, s.Close())
		wantContent(t, "real/w.db", "new")
		wantContent(t, "first", "new")
		wantEntries(t, dir, "first", "real", "second", "sub")
	}
}

func TestParentOfALinkedWorkingDirectoryIsItsRealOne(t *testing.T) {
	dir := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(dir, "real/sub"), 0o777))
	must(t, os.Symlink("real/sub", filepath.Join(dir, "sub")))
	t.Chdir(filepath.Join(dir, "sub"))
	must(t, staged(t, "../w.db", false).Publish("f"))
	wantContent(t, filepath.Join(dir, "real/w.db"), "new")
}

func TestANewFolderGoesWhereTheSystemResolvesItsPath(t *testing.T) {
	for _, c := range []struct{ workingDir, dest string }{{"sub", "../out"}, {".", "sub/../out"}, {"sub", "../out/"}} {
		dir := t.TempDir()
		must(t, os.MkdirAll(filepath.Join(dir, "real/sub"), 0o777))
		must(t, os.Symlink("real/sub", filepath.Join(dir, "sub")))
		must(t, os.Mkdir(filepath.Join(dir, "out"), 0o777))
		write(t, filepath.Join(dir, "out/f"), "another folder's")
		t.Chdir(filepath.Join(dir, c.workingDir))
		f, err := BeginFolder(c.dest, true, func(string) error { return nil })
		must(t, err)
		must(t, f.WriteFile("f", []byte("new")))
		_, err = f.Publish()
		must(t, err)
		f.Discard()
		wantContent(t, filepath.Join(dir, "out/f"), "another folder's")
		wantContent(t, filepath.Join(dir, "real/out/f"), "new")
	}
}

func TestAPathThroughAMissingFolderLeadsNowhere(t *testing.T) {
	_, err := BeginFolder(t.TempDir()+"/missing/..", true, func(string) error { return nil })
	wantError(t, err, fs.ErrNotExist)
}

func TestSpecialFilesAreNotReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("pipe", 0o666))
	_, err := Begin("pipe", true)
	wantError(t, err, errNotRegular)
	must(t, os.Symlink("loop", "loop"))
	_, err = Begin("loop", true)
	wantError(t, err, syscall.ELOOP)
}
