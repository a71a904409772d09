package journal

import (
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/epoch"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// A plain is a [Journal] in a bucket, with one batch for each group.
type plain struct {
	store       *disk.Versioned
	head        uint64     // as it is stored in the meta bucket
	epochs      epoch.List // the last is that of the commits to come
	epochStored bool
}

func (p *plain) Replay(checkpoint uint64, fn func(uint64, Record) error) error {
	return replayBucket(p.store, checkpoint, p.head, fn)
}

// Settle has nothing to do, as the store settles its own state before it writes.
func (*plain) Settle() error { return nil }

func (p *plain) Append(g Group) error { return p.appendWith(nil, g, ringID{}) }

// appendWith appends g atomically with the writes in b, and stores ring in the head.
func (p *plain) appendWith(b kv.Batch, g Group, ring ringID) error {
	PutGroup(&b, g.First, g.Records)
	Head{g.last(), p.epochs, ring}.put(&b)
	if !p.epochStored {
		PutEpochs(&b, p.epochs)
	}
	if err := p.store.ApplyAs(g.Needs, b); err != nil {
		return err
	}
	p.head, p.epochStored = g.last(), true
	return nil
}

func (*plain) Drop(through uint64, apply func(kv.Batch) error) error {
	var b kv.Batch
	dropThrough(&b, through)
	return apply(b)
}

func (*plain) Finish() error { return nil }
