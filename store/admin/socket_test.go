package admin_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/remote"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/admin"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func serve(t *testing.T, w *store.World) *admin.Server {
	t.Helper()
	s, err := admin.Serve(w)
	st.CheckServing(t, err)
	t.Cleanup(func() { st.Check(t, s.Close()) })
	return s
}

func connect(t *testing.T, path string) access.World {
	t.Helper()
	c, err := remote.Open(t.Context(), path)
	st.Check(t, err)
	return c
}

// wantServed checks that a client that asks for path gets the answers of w.
func wantServed(t *testing.T, path string, w *store.World) {
	t.Helper()
	st.Check(t, w.Poke(voxel.Pos{}, voxel.Block(voxel.BlockID(w.Stats().LastCommit+1))))
	info, err := connect(t, path).Info(t.Context())
	st.Check(t, err)
	st.Equal(t, "commit", info.Commit, w.Stats().LastCommit)
	st.Equal(t, "path", info.Path, path)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}

func TestSocketGoesWithClose(t *testing.T) {
	w := st.Open(t, st.Path(t, "world.db"), nil)
	s := serve(t, w)
	st.Equal(t, "files", strings.Join(st.Beside(t, w.Path()), " "), "world.db world.db.sock")

	st.Check(t, s.Close())
	st.Equal(t, "files", strings.Join(st.Beside(t, w.Path()), " "), "world.db")
	st.WantErr(t, st.Err(remote.Open(t.Context(), w.Path())), store.ErrLocked)
	serve(t, w)
	st.Check(t, s.Close())
	wantServed(t, w.Path(), w)
}

func TestClosingTheWorldStopsItsServer(t *testing.T) {
	path := st.Path(t, "world.db")
	for range 10 {
		w := st.Open(t, path, nil)
		serve(t, w)
		wantServed(t, path, w)
		st.Check(t, w.Close())
		st.WantErr(t, st.Err(admin.Serve(w)), store.ErrClosed)
	}
	eventually(t, "the socket is gone", func() bool { return len(st.Beside(t, path)) == 1 })
}

func TestOnlyOneOfSeveralServersStarts(t *testing.T) {
	w := st.Open(t, st.Path(t, "world.db"), nil)
	failures := make([]error, 4)
	var starting sync.WaitGroup
	for i := range failures {
		starting.Go(func() { _, failures[i] = admin.Serve(w) })
	}
	starting.Wait()
	failures = slices.DeleteFunc(failures, func(err error) bool { return errors.Is(err, fs.ErrExist) })
	st.CheckServing(t, errors.Join(failures...))
	st.Equal(t, "calls that were not refused", len(failures), 1)
	wantServed(t, w.Path(), w)
}

func TestStaleSocketIsReplaced(t *testing.T) {
	w := st.Open(t, st.Path(t, "world.db"), nil)
	socket := w.Path() + ".sock"
	s := serve(t, w)
	st.Check(t, errors.Join(os.Rename(socket, socket+"~"), s.Close(), os.Rename(socket+"~", socket)))
	st.WantErr(t, st.Err(remote.Open(t.Context(), w.Path())), remote.ErrUnreachable)
	serve(t, w)
	wantServed(t, w.Path(), w)
}

func TestWhatIsInTheSocketsPlaceIsLeftAlone(t *testing.T) {
	other := st.Open(t, st.Path(t, "other.db"), nil)
	serve(t, other)
	w := st.Open(t, st.Path(t, "world.db"), nil)
	socket := w.Path() + ".sock"
	for _, put := range []func() error{
		func() error { return os.WriteFile(socket, []byte("precious"), 0o666) },
		func() error { return os.Mkdir(socket, 0o777) },
		func() error { return os.Symlink("nowhere", socket) },
		func() error { return os.Symlink(other.Path()+".sock", socket) },
	} {
		err := put()
		if _, isLink := errors.AsType[*os.LinkError](err); isLink && runtime.GOOS == "windows" {
			continue // A symbolic link needs a privilege there.
		}
		st.Check(t, err)
		st.WantErr(t, st.Err(admin.Serve(w)), fs.ErrExist)
		st.WantErr(t, st.Err(remote.Open(t.Context(), w.Path())), remote.ErrUnreachable)
		st.Check(t, os.Remove(socket))
	}
	s := serve(t, w)
	st.Check(t, errors.Join(os.Remove(socket), os.WriteFile(socket, []byte("precious"), 0o666), s.Close()))
	st.Equal(t, "content", string(st.ReadFile(t, socket)), "precious")
}

func TestLongPathsAreServed(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("d", 200), strings.Repeat("e", 200))
	st.Check(t, os.MkdirAll(dir, 0o777))
	w := st.Open(t, filepath.Join(dir, strings.Repeat("w", 252)+".db"), nil)
	s := serve(t, w)
	wantServed(t, w.Path(), w)
	st.WantErr(t, st.Err(admin.Serve(w)), fs.ErrExist)
	st.Check(t, s.Close())
	st.Equal(t, "files", len(st.Beside(t, w.Path())), 1)
}
