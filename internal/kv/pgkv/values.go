package pgkv

import (
	"bytes"

	"github.com/voxeldb/voxeldb/internal/base/lru"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// An address is a key in its bucket.
type address struct{ bucket, key string }

// A valueCache keeps the values that were last read, and nil for the keys that were last found
// missing. One blob holds 32 chunks, and every read needs the world's state, so most reads
// find theirs here. It is safe for concurrent use.
type valueCache struct{ *lru.Cache[address, []byte] }

func newValueCache(capacity int64) *valueCache {
	return &valueCache{lru.New[address, []byte](capacity)}
}

// put takes over value.
func (c *valueCache) put(at address, value []byte) {
	const overhead = 192
	c.Put(at, value, int64(overhead+len(at.key)+len(value)))
}

// apply brings what c has up to date with a batch.
func (c *valueCache) apply(b kv.Batch) {
	for _, op := range b {
		at := address{op.Bucket, string(op.Key)}
		if op.End != nil {
			c.DeleteFunc(func(a address) bool { return a.bucket == at.bucket && a.key >= at.key && a.key < string(op.End) })
		} else if _, found := c.Get(at); found {
			c.put(at, bytes.Clone(op.Value))
		}
	}
}
