package admin_test

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/socket"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/voxel"
)

// rewriteRecords writes 3 MiB that do not compress, which no socket can buffer.
func rewriteRecords(tx *store.Tx) (err error) {
	random, value := rand.NewChaCha8([32]byte{byte(tx.Cursor().Commit)}), make([]byte, 128<<10)
	for i := range 24 {
		err = errors.Join(err, st.Err(random.Read(value)), tx.SetRecord(strconv.Itoa(i), value))
	}
	return err
}

func largeWorld(t *testing.T, opts *store.Options) *store.World {
	t.Helper()
	w := st.Open(t, st.Path(t, "world.db"), opts)
	st.Check(t, w.Update(rewriteRecords))
	return w
}

// stall starts a backup that stops reading after its first byte, until the
// function that it returns is called for the backup's error.
func stall(ctx context.Context, t *testing.T, w *store.World) (resume func() error) {
	t.Helper()
	c := connect(t, w.Path())
	r, pipe := io.Pipe()
	go func() { pipe.CloseWithError(st.Err(c.Backup(ctx, pipe, backup.Options{}))) }()
	st.Check(t, st.Err(r.Read(make([]byte, 1))))
	return func() error { return st.Err(io.Copy(io.Discard, r)) }
}

func TestStalledClientsBlockNothing(t *testing.T) {
	for _, closing := range []string{"server", "world"} {
		w := largeWorld(t, nil)
		s := serve(t, w)
		path, err := stage.RealPath(w.Path())
		st.Check(t, err)
		silent, err := socket.Dial(t.Context(), path)
		st.Check(t, err)
		resume := stall(t.Context(), t, w)
		st.Check(t, w.Update(rewriteRecords))
		wantServed(t, w.Path(), w)
		if closing == "world" {
			st.Check(t, w.Close())
		} else {
			st.Check(t, s.Close())
		}
		st.WantErr(t, resume(), store.ErrClosed)
		st.WantErr(t, st.Err(silent.Read(make([]byte, 1))), io.EOF)
		st.Check(t, silent.Close())
	}
}

func TestVanishedClientLetsGoOfItsView(t *testing.T) {
	w := largeWorld(t, nil)
	serve(t, w)
	ctx, vanish := context.WithCancel(t.Context())
	resume := stall(ctx, t, w)
	st.Check(t, w.Update(rewriteRecords))
	st.Equal(t, "old data is kept for the client", w.Stats().SnapshotBytes > 0, true)
	vanish()
	eventually(t, "the old data is dropped", func() bool {
		wantServed(t, w.Path(), w)
		return w.Stats().SnapshotBytes < 128<<10
	})
	st.WantErr(t, resume(), context.Canceled)
}

func TestErrorsReachTheClientAsThemselves(t *testing.T) {
	w := largeWorld(t, &store.Options{SnapshotBytes: 1})
	serve(t, w)
	c := connect(t, w.Path())
	st.WantErr(t, st.Err(c.Backup(t.Context(), io.Discard, backup.Options{Since: &backup.Info{World: "another"}})), backup.ErrOtherWorld)

	resume := stall(t.Context(), t, w)
	st.Check(t, errors.Join(w.Update(rewriteRecords), bridge.Checkpoint(t.Context(), w)))
	st.WantErr(t, resume(), store.ErrSnapshotTooOld)
}

func TestCopyThatIsCutShortLeavesNoFile(t *testing.T) {
	w := largeWorld(t, nil)
	s := serve(t, w)
	path := st.Path(t, "copy.db")
	_, err := access.Copy(t.Context(), connect(t, w.Path()), w.Path(), path, store.WriteOptions{Progress: func(int64, int64) { _ = s.Close() }})
	st.WantErr(t, err, store.ErrClosed)
	st.Equal(t, "files", len(st.Beside(t, path)), 0)
}

func TestConcurrentClientsEachSeeOneCommit(t *testing.T) {
	w := st.Open(t, st.Path(t, "world.db"), nil)
	row := st.Box(0, 0, 0, 300, 1, 1)
	next := func(tx *store.Tx) error { return tx.Fill(row, voxel.Block(voxel.BlockID(tx.Cursor().Commit+1))) }
	st.Check(t, w.Update(next))
	serve(t, w)
	var clients sync.WaitGroup
	defer clients.Wait()
	for range 4 {
		c := connect(t, w.Path())
		clients.Go(func() {
			for range 5 {
				var done, total int64
				census, err := c.Blocks(t.Context(), false, func(d, t int64) { done, total = d, t })
				if err != nil || len(census.Types) != 1 || census.Blocks != 300 || done != 10 || total != 10 {
					t.Errorf("got %+v and %v, after %d of %d", census, err, done, total)
				}
			}
		})
	}
	for range 30 {
		st.Check(t, w.Update(next))
	}
}
