package journal

import (
	"encoding/binary"
	"fmt"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/schema"
)

// The kinds of seal that hold commits.
const (
	GroupKind = 'j'
	AsideKind = 'a'
)

// MaxGroupBytes is the most that the records of one group may take, lengths included.
const MaxGroupBytes = seal.MaxPayloadBytes

func commitKey(commit uint64) []byte { return binary.BigEndian.AppendUint64(nil, commit) }

// PutGroup adds the records of consecutive commits, starting at first, to b.
func PutGroup(b *kv.Batch, first uint64, records []Record) {
	payload := appendPayload(make([]byte, 0, payloadBytes(records)), records)
	last := first + uint64(len(records)) - 1
	seal.Put(b, schema.BucketJournal, commitKey(first), seal.Value{Kind: GroupKind, Commit: last, Payload: payload})
}

// appendPayload appends the payload of a group.
func appendPayload(dst []byte, records []Record) []byte {
	for _, rec := range records {
		dst = wire.AppendBytes(dst, rec)
	}
	return dst
}

// payloadBytes returns the length of what appendPayload appends.
func payloadBytes(records []Record) (size int) {
	var length [binary.MaxVarintLen64]byte
	for _, rec := range records {
		size += binary.PutUvarint(length[:], uint64(len(rec))) + len(rec)
	}
	return size
}

// dropThrough removes the commits up to one that ends a group. Only a prefix of
// the journal may ever go: replay needs every later commit.
func dropThrough(b *kv.Batch, commit uint64) {
	b.DeleteRange(schema.BucketJournal, commitKey(0), commitKey(commit+1))
}

// Aside is, by commit, the entries that could not be applied because their items
// were damaged. They are kept for salvage.
type Aside map[uint64]Record

// Add adds an entry of a commit.
func (a *Aside) Add(commit uint64, e Entry) {
	if *a == nil {
		*a = Aside{}
	}
	(*a)[commit] = (*a)[commit].Append(e)
}

// Put adds a to b, which must be the batch that drops those commits from the journal.
func (a Aside) Put(b *kv.Batch) {
	for commit, rec := range a {
		seal.Put(b, schema.BucketAside, commitKey(commit), seal.Value{Kind: AsideKind, Commit: commit, Payload: rec})
	}
}

// replayBucket calls fn on each commit after checkpoint. A bucket that does not hold
// exactly those up to head is ErrCorrupt.
func replayBucket(store kv.Store, checkpoint, head uint64, fn func(commit uint64, rec Record) error) error {
	commit := checkpoint
	for commit < head {
		var group seal.Value
		err := store.View(func(r kv.Reader) (err error) {
			group, err = seal.Get(r, schema.BucketJournal, GroupKind, commitKey(commit+1))
			return err
		})
		if err != nil {
			return atCommit(commit+1, err)
		}
		if err := replayGroup(group, commit+1, fn); err != nil {
			return err
		}
		commit = group.Commit
	}
	return store.View(func(r kv.Reader) error {
		beyond := commit != head
		err := r.Scan(schema.BucketJournal, commitKey(head+1), func(_, _ []byte) bool {
			beyond = true
			return false
		})
		if beyond {
			return errs.Corrupt("the journal goes beyond its head, commit %d", head)
		}
		return err
	})
}

// replayGroup calls fn on each commit of a group.
func replayGroup(group seal.Value, first uint64, fn func(commit uint64, rec Record) error) error {
	records, err := Split(group, first)
	if err != nil {
		return atCommit(first, err)
	}
	for i, rec := range records {
		if err := fn(first+uint64(i), rec); err != nil {
			return atCommit(first+uint64(i), err)
		}
	}
	return nil
}

func atCommit(commit uint64, err error) error {
	return fmt.Errorf("journal at commit %d: %w", commit, err)
}
