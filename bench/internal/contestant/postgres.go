package contestant

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/voxeldb/voxeldb/bench/internal/parallel"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/voxel"
)

// Luanti keeps a row with a zstd blob for each 16³ in PostgreSQL, as that game does. Each of
// its stores is a [Holder].
var Luanti = Kind{Name: "Luanti design", Open: func(url string, o Options) (Store, error) {
	d := &design{shift: sectionShift, key: keyOf, pack: packPlanes, decode: decodePlanes, open: openPostgres}
	st, err := d.openPeer(url, o)
	if err != nil {
		return nil, err
	}
	return postgresPeer{st.(*peer)}, nil
}}

const (
	// A lower fillfactor, or other TOAST settings, make it no faster.
	createBlocks = `CREATE TABLE IF NOT EXISTS blocks (pos bigint PRIMARY KEY, data bytea NOT NULL)`
	upsertBlocks = `INSERT INTO blocks SELECT * FROM unnest($1::bigint[], $2::bytea[]) ON CONFLICT (pos) DO UPDATE SET data = excluded.data`
	selectBlocks = `SELECT pos, data FROM blocks WHERE pos = ANY($1)`
)

type postgresPeer struct{ *peer }

// Hold fetches the whole box with one query.
func (p postgresPeer) Hold(box voxel.Box) error {
	keys := p.keysOf(terrain.ChunksIn(box))
	rows, err := p.engine.(*postgresEngine).getAll(keys)
	if err != nil {
		return err
	}
	if len(rows) != len(keys) {
		return fmt.Errorf("fetched %d cubes of %d", len(rows), len(keys))
	}
	found := make([]*cached, len(rows))
	err = parallel.For(len(rows), func(i int) error {
		c, err := p.decode(rows[i].blob)
		found[i] = &cached{key: rows[i].key, cube: c}
		return err
	})
	if err == nil {
		p.cache.keep(found)
	}
	return err
}

// A postgresEngine runs prepared statements with binary arguments. Its put and getAll have a
// connection of their own, and take one round trip each.
type postgresEngine struct {
	pool *pgxpool.Pool
	own  *pgxpool.Conn
}

func openPostgres(url string, _ Options) (engine, error) {
	ctx, e := context.Background(), new(postgresEngine)
	var err error
	if e.pool, err = pgxpool.New(ctx, url); err != nil {
		return nil, err
	}
	if e.own, err = e.pool.Acquire(ctx); err != nil {
		e.pool.Close()
		return nil, err
	}
	if _, err = e.own.Exec(ctx, createBlocks); err == nil {
		_, err = e.own.Conn().Prepare(ctx, selectBlocks, selectBlocks)
	}
	if err != nil {
		_ = e.close() // cannot fail
		return nil, err
	}
	return e, nil
}

func (e *postgresEngine) get(k key) (blob []byte, err error) {
	err = e.pool.QueryRow(context.Background(), `SELECT data FROM blocks WHERE pos = $1`, int64(k)).Scan(&blob)
	return blob, err
}

func (e *postgresEngine) getAll(keys []key) ([]row, error) {
	positions := make([]int64, len(keys))
	for i, k := range keys {
		positions[i] = int64(k)
	}
	rows, _ := e.own.Query(context.Background(), selectBlocks, positions) // the rows have its error
	return pgx.CollectRows(rows, func(from pgx.CollectableRow) (r row, err error) {
		err = from.Scan((*int64)(&r.key), &r.blob)
		return r, err
	})
}

func (e *postgresEngine) scan(first, last key, visit func(key, []byte) error) error {
	var k int64
	var blob pgtype.DriverBytes
	rows, _ := e.pool.Query(context.Background(), `SELECT pos, data FROM blocks WHERE pos BETWEEN $1 AND $2`, int64(first), int64(last))
	_, err := pgx.ForEachRow(rows, []any{&k, &blob}, func() error { return visit(key(k), blob) })
	return err
}

// put is one statement, which is faster than a pipeline with a statement for each row.
func (e *postgresEngine) put(rows []row) error {
	positions, blobs := make([]int64, len(rows)), make([][]byte, len(rows))
	for i, r := range rows {
		positions[i], blobs[i] = int64(r.key), r.blob
	}
	_, err := e.own.Exec(context.Background(), upsertBlocks, positions, blobs)
	return err
}

// settle prepares the statement of put.
func (e *postgresEngine) settle() error { return e.put(nil) }

func (e *postgresEngine) close() error {
	e.own.Release()
	e.pool.Close()
	return nil
}
