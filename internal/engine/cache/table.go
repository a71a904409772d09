package cache

import (
	"math/bits"
	"sync/atomic"

	"github.com/voxeldb/voxeldb/internal/format/item"
)

// A table is a chained hash table that is changed under the cache's lock and
// can be searched without it. Such a search may miss an entry while the table
// grows, but never finds a wrong one.
type table struct {
	buckets atomic.Pointer[buckets]
	count   int
}

type buckets []atomic.Pointer[entry] // a power of two of them

func (b buckets) of(hash uint64) *atomic.Pointer[entry] {
	i, _ := bits.Mul64(hash, uint64(len(b)))
	return &b[i]
}

func (b buckets) push(e *entry) {
	bucket := b.of(e.key.Hash())
	e.next.Store(bucket.Load())
	bucket.Store(e)
}

func (t *table) init() {
	b := make(buckets, 256)
	t.buckets.Store(&b)
	t.count = 0
}

func (t *table) find(k item.Key) *entry {
	e := t.buckets.Load().of(k.Hash()).Load()
	for e != nil && e.key != k {
		e = e.next.Load()
	}
	return e
}

func (t *table) insert(e *entry) {
	b := *t.buckets.Load()
	b.push(e)
	if t.count++; 8*t.count <= len(b) {
		return
	}
	grown := make(buckets, 2*len(b))
	for i := range b {
		for e := b[i].Load(); e != nil; {
			next := e.next.Load()
			grown.push(e)
			e = next
		}
	}
	t.buckets.Store(&grown)
}

func (t *table) remove(e *entry) {
	link := t.buckets.Load().of(e.key.Hash())
	for link.Load() != e {
		link = &link.Load().next
	}
	link.Store(e.next.Load())
	t.count--
}
