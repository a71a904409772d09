package cache

import "github.com/voxeldb/voxeldb/internal/format/item"

// A Dirty is what a pin sees of an item whose newest version is not on disk.
type Dirty struct {
	Key item.Key
	Version
	Unsaved bool // this version is newer than the disk's
}

// Dirty returns, in order, the first limit dirty items in keys, starting at from.
// The disk lists every other item that p can see.
func (c *Cache) Dirty(p *Pin, keys item.Range, from item.Key, limit int) ([]Dirty, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := p.Err(); err != nil {
		return nil, err
	}
	var page []Dirty
	for k := range keys.Select(&c.dirty, from) {
		e := c.table.find(k)
		v := e.at(p.commit)
		if page = append(page, Dirty{k, v.Version, v.Form != OnDisk && v.Commit > e.saved}); len(page) == limit {
			break
		}
	}
	return page, nil
}

func (e *entry) onDisk() *version {
	for _, v := range e.old {
		if v.Form == OnDisk {
			return v
		}
	}
	return nil
}

// DiskVersionPinned reports whether some pin depends on what the disk has for a dirty item.
func (c *Cache) DiskVersionPinned(k item.Key) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.table.find(k).onDisk() != nil
}

// Preserve keeps what the disk has for a dirty item, so that it can be overwritten.
func (c *Cache) Preserve(stored item.Stored, damaged bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.table.find(stored.Key)
	if v := e.onDisk(); v != nil {
		kept := Version{Commit: max(v.Commit, stored.Commit), Form: Encoded, Payload: stored.Payload}
		if damaged {
			kept.Form = Damaged
		} else if stored.Payload == nil {
			kept.Form = Loaded
		}
		e.saved = max(e.saved, kept.Commit)
		c.swap(e, v, kept)
	}
}

// Saved records that versions are on disk. Each must mean the same as the one that
// was installed, and replaces it unless it has only a payload.
func (c *Cache) Saved(changes []Change) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, change := range changes {
		e := c.checkOut(change.Key)
		e.saved = change.Commit
		switch v := e.newest.Load(); {
		case v.Commit != change.Commit:
		case !change.Encoded():
			c.swap(e, v, Version{Commit: v.Commit, Value: change.Value})
		case v.redundant():
			c.swap(e, v, Version{Commit: v.Commit, Value: v.Value})
		}
		c.checkIn(e)
	}
	c.evict()
}
