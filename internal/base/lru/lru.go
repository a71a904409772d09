// Package lru is a cache that evicts its least recently used values to stay within a number of bytes.
package lru

import (
	"container/list"
	"sync"
)

// A Cache maps keys to values. It is safe for concurrent use.
type Cache[K comparable, V any] struct {
	capacity int64

	mu      sync.Mutex
	entries map[K]*list.Element
	recent  list.List // of *entry, the most recently used first
	bytes   int64
}

type entry[K comparable, V any] struct {
	key   K
	value V
	bytes int64
}

// New returns an empty cache that holds up to capacity bytes.
func New[K comparable, V any](capacity int64) *Cache[K, V] {
	return &Cache[K, V]{capacity: capacity, entries: map[K]*list.Element{}}
}

// Capacity returns the most bytes that c holds.
func (c *Cache[K, V]) Capacity() int64 { return c.capacity }

// Bytes returns how many bytes c holds now.
func (c *Cache[K, V]) Bytes() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bytes
}

// Get returns the value under a key, and makes it the most recently used.
func (c *Cache[K, V]) Get(key K) (value V, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element := c.entries[key]
	if element == nil {
		return value, false
	}
	c.recent.MoveToFront(element)
	return element.Value.(*entry[K, V]).value, true
}

// Put sets the value under a key, and counts it as that many bytes. It then evicts until c is
// within its capacity, so a value that is larger than the capacity leaves c empty.
func (c *Cache[K, V]) Put(key K, value V, bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if old := c.entries[key]; old != nil {
		c.remove(old)
	}
	c.entries[key] = c.recent.PushFront(&entry[K, V]{key, value, bytes})
	for c.bytes += bytes; c.bytes > c.capacity; {
		c.remove(c.recent.Back())
	}
}

// DeleteFunc removes the values whose keys match. Match must not use c.
func (c *Cache[K, V]) DeleteFunc(match func(K) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, element := range c.entries {
		if match(key) {
			c.remove(element)
		}
	}
}

// Clear removes every value.
func (c *Cache[K, V]) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries, c.bytes = map[K]*list.Element{}, 0
	c.recent.Init()
}

func (c *Cache[K, V]) remove(element *list.Element) {
	e := c.recent.Remove(element).(*entry[K, V])
	delete(c.entries, e.key)
	c.bytes -= e.bytes
}
