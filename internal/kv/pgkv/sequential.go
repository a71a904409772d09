package pgkv

import "sync"

// sequences notices the buckets whose keys are being read in order, as by a backup, so that
// each value does not cost a round trip. The zero value is ready, and safe for concurrent use.
type sequences struct {
	mu      sync.Mutex
	buckets map[string]sequence
}

type sequence struct {
	last   string
	length int64 // the keys that have been read in ascending order
	used   int64 // of those, since the last fetch
}

// note records a read, and returns how many rows are worth fetching from its key on: twice as
// many as were used of the last fetch, so that a sparse sequence wastes little.
func (s *sequences) note(at address, atHand bool) (rows int64) {
	const leastLength, mostRows = 8, 2048
	s.mu.Lock()
	defer s.mu.Unlock()
	q := s.buckets[at.bucket]
	switch {
	case at.key < q.last:
		q = sequence{last: at.key}
	case at.key > q.last:
		q = sequence{at.key, q.length + 1, q.used + 1}
	}
	if !atHand {
		if q.length >= leastLength {
			rows = min(2*q.used, mostRows)
		}
		q.used = 0
	}
	if s.buckets == nil {
		s.buckets = map[string]sequence{}
	}
	s.buckets[at.bucket] = q
	return rows
}

// fetchAhead brings to hand the values from a key on, if a reader is reading them in order. A
// writer does not, as that would evict what it has prefetched.
func (s *Store) fetchAhead(at address) error {
	if s.snapshot == nil || at.bucket == s.readAhead {
		return nil
	}
	_, atHand := s.values.Get(at)
	if rows := s.sequences.note(at, atHand); rows > 0 {
		_, err := s.fetchUpTo(rows, at.bucket, []byte(at.key))
		return err
	}
	return nil
}
