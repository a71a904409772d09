package index

import (
	"container/list"
	"sync"
)

// A Cache keeps the most recently used nodes, so that a lookup need not check each
// one on its path. It is safe for concurrent use.
type Cache struct {
	capacity int64

	mu     sync.Mutex
	nodes  map[uint64]*list.Element // by number
	recent list.List                // of *cached, the most recently used first
	bytes  int64
}

type cached struct {
	id, commit uint64
	sum        uint32
	node       *node
}

// NewCache returns a cache of about the given size.
func NewCache(bytes int64) *Cache {
	const leastBytes = 512 << 10
	return &Cache{capacity: max(bytes, leastBytes), nodes: map[uint64]*list.Element{}}
}

func (c *Cache) get(ref Entry) *node {
	c.mu.Lock()
	defer c.mu.Unlock()
	element := c.nodes[ref.Node]
	if element == nil {
		return nil
	}
	e := element.Value.(*cached)
	if e.commit != ref.Commit || e.sum != ref.Sum {
		return nil
	}
	c.recent.MoveToFront(element)
	return e.node
}

func (c *Cache) put(ref Entry, n *node) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if other := c.nodes[ref.Node]; other != nil {
		c.remove(other)
	}
	c.nodes[ref.Node] = c.recent.PushFront(&cached{ref.Node, ref.Commit, ref.Sum, n})
	for c.bytes += n.memoryBytes(); c.bytes > c.capacity; {
		c.remove(c.recent.Back())
	}
}

func (c *Cache) remove(element *list.Element) {
	e := c.recent.Remove(element).(*cached)
	delete(c.nodes, e.id)
	c.bytes -= e.node.memoryBytes()
}
