package cache

import (
	"slices"
	"sync/atomic"

	"github.com/voxeldb/voxeldb/internal/format/item"
)

// A Form says where a version's content is.
type Form uint8

// The forms.
const (
	Loaded  Form = iota // in Value, which is nil if the item is absent
	Encoded             // in Payload, which is nil if the item is absent
	OnDisk              // whatever the disk has now; Commit is only a lower bound
	Damaged             // nowhere: it was unreadable when it was overwritten
)

// A Version is an item from one commit until its next version.
type Version struct {
	Commit  uint64
	Form    Form
	Value   item.Value
	Payload []byte
}

// Stamp describes a version that is not OnDisk.
func (v Version) Stamp(k item.Key) item.Stamp {
	return item.Stamp{Key: k, Commit: v.Commit, Exists: v.Value != nil || v.Payload != nil || v.Form == Damaged}
}

type version struct {
	Version // never changes: readers take no lock
	size    int64
	holder  *Pin // that is charged for it, if it is not the newest
}

// redundant reports whether v has its content twice, so that Value can be dropped.
func (v *version) redundant() bool { return v.Value != nil && v.Payload != nil }

// overhead is the memory of an entry, a version and their places in the tables.
const overhead = 224

func newVersion(v Version) *version {
	size := overhead + cap(v.Payload)
	if v.Value != nil {
		size += v.Value.MemoryBytes()
	}
	return &version{Version: v, size: int64(size)}
}

// An entry is the chain of one key.
type entry struct {
	key    item.Key
	next   atomic.Pointer[entry] // in the table
	newest atomic.Pointer[version]
	used   atomic.Bool // since eviction last passed over it

	dirty          bool
	holds          int32
	old            []*version // oldest first
	saved          uint64     // the commit of the version on disk, if that is known
	older, younger *entry     // in the ring, if it may be evicted
}

// at returns the version that a live pin sees.
func (e *entry) at(commit uint64) *version {
	v := e.newest.Load()
	for i := len(e.old) - 1; v.Commit > commit; i-- {
		v = e.old[i]
	}
	return v
}

// open returns the entry of k, new if need be, taken off the books so that it
// can be changed. The caller must then checkIn it.
func (c *Cache) checkOut(k item.Key) *entry {
	e := c.table.find(k)
	if e == nil {
		e = &entry{key: k}
		e.newest.Store(newVersion(Version{Form: OnDisk}))
		c.table.insert(e)
		return e
	}
	c.account(e, -1)
	e.unlink()
	return e
}

// checkIn puts an opened entry back on the books, or removes it if it says nothing.
func (c *Cache) checkIn(e *entry) {
	newest := e.newest.Load()
	if dirty := newest.Form != OnDisk && newest.Commit > e.saved; dirty != e.dirty {
		if e.dirty = dirty; dirty {
			c.dirty.Add(e.key)
		} else {
			c.dirty.Delete(e.key)
		}
	}
	switch {
	case e.dirty && !newest.redundant() || e.holds > 0:
	case newest.Form != OnDisk:
		e.link(&c.lru)
	case len(e.old) == 0:
		c.table.remove(e)
		return
	}
	c.account(e, +1)
}

func (c *Cache) account(e *entry, sign int64) {
	v := e.newest.Load()
	if e.holds > 0 {
		c.usage.HeldBytes += sign * v.size
	} else {
		c.usage.Bytes += sign * v.size
	}
	if e.dirty && v.redundant() {
		c.usage.DirtyBytes += sign * int64(overhead+cap(v.Payload))
	} else if e.dirty {
		c.usage.DirtyBytes += sign * v.size
	}
}

// swap replaces a version of an opened entry by another form of the same content.
func (c *Cache) swap(e *entry, v *version, with Version) {
	replacement := newVersion(with)
	if v == e.newest.Load() {
		e.newest.Store(replacement)
		return
	}
	holder := v.holder
	c.charge(v, nil)
	c.charge(replacement, holder)
	e.old[slices.Index(e.old, v)] = replacement
}

// link makes e the youngest in a ring.
func (e *entry) link(ring *entry) {
	e.older, e.younger = ring.older, ring
	e.older.younger, ring.older = e, e
}

func (e *entry) unlink() {
	if e.older != nil {
		e.older.younger, e.younger.older = e.younger, e.older
		e.older, e.younger = nil, nil
	}
}

// evict drops values that the disk or a payload has too, oldest first, until the
// cache fits. One that was used since its last turn gets another.
func (c *Cache) evict() {
	for secondChances := c.table.count; c.usage.Bytes > c.capacity && c.lru.younger != &c.lru; {
		c.filled.Store(true)
		e := c.lru.younger
		e.unlink()
		if e.used.Swap(false) && secondChances > 0 {
			secondChances--
			e.link(&c.lru)
			continue
		}
		c.account(e, -1)
		if v := e.newest.Load(); e.dirty {
			c.swap(e, v, Version{Commit: v.Commit, Form: Encoded, Payload: v.Payload})
		} else {
			c.swap(e, v, Version{Commit: v.Commit, Form: OnDisk})
		}
		c.checkIn(e)
	}
}
