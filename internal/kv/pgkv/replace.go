package pgkv

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// A hidden world is one that is being built to replace another, or one that has been replaced.
// It has a random name, and its count of batches is negative, so nothing lists it. It has
// no lease of its own, but the token of the writer that builds it, and is abandoned once that
// writer has no lease.
const firstHiddenBatch = int64(-1) << 62

func hiddenName() string { return "voxeldb-stage-" + rand.Text() }

// Replace implements [kv.Hosted]. It also deletes what killed replacements of any world have left.
func (s *Store) Replace(ctx context.Context, keepAs string, fill func(kv.Store) error) error {
	if keepAs != "" {
		if err := checkName(keepAs); err != nil {
			return fmt.Errorf("keeping the original: %w", err)
		}
	}
	if err := s.Apply(nil); err != nil {
		return err
	}
	s.cluster.sweep(ctx, 0)
	hidden, err := s.createHidden(ctx)
	if err == nil {
		if err = fill(hidden); err == nil {
			err = ctx.Err()
		}
	}
	if err == nil {
		err = s.swap(hidden, keepAs)
	}
	// This runs after an interruption too. What it has no time for is left to the next replacement.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.cluster.Retry)
	defer cancel()
	s.cluster.sweep(ctx, s.token)
	return err
}

// createHidden returns an empty Store, which must not be closed.
func (s *Store) createHidden(ctx context.Context) (*Store, error) {
	hidden := &Store{cluster: s.cluster, token: s.token, values: newValueCache(0)}
	hidden.batches.Store(firstHiddenBatch)
	return hidden, s.cluster.retry(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		return scanRow(query(ctx, conn, `INSERT INTO voxeldb_worlds (name, batches, token) VALUES ($1, $2, $3) RETURNING id`,
			hiddenName(), firstHiddenBatch, s.token), &hidden.id)
	})
}

// swap gives a hidden world the name of s. Only the two rows of the worlds change, in one statement.
func (s *Store) swap(hidden *Store, keepAs string) error {
	keep := keepAs != ""
	if !keep {
		keepAs = hiddenName()
	}
	var swapped, mayHaveLanded bool
	err := s.cluster.retry(context.Background(), func(ctx context.Context, conn *pgx.Conn) error {
		err := scanRow(query(ctx, conn, `
			WITH held AS (
				SELECT id, name FROM voxeldb_worlds WHERE token = $1 AND (id = $2 OR id = $3 AND batches = $4) FOR UPDATE),
			moved AS (
				UPDATE voxeldb_worlds SET name = $5, batches = CASE WHEN $6 THEN batches ELSE -1 END, token = CASE WHEN $6 THEN token ELSE 0 END
				WHERE id = $2 AND (SELECT count(*) FROM held) = 2 RETURNING id),
			named AS (
				UPDATE voxeldb_worlds w SET name = held.name, batches = 1, token = 0, lease_until = '-infinity'
				FROM held JOIN moved USING (id) WHERE w.id = $3 RETURNING w.id)
			SELECT EXISTS (SELECT FROM named)`,
			s.token, s.id, hidden.id, hidden.batches.Load(), keepAs, keep), &swapped)
		if err == nil && !swapped && mayHaveLanded {
			// An earlier attempt may be the one that landed. This writes, so that it waits for a synchronous standby.
			err = scanRow(query(ctx, conn, `WITH found AS (UPDATE voxeldb_worlds SET batches = batches WHERE id = $1 AND batches > 0 RETURNING id)
				SELECT EXISTS (SELECT FROM found)`, hidden.id), &swapped)
		}
		mayHaveLanded = mayHaveLanded || answerLost(err)
		return err
	})
	if err == nil && !swapped {
		err = fmt.Errorf("%w: its lease lapsed before the world was replaced", errs.ErrDeposed)
	}
	if err != nil && mayHaveLanded { // a successor may have replaced the new world in turn
		return unknownOutcomeError{err}
	}
	return err
}

// sweep deletes, as far as it can, the hidden worlds that are abandoned or have a token.
func (c Cluster) sweep(ctx context.Context, token int64) {
	// Their writers are deposed first, so that the deletion misses no row of a batch in progress.
	_ = c.checked(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		err := exec(ctx, conn, `UPDATE voxeldb_worlds SET token = 0 WHERE id IN (
			SELECT id FROM voxeldb_worlds h WHERE batches < 0 AND (token = $1 OR NOT EXISTS (
				SELECT FROM voxeldb_worlds w WHERE w.token = h.token AND w.batches >= 0 AND w.lease_until > clock_timestamp()))
			FOR UPDATE SKIP LOCKED)`, token)
		if err != nil {
			return err
		}
		return exec(ctx, conn, `WITH gone AS (
				DELETE FROM voxeldb_worlds WHERE id IN (SELECT id FROM voxeldb_worlds WHERE batches < 0 AND token = 0 FOR UPDATE SKIP LOCKED) RETURNING id)
			DELETE FROM voxeldb_data WHERE world = ANY (ARRAY(SELECT id FROM gone))`)
	})
}
