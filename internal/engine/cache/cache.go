// Package cache holds items in memory: those not yet written back, those that
// open snapshots still need, and as many others as fit. It does no I/O.
//
// Each cached key has a chain of immutable versions, and two invariants give
// every [Pin] a consistent world:
//
//   - A version leaves its chain only when no pin can see it.
//   - If a pin finds no chain, or finds an [OnDisk] version, then the disk has
//     what that pin must see. So whoever overwrites an item on disk first asks
//     [Cache.DiskVersionPinned], and saves the old value with [Cache.Preserve].
package cache

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/voxeldb/voxeldb/internal/base/ordered"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// A Cache is safe for concurrent use.
type Cache struct {
	capacity int64
	filled   atomic.Bool

	mu     sync.Mutex // guards everything below, and every entry and pin
	table  table
	head   uint64 // the last commit installed
	pins   []*Pin // by commit
	dirty  ordered.Set[item.Key]
	lru    entry // the sentinel of the ring of entries that may be evicted
	usage  Usage
	closed error
}

// Usage is what a cache holds.
type Usage struct {
	Bytes       int64 // of newest versions, unless held: what the capacity limits
	DirtyBytes  int64 // of newest versions that are not on disk, less what eviction can free
	HeldBytes   int64 // of newest versions that are held
	OldBytes    int64 // of older versions
	SystemBytes int64 // the part of OldBytes that System pins hold
}

// New returns an empty cache of a world whose last commit is head.
func New(capacity int64, head uint64) *Cache {
	c := &Cache{capacity: capacity, head: head}
	c.table.init()
	c.lru.older, c.lru.younger = &c.lru, &c.lru
	return c
}

// Usage returns what c holds now.
func (c *Cache) Usage() Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.usage
}

// HasFilled reports whether c has ever been full, so that loading an item is likely
// to cost another its place.
func (c *Cache) HasFilled() bool { return c.filled.Load() }

// Peek returns the value that p sees, if that is the newest and is loaded. It
// takes no lock.
func (c *Cache) Peek(k item.Key, p *Pin) (v item.Value, ok bool) {
	e := c.table.find(k)
	if e == nil {
		return nil, false
	}
	newest := e.newest.Load()
	if newest.Form != Loaded || newest.Commit > p.commit {
		return nil, false
	}
	if !e.used.Load() {
		e.used.Store(true)
	}
	return newest.Value, true
}

// Find returns the version that p sees.
func (c *Cache) Find(k item.Key, p *Pin) (Version, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := p.Err(); err != nil {
		return Version{}, err
	}
	if e := c.table.find(k); e != nil {
		return e.at(p.commit).Version, nil
	}
	return Version{Form: OnDisk}, nil
}

// Fill caches the value that p sees, which the caller has read from disk or unpacked.
func (c *Cache) Fill(k item.Key, p *Pin, commit uint64, value item.Value) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p.Err() != nil {
		return
	}
	e := c.checkOut(k)
	switch v := e.at(p.commit); {
	case v.Form == OnDisk:
		e.saved = max(e.saved, commit)
		c.swap(e, v, Version{Commit: max(commit, v.Commit), Value: value})
	case v.Form == Encoded && v == e.newest.Load() && e.dirty:
		c.swap(e, v, Version{Commit: v.Commit, Value: value, Payload: v.Payload})
	case v.Form == Encoded && v == e.newest.Load():
		c.swap(e, v, Version{Commit: v.Commit, Value: value})
	}
	c.checkIn(e)
	c.evict()
}

// A Change is a new version of an item. With neither Value nor Payload, it is a deletion.
type Change struct {
	Key     item.Key
	Commit  uint64
	Value   item.Value
	Payload []byte // its stored form, if that is at hand
}

// Encoded reports whether c has only its payload.
func (c Change) Encoded() bool { return c.Value == nil && c.Payload != nil }

func (c Change) version() Version {
	if c.Encoded() {
		return Version{Commit: c.Commit, Form: Encoded, Payload: c.Payload}
	}
	return Version{Commit: c.Commit, Value: c.Value, Payload: c.Payload}
}

// Step is how many items the cache should be locked for at a time.
const Step = 1024

// Install makes changes the newest versions, and head the last commit. Changes
// from after head are not yet seen, and head must be pinned until they are.
func (c *Cache) Install(head uint64, changes []Change) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.head = head
	for _, change := range changes {
		e := c.checkOut(change.Key)
		previous := e.newest.Swap(newVersion(change.version()))
		if p := c.firstPin(previous.Commit, change.Commit); p != nil {
			e.old = append(e.old, previous)
			c.retain(p, e, previous)
		}
		c.checkIn(e)
	}
	c.evict()
}

// Rollback discards every commit after p's. No other pin may be above p.
func (c *Cache) Rollback(p *Pin) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.head = p.commit
	var keys []item.Key
	for k := range c.dirty.From(item.Key{}) {
		keys = append(keys, k)
	}
	for _, k := range keys {
		e := c.checkOut(k)
		for e.newest.Load().Commit > p.commit {
			previous := e.old[len(e.old)-1]
			c.drop(e, previous)
			e.newest.Store(previous)
		}
		c.checkIn(e)
	}
	for _, p := range c.pins {
		p.retained = slices.DeleteFunc(p.retained, func(e *entry) bool { return e.heldBy(p) < 0 })
	}
}

// Hold keeps items in memory, once they are loaded, until a matching [Cache.Unhold].
func (c *Cache) Hold(keys ...item.Key) { c.addHolds(keys, 1) }

// Held reports whether an item is held.
func (c *Cache) Held(k item.Key) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.table.find(k)
	return e != nil && e.holds > 0
}

// HeldGrowth returns how much installing changes would add to the held bytes.
func (c *Cache) HeldGrowth(changes []Change) (bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, change := range changes {
		if e := c.table.find(change.Key); e != nil && e.holds > 0 {
			bytes += newVersion(change.version()).size - e.newest.Load().size
		}
	}
	return bytes
}

// Size returns the memory of an item's newest version, if it is cached.
func (c *Cache) Size(k item.Key) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.table.find(k); e != nil {
		return e.newest.Load().size
	}
	return 0
}

// Unhold undoes one [Cache.Hold].
func (c *Cache) Unhold(keys ...item.Key) { c.addHolds(keys, -1) }

func (c *Cache) addHolds(keys []item.Key, n int32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed != nil {
		return
	}
	for _, k := range keys {
		e := c.checkOut(k)
		e.holds += n
		c.checkIn(e)
	}
	c.evict()
}

// Close makes every pin fail with err, and frees everything.
func (c *Cache) Close(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range c.pins {
		p.err.Store(&err)
		p.retained = nil
	}
	c.closed, c.pins, c.usage, c.dirty = err, nil, Usage{}, ordered.Set[item.Key]{}
	c.table.init()
	c.lru.older, c.lru.younger = &c.lru, &c.lru
}
