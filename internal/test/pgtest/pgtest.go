// Package pgtest gives tests and benchmarks a PostgreSQL server, which scripts/with-postgres.sh starts.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
)

// URL returns that of a new, empty schema, which is dropped when the test ends. Without a
// server it skips the test.
func URL(t testing.TB) string {
	t.Helper()
	server := os.Getenv("VOXELDB_POSTGRES")
	if server == "" {
		t.Skip("needs PostgreSQL: run it under scripts/with-postgres.sh, or set VOXELDB_POSTGRES to the URL of a database for tests")
	}
	url, drop, err := NewSchema(server)
	storetest.Check(t, err)
	t.Cleanup(func() { storetest.Check(t, drop()) })
	return url
}

// NewSchema creates an empty schema in the database at a URL, and returns a URL that uses it.
func NewSchema(server string) (url string, drop func() error, err error) {
	u, err := parseURL(server)
	if err != nil {
		return "", nil, err
	}
	schema := "test_" + strings.ToLower(rand.Text())
	query := u.Query()
	query.Set("search_path", schema)
	u.RawQuery = query.Encode()
	drop = func() error { return execute(server, "DROP SCHEMA "+schema+" CASCADE") }
	return u.String(), drop, execute(server, "CREATE SCHEMA "+schema)
}

// parseURL does not quote the URL in its error, as it may have a password.
func parseURL(server string) (*url.URL, error) {
	u, err := url.Parse(server)
	if err != nil || !strings.HasPrefix(u.Scheme, "postgres") {
		return nil, errors.New("the server must be given as a URL, such as postgres://user@host/database")
	}
	return u, nil
}

// Exec runs statements on a connection of their own.
func Exec(t testing.TB, url, sql string) {
	t.Helper()
	storetest.Check(t, execute(url, sql))
}

func execute(url, sql string) error {
	conn, err := pgx.Connect(context.Background(), url)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(context.Background()) }()
	return storetest.Err(conn.Exec(context.Background(), sql))
}

// Await returns once a query has a row.
func Await(t testing.TB, url, query string) {
	t.Helper()
	Exec(t, url, `SET statement_timeout = '1min'; DO $$ BEGIN WHILE NOT EXISTS (`+query+`) LOOP
		PERFORM pg_sleep(0.005), pg_stat_clear_snapshot(); END LOOP; END $$`)
}

// QuietPool is [Pool] for one of a given size, which makes no round trips of its own.
func QuietPool(t testing.TB, url string, connections int32) *pgxpool.Pool {
	t.Helper()
	config, err := pgxpool.ParseConfig(url)
	storetest.Check(t, err)
	config.MaxConns, config.ShouldPing = connections, func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	storetest.Check(t, err)
	t.Cleanup(pool.Close)
	return pool
}

// Pool returns a pool that is closed when the test ends.
func Pool(t testing.TB, url string) *pgxpool.Pool {
	t.Helper()
	pool, err := pgxpool.New(context.Background(), url)
	storetest.Check(t, err)
	t.Cleanup(pool.Close)
	return pool
}
