package cache

import (
	"slices"
	"sync/atomic"

	"github.com/voxeldb/voxeldb/internal/format/item"
)

// An entry is the chain of versions of one key.
type entry struct {
	key    item.Key
	next   atomic.Pointer[entry] // in the table
	newest atomic.Pointer[Version]
	used   atomic.Bool // since eviction last passed over it

	dirty   bool
	chances uint8 // how many more times eviction will pass over it
	holds   int32
	old     []*Version // oldest first
	// saved is the commit of the item on disk, or 0 if that is not known. A checkpoint
	// sets saving before it writes, and saved afterwards.
	saved, saving  uint64
	older, younger *entry // in the LRU list, if eviction could free something

	_ [16]byte // makes it 128 bytes, so that the first fields share a cache line
}

// at returns the version that a live pin sees.
func (e *entry) at(commit uint64) *Version {
	v := e.newest.Load()
	for i := len(e.old) - 1; v.commit > commit; i-- {
		v = e.old[i]
	}
	return v
}

// diskHasBase reports whether v could be made again from the disk and its delta. The
// disk must have reached the start of the delta, and must not be, or be about to be,
// newer than the oldest pin that may see v.
func (e *entry) diskHasBase(v *Version) bool {
	return v.base <= e.saved && max(e.saved, e.saving) <= v.commit
}

// canUnload reports whether v has a value that could be made again.
func (e *entry) canUnload(v *Version) bool {
	return v.form == Loaded && (v.payload != nil || e.diskHasBase(v))
}

// unloaded returns v without whatever can be made again.
func (e *entry) unloaded(v *Version, summary *item.Summary) *Version {
	next := content{commit: v.commit, form: Encoded, base: v.base, payload: v.payload, log: v.log, summary: summary}
	if e.diskHasBase(v) {
		if next.form, next.payload = OnDisk, nil; v.last() <= e.saved {
			next.log = nil
		}
	}
	return build(next)
}

// checkOut returns the entry of k, new if need be, and takes it out of the usage
// totals and the LRU list so that it can be changed. The caller must then checkIn.
func (c *Cache) checkOut(k item.Key) *entry {
	e := c.table.find(k)
	if e == nil {
		e = &entry{key: k}
		e.newest.Store(build(content{form: OnDisk}))
		c.table.insert(e)
		return e
	}
	c.account(e, -1)
	e.unlink()
	return e
}

// checkIn undoes checkOut, or removes the entry if it says no more than the disk.
func (c *Cache) checkIn(e *entry) {
	v := e.newest.Load()
	if dirty := (v.form != OnDisk || v.log != nil) && v.last() > e.saved; dirty != e.dirty {
		if e.dirty = dirty; dirty {
			c.dirty.Add(e.key)
		} else {
			c.dirty.Delete(e.key)
		}
	}
	switch {
	case e.holds > 0 || e.dirty && !e.canUnload(v): // it cannot be evicted
	case v.form == Loaded && v.size > c.capacity:
		// It can never fit, so it must not push out everything else first.
		e.used.Store(false)
		e.chances = 0
		e.linkBefore(c.lru.younger)
	case v.form != OnDisk || v.summary != nil:
		e.linkBefore(&c.lru)
	case len(e.old) == 0:
		c.table.remove(e)
		return
	}
	c.account(e, +1)
}

func (c *Cache) account(e *entry, sign int64) {
	v, keyBytes := e.newest.Load(), int64(len(e.key.Name()))
	if e.holds > 0 {
		c.usage.HeldBytes += sign * (keyBytes + v.size)
	} else {
		c.usage.Bytes += sign * (keyBytes + v.size)
	}
	if e.dirty && e.canUnload(v) {
		c.usage.DirtyBytes += sign * (keyBytes + v.storedBytes())
	} else if e.dirty {
		c.usage.DirtyBytes += sign * (keyBytes + v.size)
	}
}

// swap replaces a version by another that the same pins see. To replace the
// newest, the entry must be checked out.
func (c *Cache) swap(e *entry, v, with *Version) {
	if v == e.newest.Load() {
		e.newest.Store(with)
		return
	}
	holder := v.holder
	c.charge(v, nil)
	c.charge(with, holder)
	e.old[slices.Index(e.old, v)] = with
}

// supersede makes v the newest version of a checked-out entry, and keeps the
// previous one if a pin sees it.
func (c *Cache) supersede(e *entry, v *Version) {
	previous := e.newest.Swap(v)
	p := c.firstPin(previous.commit, v.commit)
	if p == nil {
		return
	}
	if !c.hasRoomForOld(previous.size) && e.holds == 0 && previous.value != nil && e.canUnload(previous) {
		previous = e.unloaded(previous, nil)
	}
	e.old = append(e.old, previous)
	c.retain(p, e, previous)
}

// hasRoomForOld reports whether a decoded old version of that size is worth keeping.
func (c *Cache) hasRoomForOld(bytes int64) bool { return c.usage.OldBytes+bytes <= c.capacity/4 }

// linkBefore puts e in the LRU list, just older than next.
func (e *entry) linkBefore(next *entry) {
	e.older, e.younger = next.older, next
	e.older.younger, next.older = e, e
}

func (e *entry) unlink() {
	if e.older != nil {
		e.older.younger, e.younger.older = e.younger, e.older
		e.older, e.younger = nil, nil
	}
}

// evict unloads values, oldest first, until the cache fits. One that was used since
// eviction last reached it is passed over. A value's summary outlasts it.
func (c *Cache) evict() {
	for budget := c.table.count; c.usage.Bytes > c.capacity && c.lru.younger != &c.lru; {
		e := c.lru.younger
		e.unlink()
		if e.used.Swap(false) {
			e.chances = chancesOf(e)
		}
		if e.chances > 0 && budget > 0 {
			e.chances--
			budget--
			e.linkBefore(&c.lru)
			continue
		}
		c.account(e, -1)
		c.losses.Add(1)
		v := e.newest.Load()
		if v.value != nil { // and not just its summary
			c.evictions.Add(1)
		}
		c.swap(e, v, e.unloaded(v, item.Summarize(v.value)))
		e.chances = chancesOf(e)
		c.checkIn(e)
	}
}

// chancesOf returns how often eviction passes over an entry after it was used. Pokes need
// summaries, and need to know which chunks have no components. Those take a hundredth of
// a chunk's memory, so they stay longer.
func chancesOf(e *entry) uint8 {
	if kind := e.key.Kind(); e.newest.Load().value == nil && (kind == item.Components || kind == item.Heights) {
		return 16
	}
	return 1
}
