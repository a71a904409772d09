package draft

import (
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/parallel"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
)

// Finish ends the draft, and returns its journal record and the new versions, as
// the commit that follows its base. Both are empty if nothing was written.
func (d *Draft) Finish() (journal.Record, []cache.Change, error) {
	changes := make([]cache.Change, len(d.items.order))
	var whole []*cache.Change
	var wholeBytes int64
	for i, it := range d.items.order {
		if set, ok := it.Value.(*components.Set); ok && set.Len() == 0 {
			it.Value, it.whole = nil, true
		}
		changes[i] = cache.Change{Key: it.key, Commit: d.base.Pin.Commit() + 1, Value: it.Value}
		if packed, ok := it.Value.(item.Packed); ok {
			changes[i].Value, changes[i].Payload = nil, packed
		} else if it.whole && it.key.Kind() != item.Heights {
			whole, wholeBytes = append(whole, &changes[i]), wholeBytes+it.size
		}
	}
	if err := encode(whole, wholeBytes); err != nil {
		return nil, nil, err
	}
	const typicalKey = 10
	size := 0
	for _, it := range d.items.order {
		size += typicalKey + len(it.key.Name()) + len(it.Edits)
	}
	for _, c := range whole {
		size += len(c.Payload)
	}
	rec := make(journal.Record, 0, size)
	for i, it := range d.items.order {
		switch {
		case it.key.Kind() == item.Heights:
		case it.whole:
			rec = rec.Append(journal.Entry{Key: it.key, Edits: journal.Replace(changes[i].Payload)})
		default:
			rec = rec.Append(journal.Entry{Key: it.key, Edits: it.Edits})
		}
	}
	return rec, changes, nil
}

// encode gives changes their payloads, which the checkpoint will use again.
func encode(changes []*cache.Change, bytes int64) error {
	const worthSharing = 64 << 10
	workers := 1
	if bytes > worthSharing {
		workers = 0
	}
	return parallel.For(len(changes), workers, func(i int) (err error) {
		c := changes[i]
		c.Payload, err = item.Encode(c.Key.Kind(), c.Value)
		return c.Key.Wrap(err)
	})
}
