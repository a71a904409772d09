// Package cache holds items in memory: those not yet written back, those that
// open snapshots still need, and as many others as fit. It does no I/O.
//
// Each cached key has a chain of versions, and a [Pin] sees the last one that starts
// at or before its commit. A [Version] is a base and a delta:
//
//	base                       delta
//	as of commit 7             | 9: poke | 12: poke, poke | 15: poke | ...
//	decoded, encoded or on disk           ^ a pin at commit 11 reads up to here
//
// A commit that only pokes a chunk appends to the delta, so it copies nothing and
// makes no version. Reading one cell asks a Bloom filter whether to search the
// delta. Reading the whole chunk folds the delta into a new version, which keeps the
// same delta. So a dirty value can still be evicted: what is on disk and the delta
// make it again. A checkpoint stores the folded item, and starts an empty delta.
//
// Two invariants give every pin a consistent world:
//
//   - A version leaves its chain only when no pin can see it.
//   - If a pin finds no chain, or an [OnDisk] version, then the disk and that
//     version's delta have what the pin must see. So whoever overwrites an item on
//     disk first calls [Cache.BeginSave].
package cache

import (
	"sync"
	"sync/atomic"

	"github.com/voxeldb/voxeldb/internal/base/ordered"
	"github.com/voxeldb/voxeldb/internal/engine/gaps"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// A Cache is safe for concurrent use.
type Cache struct {
	capacity  int64
	table     table
	losses    atomic.Uint64
	evictions atomic.Uint64

	// Readers that take no lock use only the fields above, so this keeps them off the
	// cache line that writers change.
	_ [64]byte

	mu     sync.Mutex // guards changes to table, everything below, and every entry and pin
	head   uint64     // the last commit installed
	pins   []*Pin     // by commit
	dirty  ordered.Set[item.Key]
	lru    entry // the sentinel of the circular list of entries that may be evicted
	usage  Usage
	closed error

	gaps      gaps.Set // of the head
	recorders []*gapRecorder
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

// HasRoom reports whether loading a chunk would evict nothing.
func (c *Cache) HasRoom() bool {
	const largeChunk = 64 << 10
	return c.Usage().Bytes+largeChunk <= c.capacity
}

// Evictions returns how many values have been evicted. It takes no lock.
func (c *Cache) Evictions() uint64 { return c.evictions.Load() }

// Losses returns a count that rises whenever a value is evicted, or a chunk ceases to
// exist. It takes no lock.
func (c *Cache) Losses() uint64 { return c.losses.Load() }

// Peek returns the version that p sees if that is the newest, and otherwise nil.
// It takes no lock, and may miss an entry that [Cache.Find] would not.
func (c *Cache) Peek(k item.Key, p *Pin) *Version {
	e := c.table.find(k)
	if e == nil {
		return nil
	}
	newest := e.newest.Load()
	if newest.commit > p.commit {
		return nil
	}
	if !e.used.Load() {
		e.used.Store(true)
	}
	return newest
}

// Find returns the version that p sees.
func (c *Cache) Find(k item.Key, p *Pin) (*Version, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := p.Err(); err != nil {
		return nil, err
	}
	if e := c.table.find(k); e != nil {
		return e.at(p.commit), nil
	}
	return uncached, nil
}

// Fill caches the value that p sees, which the caller has read, decoded or folded,
// and which was last changed by the given commit.
func (c *Cache) Fill(k item.Key, p *Pin, commit uint64, value item.Value) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p.Err() != nil {
		return
	}
	e := c.checkOut(k)
	// Eviction cannot free an old version, so only a few of those are decoded.
	if v := e.at(p.commit); v == e.newest.Load() || e.holds > 0 || c.hasRoomForOld(v.size+memoryOf(value)) {
		c.fill(e, v, p, commit, value)
	}
	c.checkIn(e)
	c.evict()
}

// fill is Fill for the version of a checked-out entry that p sees.
func (c *Cache) fill(e *entry, v *Version, p *Pin, commit uint64, value item.Value) {
	edits := v.log.delta().upTo(p.commit)
	if v.form == OnDisk && edits.Empty() {
		e.saved = max(e.saved, commit)
	}
	// A folded value has pokes that some of v's pins must not see, so it starts a new
	// version. Any other value suits them all, and takes the place of v.
	switch newest, folded := v == e.newest.Load(), edits.last() > v.commit; {
	case newest && folded && v.log.memoryBytes() > value.MemoryBytes():
		// The delta no longer saves memory, so keep only the pokes that value lacks.
		c.supersede(e, build(content{commit: commit, base: commit, value: value, log: v.log.after(commit)}))
	case newest && folded:
		c.supersede(e, v.loaded(commit, value))
	case !folded && (v.form == OnDisk || v.form == Encoded && newest):
		c.swap(e, v, v.loaded(max(commit, v.commit), value))
	}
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
