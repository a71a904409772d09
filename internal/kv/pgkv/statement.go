package pgkv

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// settings begin each transaction and last until its end, whatever the defaults of the role
// or the server are. The statements rely on seeing the newest row once they have its lock, and
// on a commit being durable. Their deadlines are the client's. A wait for a lock is brief, so
// that a client that has stalled with it is found.
var settings = []string{
	`SET transaction_isolation = 'read committed'`,
	`SELECT set_config('statement_timeout', '0', true), set_config('lock_timeout', '500ms', true),
		CASE WHEN current_setting('synchronous_commit') = 'off' THEN set_config('synchronous_commit', 'on', true) END`,
}

// query sends a statement with binary arguments and results. Unless conn is in a transaction,
// the statement is one of its own, with the settings. It takes one round trip even on a new
// connection, where pgx would first have the server describe it. Its errors come from the rows.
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
	var batch pgconn.Batch
	var first []string
	if idle := conn.PgConn().TxStatus() == 'I'; idle {
		first = settings
	}
	for _, setting := range first {
		batch.ExecParams(setting, nil, nil, nil, nil)
	}
	binary := []int16{pgtype.BinaryFormatCode}
	batch.ExecParams(sql, values, types, binary, binary)

	rows := &lastRows{ctx: ctx, results: conn.PgConn().ExecBatch(ctx, &batch)}
	for i := 0; rows.results.NextResult(); i++ {
		if i == len(first) {
			rows.Rows = pgx.RowsFromResultReader(conn.TypeMap(), rows.results.ResultReader())
			break
		}
		_, _ = rows.results.ResultReader().Close() // results keeps the error
	}
	return rows
}

// lastRows are those of the last statement of several. They end once its transaction has.
type lastRows struct {
	pgx.Rows // nil if it failed before it had any
	ctx      context.Context
	results  *pgconn.MultiResultReader // nil once it is closed
	err      error
}

func (r *lastRows) Next() bool {
	if r.results != nil && r.Rows != nil && r.Rows.Next() {
		return true
	}
	r.Close()
	return false
}

func (r *lastRows) Close() {
	if r.results == nil {
		return
	}
	if r.Rows != nil {
		r.Rows.Close()
		r.err = r.Rows.Err()
	}
	// A pool may cancel a late statement. The server then stops waiting for its
	// synchronous standby, and reports success all the same.
	r.err, r.results = cmp.Or(r.err, r.results.Close(), r.ctx.Err()), nil
}

func (r *lastRows) Err() error { return r.err }

// exec runs a statement whose rows do not matter.
func exec(ctx context.Context, conn *pgx.Conn, sql string, args ...any) error {
	rows := query(ctx, conn, sql, args...)
	rows.Close()
	return rows.Err()
}

// scanRow reads the only row, and succeeds only once its transaction has committed.
func scanRow(rows pgx.Rows, dst ...any) error {
	_, err := pgx.CollectExactlyOneRow(rows, func(row pgx.CollectableRow) (struct{}, error) { return struct{}{}, row.Scan(dst...) })
	return err
}
