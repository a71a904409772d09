package draft

import (
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/commit"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
)

// Finish ends the draft, and returns what it changed, which may be nothing. The
// result's Changes are valid until [Draft.Reset].
func (d *Draft) Finish() (c commit.Commit) {
	const typicalKey = 8
	size := 0
	for _, it := range d.items.order {
		if set, ok := it.Value.(*components.Set); ok && set.Len() == 0 {
			it.Value, it.whole = nil, true
		}
		if raw, ok := it.Value.(item.Raw); ok && len(raw) < item.WorthCompressing {
			size += typicalKey + len(raw)
		}
		size += typicalKey + len(it.key.Name()) + len(it.Edits)
	}
	c.Record = make(journal.Record, 0, size)
	for _, it := range d.items.order {
		change := cache.Change{Key: it.key, Value: it.Value}
		switch {
		case it.whole:
			journalWhole(&c, change)
		case len(it.Edits) == 0:
			continue
		default:
			if change.Edits = it.Edits; it.key.Kind() != item.Heights {
				c.Record = c.Record.Append(journal.Entry{Key: it.key, Edits: it.Edits})
			}
		}
		d.changes, c.Needs = append(d.changes, change), max(c.Needs, disk.VersionOf(it.key))
	}
	c.Changes = d.changes
	return c
}

// journalWhole adds the entry of an item that was replaced or deleted. Anything that
// takes compressing is left for the log to encode when it writes the commit.
func journalWhole(c *commit.Commit, change cache.Change) {
	raw, isRaw := change.Value.(item.Raw)
	switch {
	case change.Key.Kind() == item.Heights:
	case change.Value == nil:
		c.Record = c.Record.AppendReplace(change.Key, nil)
	case isRaw && len(raw) < item.WorthCompressing:
		var buffer [item.WorthCompressing + 3]byte
		c.Record = c.Record.AppendReplace(change.Key, raw.AppendShort(buffer[:0]))
	default:
		c.Record = c.Record.Append(journal.Entry{Key: change.Key, Edits: journal.Unencoded()})
		c.Unencoded = append(c.Unencoded, change)
	}
}
