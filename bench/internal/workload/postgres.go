package workload

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/voxeldb/voxeldb/bench/internal/adapter"
	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/internal/test/pgtest"
)

const needsServer = "needs PostgreSQL; run under `../scripts/with-postgres.sh`, or set `VOXELDB_POSTGRES`"

var (
	inPostgres    = adapter.Postgres(defaultMode)
	luantiAsRival = []string{contestant.Luanti.Name}
)

// onServer returns a workload that is skipped if there is no PostgreSQL.
func onServer(name string, run func(*Suite) ([]report.Row, error)) Workload {
	return Workload{name, func(s *Suite) ([]report.Row, error) {
		if s.Postgres == "" {
			return []report.Row{{Name: name, Title: "Skipped", Method: "Skipped.", Target: report.NoTarget, Missing: needsServer}}, nil
		}
		return run(s)
	}}
}

// postgresKinds returns those that take part, of voxeldb and Luanti's design.
func (s *Suite) postgresKinds() []contestant.Kind {
	return slices.DeleteFunc([]contestant.Kind{inPostgres, contestant.Luanti}, func(k contestant.Kind) bool { return !s.runs(k.Name) })
}

// inSchema calls fn with the URL of an empty schema, and then drops that.
func (s *Suite) inSchema(fn func(url string) error) error {
	url, drop, err := pgtest.NewSchema(s.Postgres)
	if err != nil {
		return err
	}
	return errors.Join(fn(url), drop())
}

// inDatabase calls fn with the URL of a schema that holds w, compacted.
func (s *Suite) inDatabase(k contestant.Kind, w *terrain.World, fn func(url string) error) error {
	return s.inSchema(func(url string) error {
		if err := s.create(k, url, w); err != nil {
			return err
		}
		err := s.connected(url, func(conn *pgx.Conn) error {
			var tables string
			err := conn.QueryRow(s.ctx, `SELECT string_agg(quote_ident(tablename), ', ') FROM pg_tables WHERE schemaname = current_schema()`).Scan(&tables)
			if err == nil {
				_, err = conn.Exec(s.ctx, "VACUUM (FULL, ANALYZE) "+tables)
			}
			return err
		})
		if err != nil {
			return err
		}
		return fn(url)
	})
}

func (s *Suite) connected(url string, fn func(*pgx.Conn) error) error {
	conn, err := pgx.Connect(s.ctx, url)
	if err != nil {
		return err
	}
	return errors.Join(fn(conn), conn.Close(s.ctx))
}

// ask returns the one value that a query gives, on a connection of its own.
func ask[T float64 | string | []int32](s *Suite, url, query string) (value T, err error) {
	err = s.connected(url, func(conn *pgx.Conn) error { return conn.QueryRow(s.ctx, query).Scan(&value) })
	return value, err
}

// schemaBytes returns the size of a schema's tables, with their indexes and TOAST.
func (s *Suite) schemaBytes(url string) (float64, error) {
	return ask[float64](s, url, `SELECT sum(pg_total_relation_size(quote_ident(tablename)))::float8 FROM pg_tables WHERE schemaname = current_schema()`)
}

// logged returns the bytes by which the server's write-ahead log grows during fn.
func (s *Suite) logged(fn func() error) (float64, error) {
	const position = `SELECT (pg_current_wal_insert_lsn() - '0/0')::float8`
	before, err := ask[float64](s, s.Postgres, position)
	if err != nil {
		return 0, err
	}
	if err := fn(); err != nil {
		return 0, err
	}
	after, err := ask[float64](s, s.Postgres, position)
	return after - before, err
}

func (s *Suite) describeServer() (string, error) {
	return ask[string](s, s.Postgres, `SELECT 'The server is PostgreSQL ' || current_setting('server_version') || ', with ' ||
		string_agg(name || ' ' || current_setting(name), ', ' ORDER BY name) || '.' FROM pg_settings WHERE name IN
		('autovacuum', 'fsync', 'full_page_writes', 'max_wal_size', 'shared_buffers', 'synchronous_commit', 'wal_compression')`)
}

const (
	proxyDelay        = 2 * time.Millisecond
	roundTrips metric = "round trips"
)

// A route is a way to reach the server. Only the proxy counts round trips.
type route struct {
	suffix, title string
	proxied       bool
}

var (
	direct  = route{"/direct", ", directly", false}
	delayed = route{"/2ms", fmt.Sprintf(", with %g ms added", proxyDelay.Seconds()*1e3), true}
)

// A link is a schema, reached by a route.
type link struct {
	url   string
	proxy *pgtest.Proxy // nil if it is direct
}

func (r route) reach(url string, fn func(link) error) error {
	if !r.proxied {
		return fn(link{url: url})
	}
	proxy, err := pgtest.StartProxy(url)
	if err != nil {
		return err
	}
	defer proxy.Close()
	return fn(link{proxy.URL, proxy})
}

// count returns the round trips that begin during fn, on any connection. Only they are
// delayed, so that setting up and checking stay quick.
func (l link) count(fn func() error) (float64, error) {
	if l.proxy == nil {
		return 0, fn()
	}
	l.proxy.Delay.Store(int64(proxyDelay))
	defer l.proxy.Delay.Store(0)
	before := l.proxy.RoundTrips.Load()
	err := fn()
	return float64(l.proxy.RoundTrips.Load() - before), err
}

// ping returns the median time of an empty statement, over a link.
func (s *Suite) ping(l link) (float64, error) {
	samples := make([]float64, 7*s.Effort.repeats)
	err := s.connected(l.url, func(conn *pgx.Conn) error {
		_, err := l.count(func() (err error) {
			for i := 0; i < len(samples) && err == nil; i++ {
				samples[i], err = timed(func() error { return conn.Ping(s.ctx) })
			}
			return err
		})
		return err
	})
	return median(samples), err
}

// postgresTrial is a trial in a new schema.
func (s *Suite) postgresTrial(k contestant.Kind, w *terrain.World, o contestant.Options, r route, fn func(link, contestant.Holder) ([]terrain.Edit, error)) error {
	return s.inDatabase(k, w, func(url string) error {
		return r.reach(url, func(l link) error {
			return s.trialIn(l.url, k, w, o, func(st contestant.Store) ([]terrain.Edit, error) { return fn(l, st.(contestant.Holder)) })
		})
	})
}
