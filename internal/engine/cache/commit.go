package cache

import (
	"slices"

	"github.com/voxeldb/voxeldb/internal/engine/gaps"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
)

// A Change is what one commit did to an item.
//
//	Value  Edits
//	nil    nil    it was deleted
//	set    nil    it was replaced
//	set    set    it was edited, and Value is the result
//	nil    set    it is a stored chunk that was only poked
type Change struct {
	Key   item.Key
	Value item.Value
	Edits journal.Edits // Install copies them
}

// Step is how many items the cache should be locked for at a time.
const Step = 1024

// Install adds changes as those of a commit, and makes head the last commit. If head
// is before that commit, nobody sees them yet, and head must be pinned until they do.
func (c *Cache) Install(head, commit uint64, changes []Change) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.head = head
	for i := range changes {
		if rest := changes[i:]; i%PrefetchBatch == 0 && len(rest) > 8 {
			c.prefetchChanges(rest[:min(len(rest), PrefetchBatch)])
		}
		change := &changes[i]
		if change.Value == nil && change.Edits != nil {
			c.appendPokes(commit, change)
			continue
		}
		if change.Value == nil && change.Key.Kind() == item.Cells {
			c.losses.Add(1)
		}
		c.splitGaps(change.Key)
		e := c.checkOut(change.Key)
		c.supersede(e, change.version(commit, e.newest.Load()))
		c.checkIn(e)
	}
	c.evict()
}

func (c *Cache) appendPokes(commit uint64, change *Change) {
	if e := c.table.find(change.Key); e != nil && e.dirty && e.newest.Load().tryAppend(commit, change.Edits) {
		return
	}
	e := c.checkOut(change.Key)
	v := e.newest.Load()
	log := v.log.withRoom(commit, change.Edits)
	log.append(commit, change.Edits)
	c.swap(e, v, v.withLog(log))
	c.checkIn(e)
}

// version returns the version that follows previous. While an item's edits are much
// smaller than its value they are kept too, so that the value can be evicted.
func (change *Change) version(commit uint64, previous *Version) *Version {
	v := content{commit: commit, base: commit, value: change.Value}
	if change.Edits != nil && previous.log.bytes()+len(change.Edits) <= change.Value.MemoryBytes()/4 {
		v.base, v.payload, v.log = previous.base, previous.payload, previous.log.withRoom(commit, change.Edits)
		v.log.append(commit, change.Edits)
	}
	return build(v)
}

// Rollback discards every commit after p's. No other pin may be above p.
func (c *Cache) Rollback(p *Pin) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.head, c.gaps = p.commit, gaps.Set{}
	c.losses.Add(1)
	for _, k := range slices.Collect(c.dirty.From(item.Key{})) {
		e := c.checkOut(k)
		for e.newest.Load().commit > p.commit {
			previous := e.old[len(e.old)-1]
			c.drop(e, previous)
			e.newest.Store(previous)
		}
		// The delta is copied, not cut: readers share it, and these commits' numbers
		// will be used again.
		if v := e.newest.Load(); v.last() > p.commit {
			c.swap(e, v, v.withLog(newDeltaLog(v.log.delta().upTo(p.commit), 0, 0)))
		}
		// A checkpoint rebases only the newest version. If it saved pokes of this one while
		// it was old, pins from before them can no longer share it: it could not be evicted.
		if v := e.newest.Load(); v.commit < e.saving {
			c.supersede(e, v.from(e.saving))
		}
		c.checkIn(e)
	}
	for _, p := range c.pins {
		p.retained = slices.DeleteFunc(p.retained, func(e *entry) bool { return e.heldBy(p) < 0 })
	}
}

// A Replayed is an item as the journal of a world that was not closed leaves it.
type Replayed struct {
	Key    item.Key
	Commit uint64 // the last that changed it
	// Replaced is the last commit that replaced the item, by Payload, or deleted it.
	// Edits apply to that or, if Replaced is 0, to what is on disk.
	Replaced uint64
	Payload  []byte
	Edits    journal.Edits
}

// Deleted reports whether the item is absent.
func (r Replayed) Deleted() bool { return r.Payload == nil && len(r.Edits) == 0 }

// Restore fills a new cache from the journal.
func (c *Cache) Restore(items []Replayed) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, it := range items {
		v := content{commit: it.Commit, form: Encoded, base: it.Replaced, payload: it.Payload}
		switch {
		case it.Replaced == 0:
			v.form = OnDisk
		case it.Deleted():
			v.form = Loaded
		}
		if v.log = newDeltaLog(Delta{}, it.Commit, len(it.Edits)); v.log != nil {
			v.log.append(it.Commit, it.Edits)
		}
		e := c.checkOut(it.Key)
		e.newest.Store(build(v))
		c.checkIn(e)
	}
}
