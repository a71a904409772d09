// Package journal stores commits as compact lists of edits, until a checkpoint
// has folded them into the items that they change.
package journal

import (
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// A Journal holds the commits since the last checkpoint. One goroutine may append
// while another settles and drops.
type Journal interface {
	// Replay calls fn on each commit after checkpoint, up to the head. It is for
	// recovery, and must come before any write. A missing commit is ErrCorrupt.
	Replay(checkpoint uint64, fn func(commit uint64, rec Record) error) error

	// Settle makes sure that a later Replay would find just what this one did, even
	// after a power cut. It must succeed before anything else is written to the
	// store. Append and Drop call it, and it does nothing once it has succeeded.
	Settle() error

	// Append adds the commits that follow the head, and returns once they are
	// durable. It fails as [kv.Store.Apply] does.
	Append(Group) error

	// Drop removes the commits up to one that ends a group. It passes the writes that
	// do so to apply, which must store them atomically with the checkpoint.
	Drop(through uint64, apply func(kv.Batch) error) error

	// Finish leaves the journal as that of a closed world. It does not close the store.
	Finish() error
}

// A Group is consecutive commits that are written together.
type Group struct {
	First   uint64
	Records []Record
	// Needs is the oldest version of the format that can hold the records, or 0 for
	// any. The world's version rises to it as they land.
	Needs disk.Version
}

func (g Group) last() uint64 { return g.First + uint64(len(g.Records)) - 1 }

// Config is what a [Journal] works with.
type Config struct {
	Store *disk.Versioned
	World [16]byte // the ID in its header
	// RingBytes, unless it is 0, asks for a write-ahead ring of that size. It is a
	// multiple of 8 KiB and at least 16 KiB, and the store must be a [kv.Overwriter].
	RingBytes int
}

// Open reads the end of a world's journal, and writes nothing. The head's epochs end
// with a new one, for the commits to come. A ring that the world was left with is
// read whether or not c asks for one.
func Open(c Config) (Journal, Head, error) {
	var (
		head   Head
		groups []RingGroup
	)
	err := c.Store.View(func(r kv.Reader) (err error) {
		if head, err = ReadHead(r); err == nil {
			groups, err = head.ReadRing(r, c.World)
		}
		return err
	})
	if err != nil {
		return nil, Head{}, err
	}
	stored := head
	for _, g := range groups {
		if err := g.follows(head.Commit); err != nil {
			return nil, Head{}, err
		}
		head.Commit = g.Commit
	}
	// The View's own error is an unreadable page of the ring, which a closed world does not need.
	_ = c.Store.View(func(r kv.Reader) error {
		err = CheckEnd(r, c.World, head.Commit)
		return nil
	})
	if err != nil {
		return nil, Head{}, err
	}
	head.Epochs = head.Epochs.Extend(head.Commit + 1)
	base := plain{store: c.Store, head: stored.Commit, epochs: head.Epochs}
	if c.RingBytes == 0 && stored.ring == (ringID{}) {
		return &base, head, nil
	}
	return newRing(c, base, stored.ring, groups), head, nil
}
