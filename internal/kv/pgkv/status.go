package pgkv

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/voxeldb/voxeldb/internal/kv"
)

// Status reads a world's row in one round trip. It writes nothing, and waits for no writer.
func (c Cluster) Status(ctx context.Context, name string) (s kv.Status, err error) {
	if err := checkName(name); err != nil {
		return s, err
	}
	var version int32
	var leased bool
	var holder string
	err = c.once(ctx, c.patience(), func(ctx context.Context, conn *pgx.Conn) error {
		// Ids repeat in tables that were made again, and batch numbers after a failover that lost some.
		return scanRow(query(ctx, conn, `SELECT version, CASE WHEN batches > 0 THEN concat_ws('/', w.tableoid, id, token, batches) ELSE '' END,
				coalesce(lease_until > clock_timestamp(), false), coalesce(holder, '')
			FROM voxeldb_version LEFT JOIN voxeldb_worlds w ON name = $1`, name), &version, &s.Version, &leased, &holder)
	})
	switch {
	case lacksTables(err):
		return kv.Status{}, nil
	case err != nil:
		return kv.Status{}, err
	case leased:
		s.Locked = lockedBy(holder)
	}
	return s, checkVersion(version)
}
