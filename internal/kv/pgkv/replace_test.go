package pgkv_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/pgkv"
	"github.com/voxeldb/voxeldb/internal/test/pgtest"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
)

// replacing is a cluster in which each world has one value.
type replacing struct {
	*testing.T
	pgkv.Cluster
}

func newReplacing(t *testing.T, url string) replacing {
	return replacing{t, pgkv.Cluster{Pool: pgtest.Pool(t, url), Holder: "test", Lease: time.Minute, Retry: time.Minute}}
}

func setTo(value string) func(kv.Store) error {
	return func(s kv.Store) error {
		return s.Apply(kv.Batch{{Bucket: "b", Key: []byte("k"), Value: []byte(value)}})
	}
}

func (r replacing) writer(name, value string) *pgkv.Store {
	s, err := r.Open(r.Context(), name, pgkv.Options{})
	st.Check(r, err)
	r.Cleanup(func() { _ = s.Close() })
	st.Check(r, setTo(value)(s))
	return s
}

// want checks every stored value, with the name of its world if that is listed.
func (r replacing) want(values string) {
	r.Helper()
	var got string
	st.Check(r, r.Pool.QueryRow(r.Context(), `
		SELECT string_agg(concat(CASE WHEN batches > 0 THEN name END, '=', encode(value, 'escape')), ' ' ORDER BY value)
		FROM voxeldb_data FULL JOIN voxeldb_worlds ON id = world`).Scan(&got))
	st.Equal(r, "values", got, values)
}

func TestAReplacementIsHiddenUntilItIsWhole(t *testing.T) {
	r := newReplacing(t, pgtest.URL(t))
	s, failure := r.writer("a", "1"), errors.New("failure")
	st.WantErr(t, s.Replace(t.Context(), "", func(hidden kv.Store) error { return errors.Join(setTo("2")(hidden), failure) }), failure)
	r.want("a=1")
	st.Check(t, s.Replace(t.Context(), "kept", func(hidden kv.Store) error {
		defer r.want("a=1 =3")
		st.Check(t, setTo("3")(hidden))
		listed, err := r.List(t.Context())
		st.Equal(t, "worlds", len(listed), 1)
		return err
	}))
	st.Check(t, setTo("2")(s)) // as a last checkpoint would
	r.want("kept=2 a=3")

	s = r.writer("a", "4")
	st.Check(t, s.Replace(t.Context(), "", setTo("5")))
	st.WantErr(t, setTo("6")(s), errs.ErrDeposed)
	r.want("kept=2 a=5")
}

func TestADeposedWriterReplacesNothing(t *testing.T) {
	url := pgtest.URL(t)
	r := newReplacing(t, url)
	err := r.writer("a", "1").Replace(t.Context(), "", func(hidden kv.Store) error {
		pgtest.Exec(t, url, `UPDATE voxeldb_worlds SET lease_until = '-infinity'`)
		r.writer("a", "2")
		return setTo("3")(hidden)
	})
	st.WantErr(t, err, errs.ErrDeposed)
	r.want("a=2")
}

func TestAReplacementDeletesWhatDeadWritersLeftAndSparesLiveOnes(t *testing.T) {
	url := pgtest.URL(t)
	r := newReplacing(t, url)
	err := r.writer("a", "1").Replace(t.Context(), "", func(hidden kv.Store) error {
		st.Check(t, setTo("2")(hidden))
		st.Check(t, r.writer("b", "0").Replace(t.Context(), "", setTo("3")))
		r.want("a=1 =2 b=3")
		pgtest.Exec(t, url, `UPDATE voxeldb_worlds SET lease_until = '-infinity' WHERE name = 'a'`)
		st.Check(t, r.writer("b", "0").Replace(t.Context(), "", setTo("4")))
		r.want("a=1 b=4")
		return nil
	})
	st.WantErr(t, err, errs.ErrDeposed)
	r.want("a=1 b=4")
}

func TestAReplacementOutlivesALostConnection(t *testing.T) {
	proxy := pgtest.NewProxy(t, pgtest.URL(t))
	r := newReplacing(t, proxy.URL)
	for _, fault := range []pgtest.Fault{pgtest.CutBefore, pgtest.CutDuring, pgtest.CutAfter} {
		st.Check(t, r.writer("a", "0").Replace(t.Context(), "", func(hidden kv.Store) error {
			defer proxy.InjectAt("WITH held", fault) // the swap
			proxy.Inject(fault)
			return setTo(fmt.Sprint(fault))(hidden)
		}))
		st.Equal(t, "injected", proxy.Injected(), true)
		r.want(fmt.Sprint("a=", fault))
	}
}

func TestAReplacementThatLandedSucceedsThoughTheServerThenFails(t *testing.T) {
	url := pgtest.URL(t)
	r := newReplacing(t, url)
	s := r.writer("a", "1")
	pgtest.Exec(t, url, `CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
		CREATE TRIGGER fail BEFORE UPDATE ON voxeldb_worlds FOR EACH ROW WHEN (OLD.name = 'a' AND OLD.token = 0) EXECUTE FUNCTION fail()`)
	st.Check(t, s.Replace(t.Context(), "", setTo("2")))
	r.want("a=2")
}
