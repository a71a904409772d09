package cache

import "github.com/voxeldb/voxeldb/internal/format/item"

// Hold keeps items in memory, once they are loaded, until a matching [Cache.Unhold].
func (c *Cache) Hold(keys ...item.Key) { c.addHolds(keys, 1) }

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

// Held reports whether an item is held.
func (c *Cache) Held(k item.Key) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.table.find(k)
	return e != nil && e.holds > 0
}

// NewestOnDisk reports whether the newest version of an item needs the disk.
func (c *Cache) NewestOnDisk(k item.Key) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.table.find(k)
	return e == nil || e.newest.Load().form == OnDisk
}

// HeldGrowth returns about how much installing changes would add to the held bytes.
func (c *Cache) HeldGrowth(changes []Change) (bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, change := range changes {
		switch e := c.table.find(change.Key); {
		case e == nil || e.holds == 0:
		case change.Value == nil && change.Edits != nil:
			bytes += int64(len(change.Edits))
		default:
			bytes += memoryOf(change.Value) - memoryOf(e.newest.Load().value)
		}
	}
	return bytes
}

// Size returns the memory of an item's newest version, if it is cached. It takes no lock.
func (c *Cache) Size(k item.Key) int64 {
	if e := c.table.find(k); e != nil {
		return e.newest.Load().size
	}
	return 0
}
