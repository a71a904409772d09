package pgkv

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// codeOf returns the SQLSTATE of an error that the server sent, or "".
func codeOf(err error) string {
	if sent, ok := errors.AsType[*pgconn.PgError](err); ok {
		return sent.Code
	}
	return ""
}

// SQLSTATEs, and their classes.
const (
	undefinedTable    = "42P01"
	undefinedFunction = "42883"
	lockNotAvailable  = "55P03"
	readOnlyServer    = "25006"
	tooManyClients    = "53300"

	connectionClass = "08"
	rollbackClass   = "40"
	operatorClass   = "57"
)

func lacksTables(err error) bool {
	return codeOf(err) == undefinedTable || codeOf(err) == undefinedFunction
}

// answerLost reports whether a statement that ended with err may have committed, or still may.
// Only an ordinary error from the server rules that out. A FATAL or PANIC one can come in the
// middle of a commit, and a pooler reports the loss of its own connection as an ordinary one.
func answerLost(err error) bool {
	sent, ok := errors.AsType[*pgconn.PgError](err)
	return err != nil && (!ok || sent.SeverityUnlocalized != "ERROR" || strings.HasPrefix(sent.Code, connectionClass))
}

// isTransient reports whether another try could succeed: the connection was lost, a lock was
// held, or the server is restarting, full of clients or not yet promoted.
func isTransient(err error) bool {
	code := codeOf(err)
	if _, connecting := errors.AsType[*pgconn.ConnectError](err); !connecting && answerLost(err) {
		return true
	}
	return code == "" || code == lockNotAvailable || code == readOnlyServer || code == tooManyClients ||
		strings.HasPrefix(code, connectionClass) || strings.HasPrefix(code, rollbackClass) || strings.HasPrefix(code, operatorClass)
}

// An attempt runs statements that are safe to repeat.
type attempt func(context.Context, *pgx.Conn) error

// once makes an attempt on a connection from the pool. Getting that and using it may each take
// as long as timeout. After a failure it removes what would make the next attempt fail too.
func (c Cluster) once(ctx context.Context, timeout time.Duration, fn attempt) error {
	acquiring, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	conn, err := c.Pool.Acquire(acquiring)
	if err != nil {
		return err
	}
	defer conn.Release()
	running, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	switch err = fn(running, conn.Conn()); {
	case ctx.Err() != nil:
	case codeOf(err) == lockNotAvailable:
		endStalledClients(running, conn.Conn())
	case answerLost(err) || codeOf(err) == readOnlyServer:
		// The pool would keep its place until a dead host had had time to answer. The idle
		// connections lead to the same host, and each would cost an attempt.
		_ = conn.Hijack().Close(running)
		c.Pool.Reset()
	}
	return err
}

// endStalledClients ends the sessions that have written a world's row and then stopped or lost
// their network just before the last bytes of the statement, which commit it. No timeout of the
// server covers that wait. It can end only those of the same role.
func endStalledClients(ctx context.Context, conn *pgx.Conn) {
	_ = exec(ctx, conn, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE datname = current_database() AND state = 'active' AND wait_event = 'ClientRead' AND backend_xid IS NOT NULL
			AND query_start < now() - current_setting('lock_timeout')::interval
			AND pid IN (SELECT pid FROM pg_locks WHERE relation = to_regclass('voxeldb_worlds'))`)
}

// retry makes attempts until one succeeds or fails for good, or c.Retry has passed. One that
// runs out of time gives the next twice as long, so that a silent connection is given up early
// and a slow statement still ends.
func (c Cluster) retry(ctx context.Context, fn attempt) error {
	const firstPause, longestPause = 5 * time.Millisecond, 250 * time.Millisecond
	deadline, timeout := time.Now().Add(c.Retry), c.Retry/6
	for tries, pause := 1, firstPause; ; tries, pause = tries+1, min(2*pause, longestPause) {
		began := time.Now()
		err := c.once(ctx, timeout, fn)
		if err == nil || !isTransient(err) || ctx.Err() != nil {
			return err
		}
		// A process that was paused past the deadline has not yet had its second try.
		if tries > 1 && time.Now().After(deadline) {
			// It is not wrapped, or callers would take a timeout for that of their own context.
			return fmt.Errorf("gave up on PostgreSQL after %v: %s", c.Retry, err.Error())
		}
		if time.Since(began) >= timeout {
			timeout *= 2
		}
		time.Sleep(pause)
	}
}
