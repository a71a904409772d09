//go:build unix

package takeover_test

import (
	"errors"
	"testing"
	"time"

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
	for _, fault := range []pgtest.Fault{pgtest.CutBefore, pgtest.CutDuring, pgtest.CutAfter} {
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

func TestAWriterThatCannotFindOutSaysSo(t *testing.T) {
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
