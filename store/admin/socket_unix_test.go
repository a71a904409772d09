//go:build unix

package admin_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	st "github.com/voxeldb/voxeldb/internal/test/storetest"
)

func TestSocketIsPrivateWhateverTheUmask(t *testing.T) {
	w := st.Open(t, st.Path(t, "world.db"), nil)
	defer syscall.Umask(syscall.Umask(0))
	serve(t, w)
	info, err := os.Lstat(w.Path() + ".sock")
	st.Check(t, err)
	st.Equal(t, "mode", info.Mode(), fs.ModeSocket|0o600)
}

func TestEveryPathToAWorldFindsItsServer(t *testing.T) {
	root := t.TempDir()
	t.Chdir(root)
	st.Check(t, errors.Join(os.MkdirAll("data/deep", 0o777), os.Symlink("data/deep", "down"), os.Symlink("data/world.db", "current.db")))
	st.Check(t, st.Open(t, "data/world.db", nil).Close())
	w := st.Open(t, "current.db", nil)
	serve(t, w)
	wantServed(t, "down/../world.db", w)
	t.Chdir(filepath.Join(root, "down"))
	for _, path := range []string{"../world.db", "../../current.db", root + "/data/world.db"} {
		wantServed(t, path, w)
	}
}

func TestServerDoesNotAnswerForAFileThatTookItsWorldsPlace(t *testing.T) {
	path := st.Path(t, "world.db")
	serve(t, st.Open(t, path, nil))
	st.Check(t, os.Rename(path, path+".old"))
	st.Open(t, path, nil)
	if _, err := connect(t, path).Digest(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "moved or replaced") {
		t.Errorf("got error %v", err)
	}
}
