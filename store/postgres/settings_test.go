package postgres_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/voxeldb/voxeldb/internal/test/pgtest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/postgres"
	"github.com/voxeldb/voxeldb/voxel"
)

// onEachWrite has the server run some PL/pgSQL in each statement that writes a world's row,
// as every write does.
func onEachWrite(t *testing.T, url, body string) {
	pgtest.Exec(t, url, `CREATE OR REPLACE FUNCTION hook() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN `+body+` RETURN NULL; END $$;
		CREATE OR REPLACE TRIGGER hook AFTER INSERT OR UPDATE OR DELETE ON voxeldb_worlds EXECUTE FUNCTION hook()`)
}

// Settings in a URL are the session's defaults, just as a role's are.
func TestTheSessionsDefaultsDoNotWeakenOrEndAWrite(t *testing.T) {
	for setting, fault := range map[string]string{
		"synchronous_commit=off":                     `current_setting('synchronous_commit') = 'off'`,
		"default_transaction_isolation=serializable": `current_setting('transaction_isolation') <> 'read committed'`,
		"statement_timeout=5000":                     `current_setting('statement_timeout') <> '0'`,
	} {
		t.Run(setting, func(t *testing.T) {
			url := pgtest.URL(t)
			c := &postgres.Cluster{Pool: pgtest.Pool(t, url+"&"+setting)}
			check(t, open(t, c, "w", nil).Close())
			onEachWrite(t, url, `IF `+fault+` THEN RAISE 'the default applies'; END IF;`)
			w := open(t, c, "w", nil)
			check(t, errors.Join(w.Poke(voxel.Pos{}, stone), c.Clone(t.Context(), "w", "clone"), w.Close(), c.Drop(t.Context(), "w")))
		})
	}
}

func TestManyCreateTheTablesAtOnceWhateverTheDefaultIsolation(t *testing.T) {
	c := &postgres.Cluster{Pool: pgtest.QuietPool(t, pgtest.URL(t)+"&default_transaction_isolation=serializable", 8)}
	var group errgroup.Group
	for i := range 8 {
		group.Go(func() error {
			w, err := c.Open(t.Context(), fmt.Sprint(i), nil)
			if err != nil {
				return err
			}
			return w.Close()
		})
	}
	check(t, group.Wait())
}

// Hosted servers turn read-only when their disks are nearly full.
func TestAWriteThatTheServerRefusedLeavesTheWorldWritable(t *testing.T) {
	for _, condition := range []string{"disk_full", "read_only_sql_transaction"} {
		t.Run(condition, func(t *testing.T) {
			t.Parallel()
			c, url := newCluster(t)
			c.RetryTimeout = 2 * time.Second
			w := open(t, c, "w", nil)
			onEachWrite(t, url, `RAISE `+condition+`;`)
			if err := w.Poke(voxel.Pos{}, dirt); err == nil || errors.Is(err, store.ErrOutcomeUnknown) {
				t.Fatalf("a refused write gave %v", err)
			}
			onEachWrite(t, url, ``)
			wantCell(t, w, voxel.Pos{}, voxel.Empty)
			check(t, w.Poke(voxel.Pos{}, stone))
		})
	}
}

func TestALargeCommitHasLongerThanRetryTimeout(t *testing.T) {
	t.Parallel()
	c, url := newCluster(t)
	c.RetryTimeout = time.Second
	w := open(t, c, "w", nil)
	onEachWrite(t, url, `PERFORM pg_sleep(1);`)
	noise := make([]byte, 8<<20)
	_, _ = rand.Read(noise)
	check(t, w.Update(func(tx *store.Tx) error { return tx.SetRecord("large", noise) }))
	onEachWrite(t, url, ``)
}
