// Package pgkv is a [kv.Store] in PostgreSQL. All the worlds of a database share two tables,
// which schema.sql defines.
//
// A world has one writer at a time. That holds a lease, timed by the database's clock, and a
// random token. Each batch is one statement, which locks the world's row and checks the token,
// so a writer that has been deposed writes nothing. Batches are numbered, so one whose answer
// was lost can be sent again. Each read checks the token and the number too, and so never
// returns a successor's data.
//
// A reader takes no lease, and holds one repeatable-read transaction.
package pgkv

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// A Cluster is a database of worlds. Every field must be set.
type Cluster struct {
	Pool   *pgxpool.Pool
	Holder string        // names this process to whoever finds a world in use
	Lease  time.Duration // how long a writer that has gone keeps others out
	Retry  time.Duration // how long a statement is tried again for
}

// tablesVersion is that of schema.sql.
const tablesVersion = 1

//go:embed schema.sql
var schema string

func (c Cluster) createTables(ctx context.Context) error {
	return c.retry(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		// It is one message, so a client that stops cannot keep the lock.
		const creationLock = 0x766f78656c6462 // "voxeldb"
		_, err := conn.PgConn().Exec(ctx, fmt.Sprintf(`%s; SELECT pg_advisory_xact_lock(%d);
			DO $create$ BEGIN IF NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'voxeldb_version') THEN
			%s
			END IF; END $create$`, strings.Join(settings, ";"), int64(creationLock), schema)).ReadAll()
		return err
	})
}

func checkVersion(version int32) error {
	if version != tablesVersion {
		return fmt.Errorf("its tables were %w: their version is %d and this build knows %d; upgrade voxeldb", errs.ErrNewerFormat, version, tablesVersion)
	}
	return nil
}

func checkName(name string) error {
	if err := arg.CheckName(name); err != nil {
		return fmt.Errorf("the world's %w", err)
	}
	if !utf8.ValidString(name) || strings.ContainsRune(name, 0) {
		return errors.New("the world's name must be UTF-8, with no zero byte")
	}
	return nil
}

var errNoWorld = noWorldError{}

type noWorldError struct{}

func (noWorldError) Error() string { return "there is no such world" }
func (noWorldError) Unwrap() error { return fs.ErrNotExist }

func lockedBy(holder string) error { return fmt.Errorf("%w by %q", errs.ErrLocked, holder) }

// A World describes one of a cluster's.
type World struct {
	Name   string
	Bytes  int64  // of its keys and values
	Holder string // empty unless a writer has a lease on it
}

// List returns the worlds in order of name.
func (c Cluster) List(ctx context.Context) (worlds []World, err error) {
	err = c.checked(ctx, func(ctx context.Context, conn *pgx.Conn) (err error) {
		worlds, err = pgx.CollectRows(query(ctx, conn, `
			SELECT name, (SELECT coalesce(sum(octet_length(key) + octet_length(value)), 0)::bigint FROM voxeldb_data WHERE world = id),
				CASE WHEN lease_until > clock_timestamp() THEN holder ELSE '' END
			FROM voxeldb_worlds WHERE batches > 0 ORDER BY name`), pgx.RowToStructByPos[World])
		return err
	})
	if errors.Is(err, errNoWorld) {
		err = nil
	}
	return worlds, err
}

// checked runs fn, which is one transaction, if the tables are there and of this version. It
// has no deadline but that of ctx, as its work grows with the worlds. It repeats fn only
// when that was rolled back for want of a lock.
func (c Cluster) checked(ctx context.Context, fn func(context.Context, *pgx.Conn) error) error {
	err := c.Pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		var version int32
		if err := scanRow(query(ctx, conn.Conn(), `SELECT version FROM voxeldb_version`), &version); err != nil {
			return err
		}
		if err := checkVersion(version); err != nil {
			return err
		}
		for {
			if err := fn(ctx, conn.Conn()); codeOf(err) != lockNotAvailable {
				return err
			}
			endStalledClients(ctx, conn.Conn())
		}
	})
	if lacksTables(err) {
		return errNoWorld
	}
	return err
}

// Clone copies the last durable commit of a world, which may be in use, to a new name.
func (c Cluster) Clone(ctx context.Context, from, to string) error {
	if err := errors.Join(checkName(from), checkName(to)); err != nil {
		return err
	}
	var found, created bool
	err := c.checked(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		return scanRow(query(ctx, conn, `
			WITH source AS (SELECT id FROM voxeldb_worlds WHERE name = $1 AND batches > 0),
			target AS (
				INSERT INTO voxeldb_worlds AS w (name, batches) SELECT $2, 1 FROM source
				ON CONFLICT (name) DO UPDATE SET batches = 1, token = 0 WHERE w.batches = 0 AND w.lease_until < clock_timestamp()
				RETURNING id),
			copied AS (INSERT INTO voxeldb_data SELECT target.id, bucket, key, value FROM source, target, voxeldb_data WHERE world = source.id)
			SELECT EXISTS (SELECT FROM source), EXISTS (SELECT FROM target)`, from, to), &found, &created)
	})
	switch {
	case err == nil && !found:
		return errNoWorld
	case err == nil && !created:
		return fmt.Errorf("world %q: %w", to, fs.ErrExist)
	}
	return err
}

// Drop deletes a world, unless a writer has it.
func (c Cluster) Drop(ctx context.Context, name string) error {
	s, err := c.Open(ctx, name, Options{MustExist: true})
	if err != nil {
		return err
	}
	// As its writer, nobody else can add rows that the deletion would miss.
	var dropped bool
	err = c.checked(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		return scanRow(query(ctx, conn, `
			WITH gone AS (DELETE FROM voxeldb_worlds WHERE id = $1 AND token = $2 RETURNING id),
			emptied AS (DELETE FROM voxeldb_data USING gone WHERE world = gone.id)
			SELECT EXISTS (SELECT FROM gone)`, s.id, s.token), &dropped)
	})
	if err == nil && !dropped {
		err = errs.ErrDeposed
	}
	return errors.Join(err, s.Close())
}
