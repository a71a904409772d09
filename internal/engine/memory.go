package engine

import (
	"context"

	"github.com/voxeldb/voxeldb/internal/format/bulk"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/memkv"
)

// OpenMemory returns a new, empty world that lasts until it is closed. Its checkpoints
// compress what the cache has no room for into a store in memory. It ignores
// SyncInterval and RingBytes, and has no goroutine while it is idle.
func OpenMemory(header disk.Header, c Config) (*Engine, error) { return openMemory(header, c, nil) }

// openMemory returns a fork of from or, if that is nil, an empty world.
func openMemory(header disk.Header, c Config, from *template) (*Engine, error) {
	store, start := memkv.New(), bulk.Empty(header)
	if from != nil {
		// With epochs of its own, no cursor of the template is one of the fork.
		start = bulk.After(header, from.base.Pin.Commit())
	}
	if _, err := bulk.Write(context.Background(), store, start, nil); err != nil {
		return nil, err
	}
	c.SyncInterval, c.RingBytes, c.inMemory = 0, 0, true
	return open(store, c, from)
}

// noJournal is the journal of a world in memory, which is never replayed.
type noJournal struct{ format *disk.Versioned }

func (noJournal) Replay(uint64, func(uint64, journal.Record) error) error { return nil }
func (noJournal) Settle() error                                           { return nil }
func (j noJournal) Append(g journal.Group) error                          { return j.format.ApplyAs(g.Needs, nil) }
func (noJournal) Drop(_ uint64, apply func(kv.Batch) error) error         { return apply(nil) }
func (noJournal) Finish() error                                           { return nil }
