package cache

import (
	"slices"

	"github.com/voxeldb/voxeldb/internal/engine/gaps"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// A gapRecorder adds the gaps that one pin sees to those of the cache, which must hold
// for every later commit too. A key that was written after the pin, but before the
// recorder began, is listed to it as a tombstone. Install tells it of any since.
type gapRecorder struct {
	cache *Cache
	pin   *Pin
	// rest runs from where it has got to, up to the first key there that Install has
	// written since it began. It is guarded by the cache's lock.
	rest gaps.Gap
}

// RecordGaps returns a recorder for one run of the tombstones that p sees. All but the
// first must be listed after this call.
func (c *Cache) RecordGaps(p *Pin) gaps.Recorder {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := &gapRecorder{cache: c, pin: p, rest: gaps.Gap{To: item.Named(0xFF, "")}}
	c.recorders = append(c.recorders, r)
	return r
}

func (r *gapRecorder) Record(from item.Key, tombstone item.Stamp) item.Key {
	c, g := r.cache, gaps.Gap{From: from, To: tombstone.Key.Next(), Since: tombstone.Commit}
	c.mu.Lock()
	defer c.mu.Unlock()
	r.rest.From = g.To
	e := c.table.find(tombstone.Key)
	if writtenSince := e != nil && e.newest.Load().commit > r.pin.commit; writtenSince || g.To.Compare(r.rest.To) > 0 || !r.pin.Live() {
		return g.To
	}
	joined := c.gaps.Add(g, func(from, to uint64) bool { return c.firstPin(from, to) != nil })
	if joined.Since > r.pin.commit {
		return g.To
	}
	r.rest.From = joined.To
	return joined.To
}

func (r *gapRecorder) Close() {
	c := r.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	c.recorders = slices.DeleteFunc(c.recorders, func(other *gapRecorder) bool { return other == r })
}

// splitGaps notes that a commit has written k, which may not have existed.
func (c *Cache) splitGaps(k item.Key) {
	if !c.gaps.Empty() {
		c.gaps.Split(k)
	}
	for _, r := range c.recorders {
		if r.rest.Has(k) {
			r.rest.To = k
		}
	}
}
