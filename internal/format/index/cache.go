package index

import "github.com/voxeldb/voxeldb/internal/base/lru"

// A Cache keeps the most recently used nodes, so that a lookup need not check each
// one on its path. It is safe for concurrent use.
type Cache struct {
	nodes *lru.Cache[uint64, cached] // by number
}

type cached struct {
	commit uint64
	sum    uint32
	node   *node
}

// NewCache returns a cache of about the given size.
func NewCache(bytes int64) *Cache {
	const leastBytes = 512 << 10
	return &Cache{lru.New[uint64, cached](max(bytes, leastBytes))}
}

// get returns nil unless the cache has the version of the node that ref names.
func (c *Cache) get(ref Entry) *node {
	if e, found := c.nodes.Get(ref.Node); found && e.commit == ref.Commit && e.sum == ref.Sum {
		return e.node
	}
	return nil
}

func (c *Cache) put(ref Entry, n *node) {
	c.nodes.Put(ref.Node, cached{ref.Commit, ref.Sum, n}, n.memoryBytes())
}
