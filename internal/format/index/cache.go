package index

import "sync/atomic"

// A Cache keeps decoded nodes, so that a lookup need not check and decode each
// one on its path. It is safe for concurrent use.
type Cache struct {
	slots []atomic.Pointer[cached] // by node number, which is dense
}

type cached struct {
	id, commit uint64
	sum        uint32
	node       *node
}

// NewCache returns a cache of about the given size.
func NewCache(bytes int64) *Cache {
	const decodedBytes, fewest, most = 24 << 10, 61, 1 << 16
	return &Cache{make([]atomic.Pointer[cached], min(max(bytes/decodedBytes, fewest), most))}
}

func (c *Cache) slot(ref Entry) *atomic.Pointer[cached] {
	return &c.slots[ref.Node%uint64(len(c.slots))]
}

func (c *Cache) get(ref Entry) *node {
	if e := c.slot(ref).Load(); e != nil && e.id == ref.Node && e.commit == ref.Commit && e.sum == ref.Sum {
		return e.node
	}
	return nil
}

func (c *Cache) put(ref Entry, n *node) {
	c.slot(ref).Store(&cached{ref.Node, ref.Commit, ref.Sum, n})
}
