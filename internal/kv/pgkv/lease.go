package pgkv

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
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

func newToken() int64 {
	var b [8]byte
	_, _ = rand.Read(b[:]) // it cannot fail
	return int64(binary.BigEndian.Uint64(b[:]) | 1)
}

// acquire takes a world's lease, and waits up to o.LockTimeout for it.
func (s *Store) acquire(ctx context.Context, name string, o Options) error {
	const pause = 50 * time.Millisecond
	s.token = newToken()
	for deadline, created := time.Now().Add(o.LockTimeout), false; ; {
		err := s.tryAcquire(ctx, name, !o.MustExist)
		switch {
		case err == nil:
			renewing, stop := context.WithCancel(context.Background())
			s.lease.stop = stop
			s.lease.renewing.Go(func() { s.renew(renewing) })
			return nil
		case lacksTables(err) && !o.MustExist && !created:
			if err := s.cluster.createTables(ctx); err != nil {
				return fmt.Errorf("creating the tables: %w", err)
			}
			created = true
		case !errors.Is(err, errs.ErrLocked) || !time.Now().Before(deadline):
			return err
		default:
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(min(pause, time.Until(deadline))):
			}
		}
	}
}

// tryAcquire does not wait for a server that cannot be reached, so that a wrong address is reported at once.
func (s *Store) tryAcquire(ctx context.Context, name string, create bool) error {
	var version int32
	var batches, token int64
	var holder string
	c, sent := s.cluster, time.Now()
	acquire := func(ctx context.Context, conn *pgx.Conn) error {
		return scanRow(query(ctx, conn, `SELECT * FROM voxeldb_acquire($1, $2, $3, $4, $5)`, name, create, s.token, c.Holder, c.Lease.Microseconds()),
			&version, &s.id, &batches, &token, &holder)
	}
	err := c.once(ctx, c.Retry, func(ctx context.Context, conn *pgx.Conn) error {
		err := acquire(ctx, conn)
		if codeOf(err) == lockNotAvailable {
			// A writer that stopped just before the last bytes of a batch still has the row's lock.
			_, _ = pgx.ForEachRow(query(ctx, conn, `SELECT pg_terminate_backend(a.pid) FROM pg_stat_activity a, voxeldb_worlds w
				WHERE w.name = $1 AND w.lease_until < clock_timestamp() AND a.backend_xid = w.xmax AND a.wait_event = 'ClientRead'`, name),
				[]any{nil}, func() error { return nil })
			err = acquire(ctx, conn)
		}
		return err
	})
	switch {
	case codeOf(err) == lockNotAvailable:
		return fmt.Errorf("%w by a writer that is in the middle of a write", errs.ErrLocked)
	case err != nil:
		return err
	case version != tablesVersion:
		return checkVersion(version)
	case batches == 0 && !create:
		return errNoWorld
	case token != s.token:
		return lockedBy(holder)
	}
	s.batches.Store(batches)
	s.lease.extend(sent.Add(c.Lease))
	return nil
}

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
		err := c.once(context.Background(), c.Lease/2, func(ctx context.Context, conn *pgx.Conn) error {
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
	_ = s.cluster.once(context.Background(), s.cluster.Lease/2, func(ctx context.Context, conn *pgx.Conn) error {
		rows := query(ctx, conn, `UPDATE voxeldb_worlds SET token = 0, holder = '', lease_until = '-infinity' WHERE id = $1 AND token = $2`, s.id, s.token)
		rows.Close()
		return rows.Err()
	})
}
