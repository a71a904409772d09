package pgkv

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// A lease is a writer's own record of how long it is the only one. Safety does not
// depend on it, but on the token. It only keeps commits from being acknowledged before
// they are durable by a writer that may never make them so.
type lease struct {
	mu    sync.Mutex
	until time.Time

	stop     context.CancelFunc
	renewing sync.WaitGroup
}

// extend takes the time at which a renewal was sent, plus its length.
func (l *lease) extend(until time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if until.After(l.until) {
		l.until = until
	}
}

func (l *lease) left() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Until(l.until)
}

// CheckLease implements [kv.Remote].
func (s *Store) CheckLease() error {
	if err := s.failed(); err != nil || s.lease.left() > 0 {
		return err
	}
	return errs.ErrLeaseLapsed
}

// giveBack frees the lease that the token $1 holds. It needs a condition that finds the world.
const giveBack = `UPDATE voxeldb_worlds SET token = 0, holder = '', lease_until = '-infinity' WHERE token = $1 AND `

// patience is how long a statement on the lease is worth waiting for.
func (c Cluster) patience() time.Duration { return min(max(c.Lease/2, time.Second), c.Retry) }

// renew keeps the lease until ctx is done or the writer has failed. Batches renew it too.
func (s *Store) renew(ctx context.Context) {
	c := s.cluster
	for s.failed() == nil {
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(s.lease.left()-c.Lease*2/3, c.Lease/20)):
		}
		if s.lease.left() > c.Lease*2/3 {
			continue
		}
		var token, batches int64
		sent, known := time.Now(), s.batches.Load()
		// Cancelling the statement would cost the pool a connection.
		err := c.once(context.Background(), c.patience(), func(ctx context.Context, conn *pgx.Conn) error {
			return scanRow(query(ctx, conn, `WITH renewed AS (
				UPDATE voxeldb_worlds SET lease_until = clock_timestamp() + $3 * interval '1 microsecond' WHERE id = $1 AND token = $2 RETURNING token, batches)
				SELECT coalesce(max(token), 0), coalesce(max(batches), 0) FROM renewed`, s.id, s.token, c.Lease.Microseconds()), &token, &batches)
		})
		// A batch may have been applied meanwhile.
		if err == nil && s.checkRow(token, min(batches, known), known) == nil {
			s.lease.extend(sent.Add(c.Lease))
		}
	}
}

func (s *Store) release() {
	s.lease.stop()
	s.lease.renewing.Wait()
	c := s.cluster
	c.Retry = c.patience()
	_ = c.retry(context.Background(), func(ctx context.Context, conn *pgx.Conn) error {
		return exec(ctx, conn, giveBack+`id = $2`, s.token, s.id)
	})
}
