// Package latency counts durations in histograms, with no lock and no allocation.
package latency

import (
	"math/bits"
	"sync/atomic"
	"time"
)

// Buckets is the number of bounded buckets in a [Histogram].
const Buckets = 26

// Bound returns the longest duration in a bucket: 1 µs in the first, and then
// twice as much in each.
func Bound(bucket int) time.Duration { return time.Microsecond << bucket }

// A Histogram is safe for concurrent use. The zero value is empty.
type Histogram struct {
	counts [Buckets + 1]atomic.Uint64 // the last has no bound
	total  atomic.Int64
}

// Add counts one duration.
func (h *Histogram) Add(d time.Duration) {
	bucket := bits.Len64(uint64(max(d-1, 0) / time.Microsecond))
	h.counts[min(bucket, Buckets)].Add(1)
	h.total.Add(int64(d))
}

// A Summary is what a [Histogram] has counted.
type Summary struct {
	Count  uint64
	Total  time.Duration
	Within [Buckets]uint64 // how many were no longer than each [Bound]
}

// Summary returns the counts so far.
func (h *Histogram) Summary() (s Summary) {
	for i := range s.Within {
		s.Count += h.counts[i].Load()
		s.Within[i] = s.Count
	}
	s.Count += h.counts[Buckets].Load()
	s.Total = time.Duration(h.total.Load())
	return s
}

// origin lets a Stopwatch read only the monotonic clock. time.Now reads two.
var origin = time.Now()

// A Stopwatch times consecutive steps.
type Stopwatch struct{ last time.Duration }

// Start returns a running Stopwatch.
func Start() Stopwatch { return Stopwatch{time.Since(origin)} }

// Lap returns the time since the start or the previous Lap.
func (s *Stopwatch) Lap() time.Duration {
	previous := s.last
	s.last = time.Since(origin)
	return s.last - previous
}
