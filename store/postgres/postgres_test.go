package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"go.uber.org/goleak"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/test/pgtest"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/admin"
	"github.com/voxeldb/voxeldb/store/postgres"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	stone, dirt    = voxel.Block(1), voxel.Block(2)
	check, wantErr = storetest.Check, storetest.WantErr
)

func newCluster(t *testing.T) (*postgres.Cluster, string) {
	url := pgtest.URL(t)
	return &postgres.Cluster{Pool: pgtest.Pool(t, url), Holder: "first", Lease: time.Minute}, url
}

func open(t *testing.T, c *postgres.Cluster, name string, o *store.Options) *store.World {
	t.Helper()
	w, err := c.Open(t.Context(), name, o)
	check(t, err)
	t.Cleanup(func() { _ = w.Close() })
	return w
}

func wantCell(t *testing.T, w *store.World, p voxel.Pos, want voxel.Cell) {
	t.Helper()
	check(t, w.View(func(tx *store.Tx) error { storetest.WantCell(t, tx, p, want); return nil }))
}

// awaitBlocked returns once a statement waits for a lock of tx.
func awaitBlocked(t *testing.T, url string, tx pgx.Tx) {
	pgtest.Await(t, url, fmt.Sprintf(`SELECT FROM pg_locks WHERE NOT granted AND %d = ANY (pg_blocking_pids(pid))`, tx.Conn().PgConn().PID()))
}

const lapse = `UPDATE voxeldb_worlds SET lease_until = now()`

func TestAWorldHasOneWriterAndAnyNumberOfReaders(t *testing.T) {
	c, url := newCluster(t)
	const name = `it's "my"; world`
	for _, o := range []*store.Options{{ReadOnly: true}, {MustExist: true}} {
		wantErr(t, storetest.Err(c.Open(t.Context(), name, o)), fs.ErrNotExist)
	}
	w := open(t, c, name, nil)
	check(t, w.Poke(voxel.Pos{}, stone))
	_, err := postgres.Open(t.Context(), url, name, nil)
	if wantErr(t, err, store.ErrLocked); !strings.Contains(err.Error(), `"first"`) {
		t.Errorf("the error does not name the holder: %v", err)
	}

	wantErr(t, storetest.Err(admin.Serve(w)), errors.ErrUnsupported)

	reader := open(t, c, name, &store.Options{ReadOnly: true})
	check(t, errors.Join(w.Poke(voxel.Pos{}, dirt), bridge.Checkpoint(t.Context(), w)))
	wantCell(t, reader, voxel.Pos{}, stone)

	closed := make(chan error)
	go func() { closed <- w.Close() }()
	next, err := postgres.Open(t.Context(), url, name, &store.Options{LockTimeout: time.Minute})
	check(t, errors.Join(err, <-closed))
	wantCell(t, next, voxel.Pos{}, dirt)
	check(t, next.Close())
}

var far = voxel.At(5000, 0, 0)

// withFarStone returns the writer of world "w", whose only block it has not yet read.
func withFarStone(t *testing.T, c *postgres.Cluster) *store.World {
	w := open(t, c, "w", nil)
	check(t, errors.Join(w.Poke(far, stone), w.Close()))
	return open(t, c, "w", nil)
}

func TestADeposedWriterCommitsAndReadsNothing(t *testing.T) {
	c, url := newCluster(t)
	old := withFarStone(t, c)
	check(t, old.Poke(voxel.Pos{}, stone))

	pgtest.Exec(t, url, lapse)
	successor := open(t, c, "w", nil)
	wantErr(t, old.Poke(voxel.Pos{}, dirt), postgres.ErrDeposed)
	check(t, errors.Join(successor.Poke(far, dirt), bridge.Checkpoint(t.Context(), successor)))
	wantErr(t, storetest.Err(old.Peek(far)), postgres.ErrDeposed)
	wantErr(t, old.View(func(tx *store.Tx) error { return storetest.Err(tx.Surface(far.X, far.Z)) }), postgres.ErrDeposed)
	wantErr(t, old.Close(), postgres.ErrDeposed)
	wantErr(t, storetest.Err(c.Open(t.Context(), "w", nil)), store.ErrLocked)
	check(t, successor.Close())
	wantCell(t, open(t, c, "w", nil), voxel.Pos{}, stone)
}

func TestAWriterIsDeposedIfItsWorldIsDroppedAndCreatedAgain(t *testing.T) {
	c, url := newCluster(t)
	old := withFarStone(t, c)
	pgtest.Exec(t, url, lapse)
	check(t, c.Drop(t.Context(), "w"))
	fresh := open(t, c, "w", nil)
	wantErr(t, storetest.Err(old.Peek(far)), postgres.ErrDeposed)
	wantErr(t, old.Poke(voxel.Pos{}, dirt), postgres.ErrDeposed)
	wantCell(t, fresh, voxel.Pos{}, voxel.Empty)
}

func TestAWorldThatIsDroppedAsItIsOpenedIsCreated(t *testing.T) {
	c, url := newCluster(t)
	check(t, open(t, c, "w", nil).Close())
	drop, err := c.Pool.Begin(t.Context())
	check(t, err)
	check(t, storetest.Err(drop.Exec(t.Context(), `DELETE FROM voxeldb_worlds`)))
	opened := make(chan error)
	go func() {
		w, err := c.Open(t.Context(), "w", nil)
		if err == nil {
			err = w.Close()
		}
		opened <- err
	}()
	awaitBlocked(t, url, drop)
	check(t, errors.Join(drop.Commit(t.Context()), <-opened))
}

func TestReadersLeaveThePoolToWriters(t *testing.T) {
	c := &postgres.Cluster{Pool: pgtest.QuietPool(t, pgtest.URL(t), 1), RetryTimeout: 5 * time.Second}
	w := open(t, c, "w", nil)
	reader := open(t, c, "w", &store.Options{ReadOnly: true})
	check(t, w.Poke(voxel.Pos{}, stone))
	wantCell(t, reader, voxel.Pos{}, voxel.Empty)
}

func TestOddNamesWorkOrAreRefused(t *testing.T) {
	c, _ := newCluster(t)
	c.Holder = "a\x00b\xff"
	open(t, c, strings.Repeat("é", 512), nil)
	for _, name := range []string{"", "a\x00b", "\xff", strings.Repeat("a", 1025)} {
		for _, err := range []error{storetest.Err(c.Open(t.Context(), name, nil)), c.Clone(t.Context(), "w", name), c.Drop(t.Context(), name)} {
			if err == nil || !strings.Contains(err.Error(), "the world's") {
				t.Errorf("the name %.10q gave %v", name, err)
			}
		}
	}
}

func TestAWriterStopsIfTheServerHasLostItsCommits(t *testing.T) {
	c, url := newCluster(t)
	w := open(t, c, "w", nil)
	check(t, w.Poke(voxel.Pos{}, stone))
	pgtest.Exec(t, url, `UPDATE voxeldb_worlds SET batches = batches - 1`)
	wantErr(t, w.Poke(voxel.Pos{}, dirt), postgres.ErrDeposed)
}

func TestWorldsAreListedClonedAndDropped(t *testing.T) {
	c, url := newCluster(t)
	list := func() (names string) {
		worlds, err := c.List(t.Context())
		check(t, err)
		for _, w := range worlds {
			names += fmt.Sprintf("%s:%s:%v ", w.Name, w.Holder, w.Bytes > 0)
		}
		return names
	}
	storetest.Equal(t, "worlds", list(), "")
	w := open(t, c, "b", nil)
	check(t, errors.Join(w.Update(storetest.FillRough(storetest.Box(0, 0, 0, 2, 2, 2))), c.Clone(t.Context(), "b", "a")))
	storetest.Equal(t, "worlds", list(), "a::true b:first:true ")
	wantErr(t, c.Clone(t.Context(), "b", "a"), fs.ErrExist)
	wantErr(t, c.Clone(t.Context(), "c", "d"), fs.ErrNotExist)
	wantErr(t, c.Drop(t.Context(), "b"), store.ErrLocked)
	wantErr(t, c.Drop(t.Context(), "c"), fs.ErrNotExist)

	digest := storetest.Digest(t, w)
	check(t, errors.Join(w.Close(), c.Drop(t.Context(), "b")))
	storetest.Equal(t, "worlds", list(), "a::true ")
	storetest.Equal(t, "digest of the clone", storetest.Digest(t, open(t, c, "a", nil)), digest)

	pgtest.Exec(t, url, `UPDATE voxeldb_version SET version = 2`)
	wantErr(t, storetest.Err(c.List(t.Context())), store.ErrNewerFormat)
	wantErr(t, storetest.Err(c.Open(t.Context(), "a", nil)), store.ErrNewerFormat)
	wantErr(t, storetest.Err(c.Open(t.Context(), "a", &store.Options{ReadOnly: true})), store.ErrNewerFormat)
}

func TestNoErrorOrPathShowsAPassword(t *testing.T) {
	const password = "open-sesame"
	texts := []string{}
	for _, url := range []string{
		"postgres://me:" + password + "%zz@/db",
		"postgres://me@/db?password=" + password + "&sslmode=perhaps",
		"postgres://me:" + password + "@/db?host=" + t.TempDir(),
		"user=me password='" + password,
	} {
		_, err := postgres.Open(t.Context(), url, "w", nil)
		texts = append(texts, err.Error())
	}
	// These parse, with the password in the wrong part. They must not be connected to.
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, url := range []string{
		"postgres://me:a@" + password + "@localhost/db",
		"postgres://localhost:1/" + password + "@localhost/db",
		"postgres://localhost?password=" + password + "@localhost",
		"user= password=" + password,
	} {
		texts = append(texts, storetest.Err(postgres.Open(cancelled, url, "w", nil)).Error())
	}
	w, err := postgres.Open(t.Context(), pgtest.URL(t)+"&password="+password, "w", nil)
	check(t, err)
	for _, text := range append(texts, w.Path(), w.DropDimension("none").Error()) {
		if strings.Contains(text, password) {
			t.Errorf("%q shows the password", text)
		}
	}
	check(t, w.Close())
}

func TestTheURLOfAWorldIsRefusedInPlaceOfADatabase(t *testing.T) {
	_, err := postgres.Open(t.Context(), "postgres://me@/db?world=lobby&host="+t.TempDir(), "lobby", nil)
	if err == nil || !strings.Contains(err.Error(), "store.Open") {
		t.Errorf("got %v", err)
	}
}

func TestAServerThatIsDownIsNotAMissingWorld(t *testing.T) {
	url := "postgres://me@/db?host=" + t.TempDir()
	c := &postgres.Cluster{Pool: pgtest.Pool(t, url)}
	for _, err := range []error{
		storetest.Err(postgres.Open(t.Context(), url, "w", &store.Options{MustExist: true})),
		storetest.Err(store.Open(url+"&world=w", &store.Options{ReadOnly: true})),
		storetest.Err(c.List(t.Context())), c.Clone(t.Context(), "w", "clone"), c.Drop(t.Context(), "w"),
	} {
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a missing socket gave %v", err)
		}
	}
}
