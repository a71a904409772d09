package store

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
	s, space := w.engine.Stats(), w.engine.Space()
	var tokens []TokenStats
	for _, usage := range w.residency.Usage() {
		tokens = append(tokens, TokenStats(usage))
	}
	return Stats{
		LastCommit: s.Visible, DurableCommit: s.Durable, Commits: s.Commits, Checkpoints: s.Checkpoints,
		CacheBytes: s.Bytes, DirtyBytes: s.DirtyBytes, SnapshotBytes: s.OldBytes, JournalBytes: s.JournalBytes,
		CacheHits: s.Hits, CacheMisses: s.Misses, HeldBytes: s.HeldBytes, Tokens: tokens,
		FileBytes: space.FileBytes, FreeBytes: space.FreeBytes,
	}
}
