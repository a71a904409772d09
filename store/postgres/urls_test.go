package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"testing"

	"github.com/voxeldb/voxeldb/internal/test/pgtest"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/store/postgres"
	"github.com/voxeldb/voxeldb/store/repair"
)

// copyIn copies a file's world to a new database, and returns their URLs and its digest.
func copyIn(t *testing.T) (database, world, digest string) {
	t.Helper()
	database = pgtest.URL(t)
	world = database + "&world=lobby"
	file := st.Open(t, st.Make(t, nil, st.FillRough(st.Box(0, 0, 0, 3, 1, 3))), nil)
	st.Check(t, st.Err(file.CopyTo(t.Context(), world, nil)))
	st.WantErr(t, st.Err(file.CopyTo(t.Context(), world, nil)), fs.ErrExist)
	return database, world, st.Digest(t, file)
}

func TestAProgramMigratesVerifiesAndCopiesAWorldByItsURL(t *testing.T) {
	_, world, digest := copyIn(t)
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	w, err := migrate.Open(t.Context(), world, nil, migrate.Migration{Name: "first"})
	st.Check(t, err)
	defer func() { _ = w.Close() }()
	applied, err := migrate.Applied(w)
	st.Check(t, err)
	st.Equal(t, "migrations", len(applied), 1)
	left, _ := os.ReadDir(temporary)
	st.Equal(t, "temporary files", len(left), 0)

	found, err := repair.Verify(t.Context(), world, nil)
	st.Check(t, err)
	st.Equal(t, "chunks and damage", [2]int64{found.Chunks, found.DamageTotal}, [2]int64{9, 0})
	path := st.Path(t, "out.db")
	st.Check(t, st.Err(w.CopyTo(t.Context(), path, nil)))
	st.Equal(t, "digest", st.FileDigest(t, path), digest)
}

func TestAReaderFetchesManySmallValuesInFewRoundTrips(t *testing.T) {
	const records = 2000
	proxy := pgtest.NewProxy(t, pgtest.URL(t))
	world := proxy.URL + "&world=lobby"
	st.Check(t, store.Build(t.Context(), world, schema.Shape{}, nil, func(w *store.World) error {
		return w.Update(func(tx *store.Tx) (err error) {
			for i := range records {
				err = errors.Join(err, tx.SetRecord(fmt.Sprint(i), i))
			}
			return err
		})
	}))
	found, err := repair.Verify(t.Context(), world, nil)
	st.Check(t, err)
	st.Equal(t, "records and damage", [2]int64{found.Records, found.DamageTotal}, [2]int64{records, 0})
	st.Check(t, st.Err(backup.Write(t.Context(), st.Open(t, world, &store.Options{ReadOnly: true}), io.Discard, nil)))
	if n := proxy.RoundTrips.Load(); n > records/10 {
		t.Errorf("writing, verifying and backing up %d records took %d round trips", records, n)
	}
}

func TestVerifyDoesNotTakeALostConnectionForDamage(t *testing.T) {
	database, _, _ := copyIn(t)
	proxy := pgtest.NewProxy(t, database)
	found, err := repair.Verify(t.Context(), proxy.URL+"&world=lobby", &repair.VerifyOptions{Progress: func(_, _ int64) { proxy.Down.Store(true) }})
	if found != nil || !errors.Is(err, store.ErrSnapshotTooOld) {
		t.Errorf("got %+v and %v", found, err)
	}
}

func TestARewriteThatIsDeposedOrInterruptedReplacesNothing(t *testing.T) {
	database, world, digest := copyIn(t)
	for _, want := range []error{context.Canceled, postgres.ErrDeposed} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := migrate.Rewrite(ctx, world, &migrate.Options{Progress: func(done, total int64) {
			if done == total && errors.Is(want, context.Canceled) {
				cancel()
			} else if done == total {
				pgtest.Exec(t, database, `UPDATE voxeldb_worlds SET token = 0, lease_until = '-infinity'`)
			}
		}}, migrate.Trim(st.Box(0, 0, 0, 1, 1, 1)))
		cancel()
		st.WantErr(t, err, want)
		st.Equal(t, "digest", st.FileDigest(t, world), digest)
	}
}
