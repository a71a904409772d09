package postgres_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/test/pgtest"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/postgres"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestRoundTripsDoNotGrowWithTheWork(t *testing.T) {
	proxy := pgtest.NewProxy(t, pgtest.URL(t))
	c := &postgres.Cluster{Pool: pgtest.QuietPool(t, proxy.URL, 1), Lease: time.Hour}
	atMost := func(most int64, what string, fn func()) {
		t.Helper()
		proxy.RoundTrips.Store(0)
		fn()
		if n := proxy.RoundTrips.Load(); n > most {
			t.Errorf("%s took %d round trips, not %d or fewer", what, n, most)
		} else {
			t.Logf("%s took %d round trips", what, n)
		}
	}
	held := storetest.Box(0, 0, 0, 7*32, 7*32, 7*32)
	w := open(t, c, "w", nil)
	check(t, w.Update(func(tx *store.Tx) error {
		return errors.Join(tx.Fill(storetest.Box(-512, 0, -512, 512, 7*32, 512), stone), tx.SetComponent(voxel.Pos{}, "sign", "hello"))
	}))
	check(t, w.Close())

	scatter := func() {
		check(t, w.Update(func(tx *store.Tx) (err error) {
			for range 1000 {
				err = errors.Join(err, tx.Poke(voxel.At(rand.IntN(7*32), rand.IntN(7*32), rand.IntN(7*32)), dirt))
			}
			return err
		}))
	}
	hold := func() {
		token := w.NewToken("player")
		t.Cleanup(token.ReleaseAll)
		load, err := token.HoldBox(held)
		check(t, err)
		check(t, load.Wait(t.Context()))
	}
	atMost(8, "opening a closed world", func() { w = open(t, c, "w", nil) })
	atMost(12, "holding 343 cold chunks", hold)
	atMost(1, "a durable batch", scatter)
	atMost(0, "a cached peek", func() { check(t, storetest.Err(w.Peek(voxel.Pos{}))) })
	atMost(12, "a checkpoint of 343 chunks", func() { check(t, bridge.Checkpoint(t.Context(), w)) })
	for range 200 {
		scatter()
	}
	check(t, errors.Join(bridge.Discard(w), w.Close()))
	atMost(100, "opening with 200 commits to replay", func() { w = open(t, c, "w", &store.Options{ReadOnly: true}) })
	check(t, w.Close())
	w = open(t, c, "w", &store.Options{SyncInterval: time.Hour})
	check(t, bridge.Checkpoint(t.Context(), w))
	hold()
	atMost(0, "an Update with SyncInterval", scatter)
}

func TestCachedWorkDoesNotWaitForAWriteInProgress(t *testing.T) {
	c, url := newCluster(t)
	w := open(t, c, "w", nil)
	check(t, errors.Join(w.Update(storetest.KeepHistory), w.Poke(voxel.Pos{}, stone), w.Close()))
	w = open(t, c, "w", &store.Options{SyncInterval: time.Hour})
	work := func(cell voxel.Cell) {
		check(t, w.Update(func(tx *store.Tx) error {
			return errors.Join(tx.Poke(voxel.Pos{}, cell), tx.SetRecord("player", 1), storetest.Err(tx.Surface(0, 0)))
		}))
		wantCell(t, w, voxel.Pos{}, cell)
	}
	work(dirt)
	blocker, err := c.Pool.Begin(t.Context())
	check(t, err)
	check(t, storetest.Err(blocker.Exec(t.Context(), `SELECT FROM voxeldb_worlds FOR UPDATE`)))
	synced := make(chan error)
	go func() { synced <- w.Sync() }()
	awaitBlocked(t, url, blocker)
	work(stone)
	check(t, errors.Join(blocker.Rollback(t.Context()), <-synced)) // it would have failed, had the work waited for it
}

func TestFiveHundredWorldsShareTenConnections(t *testing.T) {
	c := &postgres.Cluster{Pool: pgtest.QuietPool(t, pgtest.URL(t), 10)}
	worlds := make([]*store.World, 500)
	each := func(fn func(i int) error) {
		var group errgroup.Group
		group.SetLimit(50)
		for i := range worlds {
			group.Go(func() error { return fn(i) })
		}
		check(t, group.Wait())
	}
	each(func(i int) (err error) {
		worlds[i], err = c.Open(t.Context(), fmt.Sprint("world ", i), nil)
		return err
	})
	each(func(i int) error { return worlds[i].Poke(voxel.At(i, 0, 0), stone) })
	each(func(i int) error { return worlds[i].Close() })
	wantCell(t, open(t, c, "world 499", nil), voxel.At(499, 0, 0), stone)
}
