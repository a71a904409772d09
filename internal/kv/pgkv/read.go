package pgkv

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// View implements [kv.Store].
func (s *Store) View(fn func(kv.Reader) error) error {
	s.state.RLock()
	defer s.state.RUnlock()
	if s.closed {
		return errs.ErrClosed
	}
	return fn(reader{s})
}

type row struct {
	bucket     string
	key, value []byte
}

// fetch returns the rows of a subquery in order of key, if the world is still as this
// Store left it. The subquery may use w, the world's row, and arguments from $2 on. It gives
// an empty value for one that it leaves out, since none that is stored is empty.
func (s *Store) fetch(subquery string, args ...any) (rows []row, err error) {
	var token, batches int64
	err = s.run(func(ctx context.Context, conn *pgx.Conn) error {
		var r row
		rows, token, batches = nil, 0, 0 // which is what a world that has been dropped leaves
		_, err := pgx.ForEachRow(query(ctx, conn, `SELECT w.token, w.batches, coalesce(r.bucket, ''), r.key, r.value
			FROM voxeldb_worlds w LEFT JOIN LATERAL (`+subquery+`) r ON true WHERE w.id = $1`, append([]any{s.id}, args...)...),
			[]any{&token, &batches, &r.bucket, &r.key, &r.value}, func() error {
				if r.value != nil {
					rows = append(rows, r)
				}
				return nil
			})
		return err
	})
	if err == nil {
		err = s.checkRow(token, batches, s.batches.Load())
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(rows, func(a, b row) int { return bytes.Compare(a.key, b.key) })
	for _, r := range rows {
		if len(r.value) > 0 {
			s.values.put(address{r.bucket, string(r.key)}, r.value)
		}
	}
	return rows, nil
}

// fetchAll brings values to hand until they exceed a budget of bytes, and notes which are missing.
func (s *Store) fetchAll(wanted []address, budget int64) ([]row, error) {
	buckets, keys, missing := make([]string, len(wanted)), make([][]byte, len(wanted)), map[address]bool{}
	for i, at := range wanted {
		buckets[i], keys[i], missing[at] = at.bucket, []byte(at.key), true
	}
	rows, err := s.fetch(`SELECT d.bucket, d.key,
			CASE WHEN sum(octet_length(value)) OVER (ROWS UNBOUNDED PRECEDING) - octet_length(value) <= $4 THEN value ELSE '' END AS value
		FROM unnest($2, $3) k (bucket, key),
		LATERAL (SELECT bucket, key, value FROM voxeldb_data WHERE world = w.id AND bucket = k.bucket AND key = k.key LIMIT 1) d`, buckets, keys, budget)
	if err != nil {
		return nil, err
	}
	for _, r := range rows {
		delete(missing, address{r.bucket, string(r.key)})
	}
	for at := range missing {
		s.values.put(at, nil)
	}
	return rows, nil
}

// fetchPage returns the next rows of a bucket, from start on: at least one, if there is any.
func (s *Store) fetchPage(bucket string, start []byte) ([]row, error) {
	return s.fetchUpTo(2048, bucket, start)
}

// fetchUpTo is fetchPage with a limit on the number of rows.
func (s *Store) fetchUpTo(limit int64, bucket string, start []byte) ([]row, error) {
	return s.fetch(`SELECT bucket, key, value FROM (
		SELECT bucket, key, value, sum(octet_length(value)) OVER (ORDER BY key) - octet_length(value) AS before
		FROM voxeldb_data WHERE world = w.id AND bucket = $2 AND key >= $3 ORDER BY key LIMIT $4) page
		WHERE before < 1048576`, bucket, append([]byte{}, start...), limit)
}

type reader struct{ *Store }

func (r reader) Get(bucket string, key []byte) ([]byte, error) {
	at := address{bucket, string(key)}
	if err := r.fetchAhead(at); err != nil {
		return nil, err
	}
	if value, found := r.values.Get(at); found {
		return value, nil
	}
	var rows []row
	var err error
	if bucket == r.readAhead {
		rows, err = r.fetchPage(bucket, key)
	} else {
		rows, err = r.fetchAll([]address{at}, 0)
	}
	if len(rows) == 0 || !bytes.Equal(rows[0].key, key) {
		return nil, err
	}
	return rows[0].value, nil
}

func (r reader) Scan(bucket string, start []byte, fn func(key, value []byte) bool) error {
	for {
		rows, err := r.fetchPage(bucket, start)
		if len(rows) == 0 {
			return err
		}
		for _, row := range rows {
			if !fn(row.key, row.value) {
				return nil
			}
		}
		start = append(slices.Clip(rows[len(rows)-1].key), 0)
	}
}

// Prefetch implements [kv.Remote]. It stops once it has filled the cache.
func (s *Store) Prefetch(fn func(kv.Reader)) {
	const mostRounds, mostKeys = 8, 1024
	room := s.values.Capacity()
	for round, more := 0, true; more && round < mostRounds; round++ {
		more = false
		// Each round is a View of its own, so that a commit waits for only one round trip.
		_ = s.View(func(kv.Reader) error {
			p := probe{s.values, map[address]struct{}{}}
			if fn(p); len(p.missed) == 0 {
				return nil
			}
			wanted := slices.Collect(maps.Keys(p.missed))
			rows, err := s.fetchAll(wanted[:min(len(wanted), mostKeys)], room)
			for _, r := range rows {
				room -= int64(len(r.value))
			}
			more = err == nil && room > 0
			return err
		})
	}
}

var errNotAtHand = errors.New("the value has not been fetched")

// A probe reads only what is at hand, and notes the rest.
type probe struct {
	values *valueCache
	missed map[address]struct{}
}

func (p probe) Get(bucket string, key []byte) ([]byte, error) {
	at := address{bucket, string(key)}
	value, found := p.values.Get(at)
	if !found {
		p.missed[at] = struct{}{}
		return nil, errNotAtHand
	}
	return value, nil
}

func (probe) Scan(string, []byte, func(_, _ []byte) bool) error { return errNotAtHand }
