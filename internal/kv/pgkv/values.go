package pgkv

import (
	"bytes"
	"container/list"
	"sync"

	"github.com/voxeldb/voxeldb/internal/kv"
)

// An address is a key in its bucket.
type address struct{ bucket, key string }

// A valueCache keeps the values that were last read, and the keys that were last found
// missing. One blob holds 32 chunks, and every read needs the world's state, so most reads
// find theirs here. It is safe for concurrent use.
type valueCache struct {
	capacity int64

	mu      sync.Mutex
	entries map[address]*list.Element
	recent  list.List // of *entry, the most recently used first
	bytes   int64
}

type entry struct {
	address
	value []byte // nil if it is missing
}

func (e *entry) memoryBytes() int64 {
	const overhead = 192
	return int64(overhead + len(e.key) + len(e.value))
}

func newValueCache(capacity int64) *valueCache {
	return &valueCache{capacity: capacity, entries: map[address]*list.Element{}}
}

func (c *valueCache) get(at address) (value []byte, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element := c.entries[at]
	if element == nil {
		return nil, false
	}
	c.recent.MoveToFront(element)
	return element.Value.(*entry).value, true
}

// put takes over value.
func (c *valueCache) put(at address, value []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.remove(at)
	e := &entry{at, value}
	c.entries[at] = c.recent.PushFront(e)
	for c.bytes += e.memoryBytes(); c.bytes > c.capacity; {
		c.remove(c.recent.Back().Value.(*entry).address)
	}
}

func (c *valueCache) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries, c.bytes = map[address]*list.Element{}, 0
	c.recent.Init()
}

func (c *valueCache) remove(at address) {
	if element := c.entries[at]; element != nil {
		c.bytes -= c.recent.Remove(element).(*entry).memoryBytes()
		delete(c.entries, at)
	}
}

// apply brings what c has up to date with a batch.
func (c *valueCache) apply(b kv.Batch) {
	for _, op := range b {
		at := address{op.Bucket, string(op.Key)}
		if op.End != nil {
			c.removeRange(at, string(op.End))
		} else if _, found := c.get(at); found {
			c.put(at, bytes.Clone(op.Value))
		}
	}
}

func (c *valueCache) removeRange(start address, end string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for at := range c.entries {
		if at.bucket == start.bucket && at.key >= start.key && at.key < end {
			c.remove(at)
		}
	}
}
