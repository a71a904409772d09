package repair

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/schema"
)

// A journalEnd is the stored head of a journal, and what the write-ahead ring adds to it.
type journalEnd struct {
	head       journal.Head
	ring       []journal.RingGroup // in order
	ringDamage error               // why the ring cannot be read, or does not agree with the head
}

// readEnd returns the end of the journal in t. It fails only if the head is damaged.
func readEnd(t *tree, world [16]byte, worldKnown bool) (end journalEnd, err error) {
	if end.head, err = journal.ReadBareHead(t); err != nil {
		return journalEnd{}, err
	}
	if end.ring, end.ringDamage = end.head.ReadRing(t, world); end.ringDamage != nil && !worldKnown {
		end.ringDamage = errs.Corrupt("the write-ahead ring cannot be checked without the world's header")
	}
	if end.ringDamage == nil {
		end.ringDamage = journal.CheckEnd(t, world, end.last())
	}
	return end, nil
}

// last returns the last commit.
func (e journalEnd) last() uint64 {
	if len(e.ring) == 0 {
		return e.head.Commit
	}
	return e.ring[len(e.ring)-1].Commit
}

// starts returns, in order, the commits with which a group of the journal starts.
func (e journalEnd) starts(ctx context.Context, t *tree) []uint64 {
	commits := commitsIn(ctx, t, schema.BucketJournal)
	for _, g := range e.ring {
		commits = append(commits, g.First)
	}
	return sortedSet(commits)
}

// group returns the group that starts with a commit, from the ring or the bucket.
func (e journalEnd) group(t *tree, first uint64) (seal.Value, error) {
	i, found := slices.BinarySearchFunc(e.ring, first, func(g journal.RingGroup, first uint64) int { return cmp.Compare(g.First, first) })
	if found {
		return e.ring[i].Value, nil
	}
	return seal.Get(t, schema.BucketJournal, journal.GroupKind, withoutSegment(journal.Key(first)))
}

// carveRings looks through the whole file for groups that were written to a ring since
// the checkpoint, and returns them by their first commit. Those that the stored head
// leads to count as current. The others were spilled, or the head is lost.
func (b *baseline) carveRings() map[uint64]version {
	const window = 1 << 20
	header, worldKnown := b.header()
	groups := map[uint64]version{}
	for start := int64(0); start < b.file.size && b.ctx.Err() == nil; start += window {
		for g := range journal.CarveRing(b.file.read(start, window+journal.MaxFrameBytes)) {
			if g.First > b.state.Checkpoint && (g.World == header.ID || !worldKnown) && !groups[g.First].current {
				g.Payload = bytes.Clone(g.Payload)
				groups[g.First] = version{g.Value, b.end.head.Continues(g)}
			}
		}
	}
	return groups
}
