//go:build unix

package takeover_test

import (
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/test/pgtest"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/postgres"
)

func open(t *testing.T, url string, c postgres.Cluster, o *store.Options) *store.World {
	t.Helper()
	c.Pool = pgtest.Pool(t, url)
	w, err := c.Open(t.Context(), "w", o)
	check(t, err)
	t.Cleanup(func() { _ = w.Close() })
	return w
}

func reader(t *testing.T, url string) *store.World {
	t.Helper()
	return open(t, url, postgres.Cluster{}, &store.Options{ReadOnly: true})
}

func TestACutConnectionCostsNoCommitAndRepeatsNone(t *testing.T) {
	url, l := pgtest.URL(t), ledger{}
	proxy := pgtest.NewProxy(t, url)
	w := open(t, proxy.URL, postgres.Cluster{}, &store.Options{CacheBytes: 1})
	for _, fault := range []pgtest.Fault{pgtest.CutBefore, pgtest.CutDuring, pgtest.CutAfter, pgtest.PanicAfter, pgtest.FatalAfter} {
		proxy.Inject(fault)
		l.sign(t, w, 1, 3)
		storetest.Equal(t, "a commit was cut", proxy.Injected(), true)
		proxy.Inject(fault)
		check(t, bridge.Checkpoint(t.Context(), w))
		storetest.Equal(t, "a checkpoint was cut", proxy.Injected(), true)
	}
	storetest.Equal(t, "commits", l.verify(t, reader(t, url)), len(l))
}

func TestAWriterThatStallsWithTheLockIsTakenOver(t *testing.T) {
	t.Parallel()
	url, l := pgtest.URL(t), ledger{}
	proxy := pgtest.NewProxy(t, url)
	old := open(t, proxy.URL, postgres.Cluster{Lease: time.Second, RetryTimeout: 10 * time.Minute}, nil)
	l.sign(t, old, 1, 2)
	proxy.Inject(pgtest.Stall)
	stalled := make(chan error, 1)
	go func() { stalled <- storetest.Err(sign(old, 1)) }()
	for !proxy.Injected() {
		time.Sleep(time.Millisecond)
	}
	proxy.Down.Store(true)
	l.sign(t, open(t, url, postgres.Cluster{}, &store.Options{LockTimeout: time.Minute}), 2, 2)
	proxy.Down.Store(false)
	wantErr(t, <-stalled, postgres.ErrDeposed)
	storetest.Equal(t, "commits", l.verify(t, reader(t, url)), len(l))
}

func TestALostAnswerDoesNotKeepAWorldLocked(t *testing.T) {
	url := pgtest.URL(t)
	check(t, open(t, url, postgres.Cluster{}, nil).Close())
	proxy := pgtest.NewProxy(t, url)
	proxy.InjectAt("FROM voxeldb_acquire", pgtest.CutAfter)
	w := open(t, proxy.URL, postgres.Cluster{Lease: time.Hour}, nil)
	storetest.Equal(t, "opening was cut", proxy.Injected(), true)
	proxy.InjectAt("SET token = 0", pgtest.CutBefore)
	check(t, w.Close())
	storetest.Equal(t, "closing was cut", proxy.Injected(), true)
	open(t, url, postgres.Cluster{}, nil)
}

func TestAWriterGoesOnPastItsOwnStalledBatch(t *testing.T) {
	t.Parallel()
	url, l := pgtest.URL(t), ledger{}
	proxy := pgtest.NewProxy(t, url)
	w := open(t, proxy.URL, postgres.Cluster{Lease: time.Hour, RetryTimeout: 6 * time.Second}, nil)
	proxy.Inject(pgtest.Stall)
	l.sign(t, w, 1, 2)
	storetest.Equal(t, "commits", l.verify(t, reader(t, url)), len(l))
}

func TestAClientThatStallsInCreatingAWorldIsTakenOver(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	proxy := pgtest.NewProxy(t, url)
	stalling := &postgres.Cluster{Pool: pgtest.Pool(t, proxy.URL), RetryTimeout: time.Hour}
	other, err := stalling.Open(t.Context(), "other", nil)
	check(t, err)
	check(t, other.Close())
	proxy.InjectAt("FROM voxeldb_acquire", pgtest.Stall)
	stalled := make(chan error, 1)
	go func() { stalled <- storetest.Err(stalling.Open(t.Context(), "w", nil)) }()
	pgtest.Await(t, url, `SELECT FROM pg_locks WHERE relation = 'voxeldb_worlds'::regclass AND mode = 'RowExclusiveLock'`)
	proxy.Down.Store(true)
	open(t, url, postgres.Cluster{Lease: time.Hour}, &store.Options{LockTimeout: 5 * time.Second})
	proxy.Down.Store(false)
	wantErr(t, <-stalled, store.ErrLocked)
}

func TestAWriterGoesOnWhenItsIdleConnectionsFallSilent(t *testing.T) {
	t.Parallel()
	url, l := pgtest.URL(t), ledger{}
	proxy := pgtest.NewProxy(t, url)
	c := &postgres.Cluster{Pool: pgtest.QuietPool(t, proxy.URL, 4), RetryTimeout: 6 * time.Second}
	w, err := c.Open(t.Context(), "w", nil)
	check(t, err)
	defer func() { _ = w.Close() }()
	var conns []*pgxpool.Conn
	for range 4 {
		conn, err := c.Pool.Acquire(t.Context())
		check(t, err)
		conns = append(conns, conn)
	}
	for _, conn := range conns {
		conn.Release()
	}
	proxy.Silence()
	l.sign(t, w, 1, 2)
	storetest.Equal(t, "commits", l.verify(t, reader(t, url)), len(l))
}

func TestAWriterThatCannotFindOutSaysSo(t *testing.T) {
	t.Parallel()
	url, l := pgtest.URL(t), ledger{}
	proxy := pgtest.NewProxy(t, url)
	w := open(t, proxy.URL, postgres.Cluster{RetryTimeout: 3 * time.Second}, nil)
	l.sign(t, w, 1, 1)
	proxy.Down.Store(true)
	wantErr(t, w.Update(func(tx *store.Tx) error { return tx.SetRecord("next", 99) }), store.ErrOutcomeUnknown)
	proxy.Down.Store(false)
	wantErr(t, storetest.Err(sign(w, 1)), store.ErrOutcomeUnknown)
	l.verify(t, reader(t, url))
}

func TestUnsyncedUpdatesAreRefusedWhileTheLeaseHasLapsed(t *testing.T) {
	t.Parallel()
	proxy := pgtest.NewProxy(t, pgtest.URL(t))
	w := open(t, proxy.URL, postgres.Cluster{Lease: time.Second}, &store.Options{SyncInterval: time.Hour})
	update := func() error { return w.Update(func(*store.Tx) error { return nil }) }
	proxy.Down.Store(true)
	time.Sleep(time.Second)
	wantErr(t, update(), postgres.ErrLeaseLapsed)
	proxy.Down.Store(false)
	for errors.Is(update(), postgres.ErrLeaseLapsed) {
		time.Sleep(time.Millisecond)
	}
	check(t, w.Close())
}

func TestAReaderThatLosesItsConnectionSaysSo(t *testing.T) {
	url := pgtest.URL(t)
	w, proxy := open(t, url, postgres.Cluster{}, nil), pgtest.NewProxy(t, url)
	ledger{}.sign(t, w, 1, 1)
	check(t, w.Close())
	r := reader(t, proxy.URL)
	proxy.Down.Store(true)
	wantErr(t, storetest.Err(r.Peek(cellOf(0))), store.ErrSnapshotTooOld)
}
