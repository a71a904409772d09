package pgkv

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// newToken never returns 0, which stands for no writer.
func newToken() int64 {
	var b [8]byte
	_, _ = rand.Read(b[:]) // it cannot fail
	return int64(binary.BigEndian.Uint64(b[:]) | 1)
}

// acquire takes a world's lease, and waits up to o.LockTimeout for it.
func (s *Store) acquire(ctx context.Context, name string, o Options) error {
	const pause = 50 * time.Millisecond
	c := claim{store: s, name: name, create: !o.MustExist}
	for deadline, created := time.Now().Add(o.LockTimeout), false; ; {
		err := c.try(ctx)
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

// A claim is a Store's request for a lease.
type claim struct {
	store  *Store
	name   string
	create bool

	reached bool      // whether the server has ever been
	lost    bool      // whether the last answer was, so that store.token may hold the lease
	sent    time.Time // of the last request

	// The last answer.
	version        int32
	batches, token int64
	holder         string
}

// try takes the lease if it is free. It waits for the server only if it has reached it
// before, so that a wrong address is reported at once.
func (c *claim) try(ctx context.Context) error {
	s := c.store
	var refusal error
	attempt := func(ctx context.Context, conn *pgx.Conn) error {
		if refusal = c.ask(ctx, conn); answerLost(refusal) {
			return refusal
		}
		return nil
	}
	err := s.cluster.once(ctx, s.cluster.Retry, attempt)
	if err != nil && c.reached {
		err = s.cluster.retry(ctx, attempt)
	}
	switch err = cmp.Or(err, refusal); {
	case codeOf(err) == lockNotAvailable:
		return fmt.Errorf("%w by a writer that is in the middle of a write", errs.ErrLocked)
	case err != nil:
		return err
	case c.version != tablesVersion:
		return checkVersion(c.version)
	case c.batches == 0 && !c.create:
		return errNoWorld
	case c.token != s.token:
		return lockedBy(cmp.Or(c.holder, "a writer that has just closed it"))
	}
	s.batches.Store(c.batches)
	s.lease.extend(c.sent.Add(s.cluster.Lease))
	return nil
}

// ask sends the request, and sends it again if what was in its way has gone: a stalled client,
// or a writer that has closed or dropped the world meanwhile.
func (c *claim) ask(ctx context.Context, conn *pgx.Conn) error {
	s := c.store
	if c.reached = true; c.lost {
		if err := exec(ctx, conn, giveBack+`name = $2`, s.token, c.name); err != nil {
			return err
		}
	}
	send := func() error {
		// A request that arrives late must not give the world back to a token that is in use.
		s.token, c.sent = newToken(), time.Now()
		err := scanRow(query(ctx, conn, `SELECT * FROM voxeldb_acquire($1, $2, $3, $4, $5)`,
			c.name, c.create, s.token, s.cluster.Holder, s.cluster.Lease.Microseconds()),
			&c.version, &s.id, &c.batches, &c.token, &c.holder)
		c.lost = answerLost(err)
		return err
	}
	switch err := send(); {
	case codeOf(err) == lockNotAvailable:
		endStalledClients(ctx, conn)
	case err != nil || c.token != 0:
		return err
	}
	return send()
}
