package pgkv

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// Options say how to open a store.
type Options struct {
	ReadOnly, MustExist bool
	LockTimeout         time.Duration
	CacheBytes          int64 // for the values that were last read
	// Preload is a small bucket to fetch at once. ReadAhead is one that is read in order.
	Preload, ReadAhead string
}

// A Store is one world. It implements [kv.Remote] and [kv.WriteCounter].
type Store struct {
	cluster   Cluster
	readAhead string
	sequences sequences
	id        int64
	token     int64 // 0 in a reader

	// state is held for reading through a View, and for writing through a batch. Nobody else
	// writes, so that makes several reads one consistent state.
	state   sync.RWMutex
	batches atomic.Int64 // that are known to have been applied
	values  *valueCache
	written atomic.Uint64
	closed  bool
	failure atomic.Pointer[error] // that ends all writing

	lease lease // of a writer

	reading  sync.Mutex
	snapshot *pgx.Conn // of a reader, in its transaction
}

// Open opens a world's store. A writer creates it if it is missing; it is then empty, and
// does not exist for others until its first batch.
func (c Cluster) Open(ctx context.Context, name string, o Options) (*Store, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	s := &Store{cluster: c, readAhead: o.ReadAhead, values: newValueCache(o.CacheBytes)}
	open := s.acquire
	if o.ReadOnly {
		open = s.beginReading
	}
	if err := open(ctx, name, o); lacksTables(err) {
		return nil, errNoWorld
	} else if err != nil {
		return nil, err
	}
	if o.Preload != "" && !s.Empty() {
		if _, err := s.fetchPage(o.Preload, nil); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

// Empty reports whether nothing has ever been written.
func (s *Store) Empty() bool { return s.batches.Load() == 0 }

func (s *Store) beginReading(ctx context.Context, name string, _ Options) error {
	pooled, err := s.cluster.Pool.Acquire(ctx)
	if err != nil {
		return err
	}
	// Readers that kept their places in the pool could leave writers none.
	s.snapshot = pooled.Hijack()
	var version int32
	var batches int64
	conn := s.snapshot
	_, err = conn.PgConn().Exec(ctx, `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0`).ReadAll()
	if err == nil {
		err = scanRow(query(ctx, conn, `SELECT version, coalesce(id, 0), coalesce(batches, 0)
			FROM voxeldb_version LEFT JOIN voxeldb_worlds ON name = $1`, name), &version, &s.id, &batches)
	}
	if err == nil {
		err = checkVersion(version)
	}
	if s.batches.Store(batches); err == nil && batches == 0 {
		err = errNoWorld
	}
	if err != nil {
		s.endReading()
	}
	return err
}

func (s *Store) endReading() {
	ctx, cancel := context.WithTimeout(context.Background(), s.cluster.patience())
	defer cancel()
	_ = s.snapshot.Close(ctx)
}

// run makes an attempt that only reads.
func (s *Store) run(fn attempt) error {
	if s.snapshot == nil {
		return s.cluster.retry(context.Background(), fn)
	}
	s.reading.Lock()
	defer s.reading.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), s.cluster.Retry)
	defer cancel()
	if err := fn(ctx, s.snapshot); err != nil {
		return lostSnapshotError{err.Error()} // any error ends the transaction
	}
	return nil
}

type lostSnapshotError struct{ cause string }

func (e lostSnapshotError) Error() string {
	return "the reader has lost its snapshot in PostgreSQL; open the world again: " + e.cause
}

func (lostSnapshotError) Unwrap() error { return errs.ErrSnapshotTooOld }

// fail ends all writing, and returns the first reason.
func (s *Store) fail(err error) error {
	s.failure.CompareAndSwap(nil, &err)
	return s.failed()
}

func (s *Store) failed() error {
	if err := s.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// checkRow returns an error unless the world's row shows that this is still its writer,
// and that it has had the expected number of batches.
func (s *Store) checkRow(token, batches, expected int64) error {
	switch {
	case s.snapshot != nil || token == s.token && batches == expected:
		return nil
	case token != s.token:
		return s.fail(fmt.Errorf("%w: its lease lapsed, and another has taken the world over or dropped it", errs.ErrDeposed))
	case batches < expected:
		return s.fail(fmt.Errorf("%w: the server lacks writes that it had acknowledged; it may be a standby that was behind", errs.ErrDeposed))
	}
	return s.fail(errs.ErrOutcomeUnknown) // a batch that was given up on has landed
}

const (
	// maxKeyBytes keeps a row of the primary key within a third of a page.
	maxKeyBytes = 2560
	// maxBatchBytes is well within the gigabyte of one message.
	maxBatchBytes = 768 << 20
	// slowBytesPerSecond is the speed that is allowed for in sending and storing a batch.
	slowBytesPerSecond = 1 << 20
)

// columnsOf returns a batch as the arrays of voxeldb_apply, and its size.
func columnsOf(b kv.Batch) (buckets []string, keys, values, ends [][]byte, bytes int, err error) {
	for _, op := range b {
		switch bytes += len(op.Key) + len(op.Value); {
		case len(op.Key) > maxKeyBytes || bytes > maxBatchBytes:
			err = fmt.Errorf("a write is %w for PostgreSQL", errs.ErrTooLarge)
		case op.Value != nil && (len(op.Key) == 0 || len(op.Value) == 0):
			err = errors.New("a key or a value is empty")
		}
		buckets, keys = append(buckets, op.Bucket), append(keys, append([]byte{}, op.Key...))
		values, ends = append(values, op.Value), append(ends, op.End)
	}
	return buckets, keys, values, ends, bytes, err
}

// Apply implements [kv.Store]. It takes one round trip.
func (s *Store) Apply(b kv.Batch) error {
	if len(b) == 0 {
		s.state.RLock()
		defer s.state.RUnlock()
		return s.writable()
	}
	s.state.Lock()
	defer s.state.Unlock()
	buckets, keys, values, ends, bytes, err := columnsOf(b)
	if err := errors.Join(s.writable(), err); err != nil {
		return err
	}
	var token, batches int64
	var sent time.Time
	next, mayHaveLanded := s.batches.Load()+1, false
	c := s.cluster
	c.Retry += time.Duration(bytes) * time.Second / slowBytesPerSecond
	err = c.retry(context.Background(), func(ctx context.Context, conn *pgx.Conn) error {
		sent = time.Now()
		err := scanRow(query(ctx, conn, `SELECT * FROM voxeldb_apply($1, $2, $3, $4, $5, $6, $7, $8)`,
			s.id, s.token, next, s.cluster.Lease.Microseconds(), buckets, keys, values, ends), &token, &batches)
		mayHaveLanded = mayHaveLanded || answerLost(err)
		return err
	})
	if err == nil {
		err = s.checkRow(token, batches, next)
	}
	// A successor's first batch takes the same number, so only a lower one proves that this never
	// landed. A world that has been dropped has no number.
	neverLanded := errors.Is(err, errs.ErrDeposed) && 0 < batches && batches < next
	if err != nil && mayHaveLanded && !neverLanded {
		err = unknownOutcomeError{err}
		s.failure.Store(&err)
	}
	if err != nil {
		return err
	}
	s.batches.Store(next)
	s.written.Add(uint64(bytes))
	s.lease.extend(sent.Add(s.cluster.Lease))
	s.values.apply(b)
	return nil
}

type unknownOutcomeError struct{ cause error }

func (e unknownOutcomeError) Error() string {
	return "the last write may or may not have been saved; reopen the world: " + e.cause.Error()
}

func (e unknownOutcomeError) Unwrap() []error { return []error{errs.ErrOutcomeUnknown, e.cause} }

func (s *Store) writable() error {
	switch {
	case s.closed:
		return errs.ErrClosed
	case s.snapshot != nil:
		return errs.ErrReadOnly
	}
	return s.failed()
}

// BytesWritten implements [kv.WriteCounter].
func (s *Store) BytesWritten() uint64 { return s.written.Load() }

// Close implements [kv.Store]. A lease that cannot be given back lapses by itself.
func (s *Store) Close() error {
	s.state.Lock()
	defer s.state.Unlock()
	if s.closed {
		return errs.ErrClosed
	}
	s.closed = true
	s.values.Clear()
	if s.snapshot != nil {
		s.endReading()
	} else {
		s.release()
	}
	return nil
}
