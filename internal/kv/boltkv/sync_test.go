//go:build unix

package boltkv

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestTheDirectoryToSyncIsTheFilesOwnFromALinkedWorkingDirectory(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	own := filepath.Join(dir, "real")
	if err := errors.Join(err,
		os.MkdirAll(filepath.Join(own, "sub"), 0o777),
		os.Symlink("real/sub", filepath.Join(dir, "sub")),
		os.WriteFile(filepath.Join(own, "w.db"), nil, 0o666),
	); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(dir, "sub"))
	var i initialSync
	if i.require("../w.db"); i.dir != own {
		t.Errorf("it would sync %s, want %s", i.dir, own)
	}
}
