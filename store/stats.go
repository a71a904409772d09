package store

import (
	"time"

	"github.com/voxeldb/voxeldb/internal/base/latency"
)

// Stats describes a running world. Counts start when it is opened.
type Stats struct {
	LastCommit    uint64 // the number of the commit that a new View sees
	DurableCommit uint64 // the number of the last commit on disk
	Commits       uint64
	Checkpoints   uint64

	CacheBytes    int64  // in use, of Options.CacheBytes
	DirtyBytes    int64  // in memory and in the journal, awaiting a checkpoint
	SnapshotBytes int64  // of superseded data that open Views and checkpoints need
	JournalBytes  int64  // written or waiting to be, since the last checkpoint
	CacheHits     uint64 // by finished transactions
	CacheMisses   uint64

	// The size of the file, and how much of it holds nothing. Later writes reuse free
	// space, and compacting returns it. Both are 0 if the file is closed or unreadable.
	FileBytes, FreeBytes int64

	HeldBytes int64        // of Options.HeldBytes
	Tokens    []TokenStats // those that hold anything, largest first

	// WriterWait is the time from the call of Update to the start of its function. It is spent
	// waiting for other Updates, and for a checkpoint if the cache or the journal is full.
	WriterWait Latency
	// CommitLatency is the time from the end of that function until the commit is visible, for
	// Updates that changed something. It and WriterWait include the commits of generated chunks.
	CommitLatency Latency
	// SyncLatency is the time to write and sync one group of commits.
	SyncLatency Latency
	// CheckpointTime is the time to store all the changed chunks and empty the journal.
	CheckpointTime Latency

	Evictions    uint64 // of chunks and other values from the cache
	BytesWritten uint64 // to the file, by commits and checkpoints

	// Failed checkpoints and deferred syncs. The last one stays here after it has been
	// reported as [ErrBackground], and after a retry has succeeded.
	BackgroundErrors      uint64
	LastBackgroundError   string
	LastBackgroundErrorAt time.Time
}

// A Latency is a cumulative histogram of durations, as Prometheus has them. Every
// figure only grows, so the difference of two readings describes the time between them.
type Latency struct {
	Count   uint64
	Total   time.Duration
	Buckets []LatencyBucket // in order; the bounds double from 1 µs to about 34 s
}

// A LatencyBucket counts the durations of at most UpTo, those of earlier buckets included.
type LatencyBucket struct {
	UpTo  time.Duration
	Count uint64
}

func latencyOf(s latency.Summary) Latency {
	l := Latency{Count: s.Count, Total: s.Total, Buckets: make([]LatencyBucket, len(s.Within))}
	for i, count := range s.Within {
		l.Buckets[i] = LatencyBucket{latency.Bound(i), count}
	}
	return l
}

// TokenStats is what one [Token] holds.
type TokenStats struct {
	Name                   string
	Chunks, Regions, Tiles int   // acquired as such; the box counts as its chunks
	Bytes                  int64 // including what other tokens hold too
	Abandoned              bool  // the token is unreachable, so this will never be released
}

// Stats returns the present figures.
func (w *World) Stats() Stats {
	s, space, m := w.engine.Stats(), w.engine.Space(), w.engine.Metrics()
	var tokens []TokenStats
	for _, usage := range w.residency.Usage() {
		tokens = append(tokens, TokenStats(usage))
	}
	return Stats{
		LastCommit: s.Visible, DurableCommit: s.Durable, Commits: s.Commits, Checkpoints: s.Checkpoints,
		CacheBytes: s.Bytes, DirtyBytes: s.DirtyBytes, SnapshotBytes: s.OldBytes, JournalBytes: s.JournalBytes,
		CacheHits: s.Hits, CacheMisses: s.Misses, HeldBytes: s.HeldBytes, Tokens: tokens,
		FileBytes: space.FileBytes, FreeBytes: space.FreeBytes,
		WriterWait: latencyOf(m.WriterWait), CommitLatency: latencyOf(m.Commit),
		SyncLatency: latencyOf(m.Sync), CheckpointTime: latencyOf(m.Checkpoint),
		Evictions: m.Evictions, BytesWritten: m.BytesWritten,
		BackgroundErrors: m.Failures.Count, LastBackgroundError: m.Failures.Last, LastBackgroundErrorAt: m.Failures.LastAt,
	}
}
