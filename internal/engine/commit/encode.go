package commit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/parallel"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
)

// A Commit is what one transaction changed.
type Commit struct {
	Record  journal.Record
	Changes []cache.Change
	// Unencoded are the Changes whose entries in Record are [journal.Unencoded].
	Unencoded []cache.Change
	// Needs is the first version of the format that can hold Changes.
	Needs disk.Version
}

// A queue is consecutive commits that are not yet durable. They are written together
// and so land together, which lets an item that they replace be encoded only once.
type queue struct {
	records   []journal.Record
	unencoded map[item.Key]int64 // about how long each payload will be
	needs     disk.Version
	bytes     int64 // about how much of the journal it all will take
}

func (q *queue) add(c Commit) {
	q.records, q.bytes = append(q.records, c.Record), q.bytes+Cost(c.Record)
	q.needs = max(q.needs, c.Needs)
	for _, change := range c.Unencoded {
		bytes := int64(change.Value.MemoryBytes())
		if change.Key.Kind() == item.Cells {
			const typicalRatio = 8
			bytes /= typicalRatio
		}
		q.expect(change.Key, bytes)
	}
}

func (q *queue) expect(k item.Key, bytes int64) {
	if q.unencoded == nil {
		q.unencoded = map[item.Key]int64{}
	}
	q.unencoded[k], q.bytes = bytes, q.bytes+bytes-q.unencoded[k]
}

// followedBy returns q with the commits of later added.
func (q queue) followedBy(later queue) queue {
	q.records, q.bytes = append(q.records, later.records...), q.bytes+later.bytes
	q.needs = max(q.needs, later.needs)
	for k, bytes := range later.unencoded {
		q.bytes -= bytes
		q.expect(k, bytes)
	}
	return q
}

// encode returns the records as they are to be stored, and the items that it encoded
// as of snap, which reads the last of them. Each such item has one entry, at the last
// commit that changed it.
func (q *queue) encode(snap snapshot.Snapshot, workers int) ([]journal.Record, []cache.Prepared, error) {
	if len(q.unencoded) == 0 {
		return q.records, nil, nil
	}
	keys := slices.Collect(maps.Keys(q.unencoded))
	items, places := make([]cache.Prepared, len(keys)), make(map[item.Key]int, len(keys))
	const worthSharing = 8 << 10
	if q.bytes < worthSharing {
		workers = 1
	}
	err := parallel.For(len(keys), workers, func(i int) (err error) {
		snap := snap
		items[i], err = snap.Prepare(keys[i])
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	first := snap.Pin.Commit() + 1 - uint64(len(q.records))
	growth := make([]int, len(q.records))
	for i, it := range items {
		const lengthBytes = 5
		places[it.Key] = i
		growth[it.Commit-first] += lengthBytes + len(it.Payload)
	}
	records := make([]journal.Record, len(q.records))
	for n, rec := range q.records {
		records[n] = make(journal.Record, 0, len(rec)+growth[n])
		for e, err := range rec.Entries() {
			switch i, encoded := places[e.Key]; {
			case err != nil:
				return nil, nil, err
			case !encoded:
				records[n] = records[n].Append(e)
			case items[i].Commit == first+uint64(n):
				records[n] = records[n].AppendReplace(e.Key, items[i].Payload)
			}
		}
	}
	return records, items, nil
}

// mayBeHuge reports whether c could take a good part of the longest group.
func (c Commit) mayBeHuge() bool {
	const worstRatio = 4 // of a payload's length to its value's memory
	bytes := Cost(c.Record)
	for _, change := range c.Unencoded {
		bytes += worstRatio * int64(change.Value.MemoryBytes())
	}
	return bytes > journal.MaxGroupBytes/2
}

// checkSize returns ErrTooLarge if c would not fit in a group of its own.
func (c Commit) checkSize() error {
	bytes := Cost(c.Record)
	for _, change := range c.Unencoded {
		payload, err := item.Encode(change.Key.Kind(), change.Value)
		if err != nil {
			return change.Key.Wrap(err)
		}
		bytes += Cost(payload)
	}
	if bytes > journal.MaxGroupBytes {
		return fmt.Errorf("transaction: %w: its journal record would take %d bytes, and the limit is just under 4 GiB; split it into several", errs.ErrTooLarge, bytes)
	}
	return nil
}
