package pgkv

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/voxeldb/voxeldb/internal/kv"
)

// ask returns the value of a query that always has one row. It is a View, so that Close waits for it.
func ask[T any](s *Store, sql string, args ...any) (value T, err error) {
	err = s.View(func(kv.Reader) error {
		return s.run(func(ctx context.Context, conn *pgx.Conn) error {
			return scanRow(query(ctx, conn, sql, args...), &value)
		})
	})
	return value, err
}

// Size implements [kv.Hosted].
func (s *Store) Size() (int64, error) {
	return ask[int64](s, `SELECT coalesce(sum(octet_length(key) + octet_length(value)), 0)::bigint FROM voxeldb_data WHERE world = $1`, s.id)
}

// Buckets implements [kv.Hosted].
func (s *Store) Buckets() ([]string, error) {
	return ask[[]string](s, `SELECT ARRAY(SELECT DISTINCT bucket FROM voxeldb_data WHERE world = $1 ORDER BY bucket)`, s.id)
}

// Identity implements [kv.Hosted]. A standby's world has that of the primary's. That of
// a world that has been dropped lacks a name, and so is no other's.
func (s *Store) Identity() (string, error) {
	return ask[string](s, `SELECT concat_ws('/', system_identifier, current_database(), 'voxeldb_worlds'::regclass::oid,
		(SELECT name FROM voxeldb_worlds WHERE id = $1)) FROM pg_control_system()`, s.id)
}

// NameTaken implements [kv.Hosted].
func (s *Store) NameTaken(name string) (bool, error) {
	return ask[bool](s, `SELECT EXISTS (SELECT FROM voxeldb_worlds WHERE name = $1)`, name)
}
