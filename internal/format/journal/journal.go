// Package journal stores commits as compact lists of edits, until a checkpoint
// has folded them into the items that they change.
package journal

import (
	"encoding/binary"
	"fmt"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/epoch"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/schema"
)

// The kinds of seal that hold commits.
const (
	GroupKind = 'j'
	AsideKind = 'a'
)

const (
	epochsKind = 'h'

	headKey = "head"
)

// MaxGroupBytes is the most that the records of one group may take, lengths included.
const MaxGroupBytes = seal.MaxPayloadBytes

func commitKey(commit uint64) []byte { return binary.BigEndian.AppendUint64(nil, commit) }

// PutGroup adds the records of consecutive commits, starting at first, to b.
func PutGroup(b *kv.Batch, first uint64, records []Record) {
	size := 0
	for _, rec := range records {
		size += binary.MaxVarintLen32 + len(rec)
	}
	payload := make([]byte, 0, size)
	for _, rec := range records {
		payload = wire.AppendBytes(payload, rec)
	}
	last := first + uint64(len(records)) - 1
	seal.Put(b, schema.BucketJournal, commitKey(first), seal.Value{Kind: GroupKind, Commit: last, Payload: payload})
}

// PutHead records the last commit, so that a lost end of the journal is noticed.
func PutHead(b *kv.Batch, head uint64, h epoch.List) {
	disk.PutMeta(b, headKey, head, binary.BigEndian.AppendUint64(nil, h.EpochOf(head)))
}

// PutEpochs records the list of epochs. It goes with the first commit of each epoch.
func PutEpochs(b *kv.Batch, h epoch.List) {
	seal.Put(b, schema.BucketCatalog, []byte(disk.EpochsPrefix), seal.Value{Kind: epochsKind, Commit: h[len(h)-1].First, Payload: h.Append(nil)})
}

// DropThrough removes the commits up to one that ends a group. Only a prefix of
// the journal may ever go: replay needs every later commit.
func DropThrough(b *kv.Batch, commit uint64) {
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

// ReadHead returns the last commit and the epochs that lead to it.
func ReadHead(r kv.Reader) (uint64, epoch.List, error) {
	head, err := disk.GetMeta(r, headKey)
	if err != nil {
		return 0, nil, err
	}
	stored, err := seal.Get(r, schema.BucketCatalog, epochsKind, []byte(disk.EpochsPrefix))
	if err != nil {
		return 0, nil, fmt.Errorf("epochs: %w", err)
	}
	h, err := epoch.Parse(stored.Payload)
	if err != nil {
		return 0, nil, err
	}
	if last := h[len(h)-1]; last.First > head.Commit || last.ID != wire.NewReader(head.Payload).Uint64() {
		return 0, nil, errs.Corrupt("the epochs do not lead to commit %d", head.Commit)
	}
	return head.Commit, h, nil
}

// Replay calls fn on each commit after checkpoint. A journal that does not hold
// exactly those up to head is ErrCorrupt.
func Replay(store kv.Store, checkpoint, head uint64, fn func(commit uint64, rec Record) error) error {
	commit := checkpoint
	for commit < head {
		var group seal.Value
		err := store.View(func(r kv.Reader) (err error) {
			group, err = seal.Get(r, schema.BucketJournal, GroupKind, commitKey(commit+1))
			return err
		})
		if err == nil && len(group.Payload) == 0 {
			err = errs.Corrupt("empty group")
		}
		r := wire.NewReader(group.Payload)
		for err == nil && r.Len() > 0 {
			if rec := r.Bytes(); r.Failed() {
				err = r.Close("group")
			} else if err = fn(commit+1, rec); err == nil {
				commit++
			}
		}
		if err == nil && commit != group.Commit {
			err = errs.Corrupt("its group ends at the wrong commit")
		}
		if err != nil {
			return fmt.Errorf("journal at commit %d: %w", commit+1, err)
		}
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
