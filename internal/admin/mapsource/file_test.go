package mapsource

import (
	"errors"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/files/flock"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/admin"
	"github.com/voxeldb/voxeldb/voxel"
)

func poke(tx *store.Tx) error { return tx.Poke(voxel.Pos{}, voxel.Block(1)) }

func isFree(path string) bool {
	f, err := flock.Open(path, os.O_RDWR, flock.Exclusive, 0)
	return err == nil && flock.Close(f) == nil
}

func TestACrashedFileIsReplayedOnceAndIsFreeBetweenQueries(t *testing.T) {
	for _, wal := range []bool{false, true} {
		path := st.Path(t, "world.db")
		f := New(path).(*file)
		var last *store.World
		for y := range 3 {
			w := st.Open(t, path, &store.Options{WAL: wal})
			st.Check(t, errors.Join(w.Poke(voxel.At(0, y, 0), voxel.Block(1)), bridge.Discard(w)))
			for i := range 2 {
				d, err := mapdata.Column.Ask(t.Context(), f, mapdata.ColumnRequest{})
				st.Check(t, err)
				st.Equal(t, "surface", d.Pos.Y, y)
				st.Equal(t, "replayed", f.world != last, i == 0)
				st.Equal(t, "free", isFree(path), true)
				last = f.world
			}
		}
		st.Check(t, f.Close())
	}
}

func TestEndlessReadingLeavesAPauseAfterEachPeriod(t *testing.T) {
	path := st.Make(t, nil, poke)
	synctest.Test(t, func(t *testing.T) {
		s := &briefStore{path: path, pacer: new(pacer)}
		for range 3 { // One query that never ends.
			st.Check(t, s.hold())
			st.Equal(t, "free", isFree(path), false)
			time.Sleep(period)
			synctest.Wait()
			st.Equal(t, "free", isFree(path), true)
		}
		start := time.Now()
		for range 30 { // Many queries, back to back.
			st.Check(t, s.hold())
			time.Sleep(period/10 + time.Microsecond)
			st.Check(t, s.release())
		}
		st.Equal(t, "pauses", (time.Since(start)-3*period).Round(pause)/pause, 3)
	})
}

func TestAReadThatWasPausedNeverGoesOnInAnotherVersion(t *testing.T) {
	path := st.Make(t, nil, poke)
	s := &briefStore{path: path, pacer: new(pacer)}
	st.Check(t, errors.Join(s.hold(), s.release()))
	w := st.Open(t, path, nil)
	st.Check(t, errors.Join(w.Poke(voxel.Pos{}, voxel.Block(2)), w.Close()))
	st.WantErr(t, s.hold(), errChanged)
	st.WantErr(t, s.release(), errChanged)
	st.Equal(t, "free", isFree(path), true)
}

func TestAQueryWaitsForTheSocketOfAGameThatIsStarting(t *testing.T) {
	path := st.Make(t, nil, poke)
	w := st.Open(t, path, nil)
	server, err := admin.Serve(w)
	st.CheckServing(t, err)
	st.Check(t, server.Close())

	// The server runs outside the bubble, whose clock would stop for a goroutine that listens.
	start, started := make(chan struct{}), make(chan error)
	go func() {
		<-start
		server, err = admin.Serve(w)
		started <- err
	}()
	synctest.Test(t, func(t *testing.T) {
		time.AfterFunc(socketGrace/2, func() {
			close(start)
			if err := <-started; err != nil {
				t.Error(err)
			}
		})
		d, err := mapdata.Column.Ask(t.Context(), New(path), mapdata.ColumnRequest{})
		st.Check(t, err)
		st.Equal(t, "block", d.Block.ID, 1)
	})
	st.Check(t, server.Close())
}

func TestAGameWithNoSocketDelaysOnlyTheFirstQuery(t *testing.T) {
	path := st.Make(t, nil, poke)
	synctest.Test(t, func(t *testing.T) {
		source := New(path)
		wantGone := func(after time.Duration) {
			t.Helper()
			start := time.Now()
			st.WantErr(t, st.Err(mapdata.Extent.Ask(t.Context(), source, "")), mapdata.ErrGone)
			st.Equal(t, "the wait", time.Since(start).Round(time.Second), after)
		}
		for range 2 {
			game, err := flock.Open(path, os.O_RDWR, flock.Exclusive, 0)
			st.Check(t, err)
			wantGone(socketGrace)
			time.Sleep(time.Second)
			wantGone(0)
			time.Sleep(time.Minute)
			wantGone(socketGrace)
			st.Check(t, flock.Close(game))
			st.Check(t, st.Err(mapdata.Extent.Ask(t.Context(), source, "")))
		}
		st.Check(t, source.Close())
	})
}

func TestAGameStartsUnderOverlappingQueries(t *testing.T) {
	path := st.Make(t, nil, poke)
	source, answered := New(path), make(chan struct{}, 1)
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for {
				if _, err := mapdata.Extent.Ask(t.Context(), source, ""); err != nil {
					if !errors.Is(err, mapdata.ErrGone) { // The game has no socket.
						t.Error(err)
					}
					return
				}
				select {
				case answered <- struct{}{}:
				default:
				}
			}
		})
	}
	<-answered
	st.Open(t, path, nil)
	readers.Wait()
	st.Check(t, source.Close())
}
