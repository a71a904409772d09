package stage_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
)

func TestOpenWorldIsNotReplaced(t *testing.T) {
	dir := t.TempDir()
	dest, alias := filepath.Join(dir, "w.db"), filepath.Join(dir, "alias.db")
	world, err := boltkv.Create(dest, boltkv.Options{})
	st.Check(t, err)
	st.Check(t, world.Close())
	st.Check(t, os.Link(dest, alias))
	s, err := stage.Begin(dest, true)
	st.Check(t, err)
	defer s.Discard()
	st.Check(t, os.WriteFile(s.Path("f"), []byte("new"), 0o666))
	for _, readOnly := range []bool{false, true} {
		world, err := boltkv.Open(dest, boltkv.Options{ReadOnly: readOnly})
		st.Check(t, err)
		synctest.Test(t, func(t *testing.T) {
			for _, path := range []string{dest, alias} {
				_, err = stage.Begin(path, true)
				st.WantErr(t, err, errs.ErrLocked)
			}
			st.WantErr(t, s.Publish("f"), errs.ErrLocked)
		})
		st.Check(t, world.Close())
	}
	synctest.Test(t, func(t *testing.T) { // a reader that leaves soon is waited for
		reader, err := boltkv.Open(dest, boltkv.Options{ReadOnly: true})
		st.Check(t, err)
		time.AfterFunc(time.Second, func() { _ = reader.Close() })
		st.Check(t, s.Publish("f"))
	})
	content, err := os.ReadFile(dest)
	st.Check(t, err)
	st.Equal(t, "content", string(content), "new")
}

func TestAWorldThatChangesOnceItIsUnlockedIsNotReplaced(t *testing.T) {
	for want, changes := range map[string]bool{"old, and a commit": true, "new": false} {
		dest := filepath.Join(t.TempDir(), "w.db")
		st.Check(t, os.WriteFile(dest, []byte("old"), 0o666))
		s, err := stage.BeginReplace(dest)
		st.Check(t, err)
		st.Check(t, os.WriteFile(s.Path("f"), []byte("new"), 0o666))
		st.Check(t, s.Unlocked())
		st.Check(t, st.Err(s.KeepOriginal()))
		if changes {
			st.Check(t, os.WriteFile(dest, []byte(want), 0o666))
			st.WantErr(t, s.Publish("f"), errs.ErrLocked)
		} else {
			st.Check(t, s.Publish("f"))
		}
		st.Equal(t, "content", string(st.ReadFile(t, dest)), want)
		st.Check(t, s.Close())
	}
}
