package pgkv

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// query sends a statement with binary arguments and results. It takes one round trip even
// on a new connection, where pgx would first have the server describe it. Its errors
// come from the rows.
func query(ctx context.Context, conn *pgx.Conn, sql string, args ...any) pgx.Rows {
	types, values := make([]uint32, len(args)), make([][]byte, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case bool:
			types[i] = pgtype.BoolOID
		case int64:
			types[i] = pgtype.Int8OID
		case string:
			types[i] = pgtype.TextOID
		case []byte:
			types[i] = pgtype.ByteaOID
		case []string:
			types[i] = pgtype.TextArrayOID
		case [][]byte:
			types[i] = pgtype.ByteaArrayOID
		}
		var err error
		if values[i], err = conn.TypeMap().Encode(types[i], pgtype.BinaryFormatCode, arg, []byte{}); err != nil {
			panic(err) // the types are this package's own
		}
	}
	binary := []int16{pgtype.BinaryFormatCode}
	return pgx.RowsFromResultReader(conn.TypeMap(), conn.PgConn().ExecParams(ctx, sql, values, types, binary, binary))
}

// scanRow reads the only row, and succeeds only once its transaction has committed.
func scanRow(rows pgx.Rows, dst ...any) error {
	_, err := pgx.CollectExactlyOneRow(rows, func(row pgx.CollectableRow) (struct{}, error) { return struct{}{}, row.Scan(dst...) })
	return err
}

// codeOf returns the SQLSTATE of an error that the server sent, or "".
func codeOf(err error) string {
	if sent, ok := errors.AsType[*pgconn.PgError](err); ok {
		return sent.Code
	}
	return ""
}

const (
	undefinedTable    = "42P01"
	undefinedFunction = "42883"
	lockNotAvailable  = "55P03"
	readOnlyServer    = "25006"
	tooManyClients    = "53300"
)

func lacksTables(err error) bool {
	return codeOf(err) == undefinedTable || codeOf(err) == undefinedFunction
}

// isTransient reports whether another try could succeed: the connection was lost, or the
// server is restarting, full of clients or not yet promoted.
func isTransient(err error) bool {
	const connection, rolledBack, operator = "08", "40", "57"
	code := codeOf(err)
	return code == "" || code == readOnlyServer || code == tooManyClients ||
		strings.HasPrefix(code, connection) || strings.HasPrefix(code, rolledBack) || strings.HasPrefix(code, operator)
}

// An attempt runs statements that are safe to repeat.
type attempt func(context.Context, *pgx.Conn) error

// once makes an attempt on a connection from the pool, and discards that if it may be at fault.
func (c Cluster) once(ctx context.Context, timeout time.Duration, fn attempt) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	conn, err := c.Pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	if err = fn(ctx, conn.Conn()); err != nil && isTransient(err) {
		_ = conn.Conn().Close(ctx)
	}
	return err
}

// retry makes attempts until one succeeds or fails for good, or c.Retry has passed. Each
// may take twice as long as the last, so that a silent connection is given up early and
// a slow statement still ends.
func (c Cluster) retry(ctx context.Context, fn attempt) error {
	const firstPause, longestPause = 5 * time.Millisecond, 250 * time.Millisecond
	deadline, timeout := time.Now().Add(c.Retry), c.Retry/6
	for tries, pause := 1, firstPause; ; tries, pause = tries+1, min(2*pause, longestPause) {
		err := c.once(ctx, timeout, fn)
		if err == nil || !isTransient(err) || ctx.Err() != nil {
			return err
		}
		// A process that was paused past the deadline has not yet had its second try.
		if tries > 1 && time.Now().After(deadline) {
			return fmt.Errorf("PostgreSQL could not be reached for %v: %s", c.Retry, err.Error())
		}
		if errors.Is(err, context.DeadlineExceeded) {
			timeout *= 2
		}
		time.Sleep(pause)
	}
}
