package cache

import "github.com/voxeldb/voxeldb/internal/format/item"

// A Dirty is what a pin sees of an item whose last change is not on disk.
type Dirty struct {
	Key item.Key
	State
	Unsaved bool // this state is newer than the disk's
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
		s := e.at(p.commit).At(p)
		if page = append(page, Dirty{k, s, s.Known() && s.Commit > e.saved}); len(page) == limit {
			break
		}
	}
	return page, nil
}

// A Prepared is a dirty item as of a durable commit, ready to be stored.
type Prepared struct {
	item.Stored
	Value item.Value // what the payload decodes to, if that is worth keeping
}

// Rebase makes items the bases of their newest versions, where those have only been
// poked since. Their values can then be evicted, and need not be encoded again.
func (c *Cache) Rebase(items []Prepared) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, it := range items {
		e := c.checkOut(it.Key)
		c.rebase(e, it)
		c.checkIn(e)
	}
	c.evict()
}

func (c *Cache) rebase(e *entry, it Prepared) {
	v := e.newest.Load()
	if v.commit > it.Commit {
		return
	}
	next := content{commit: it.Commit, base: it.Commit, payload: it.Payload, log: v.log.after(it.Commit)}
	switch {
	case it.Payload == nil:
	case v.form != Loaded:
		next.form, next.summary = Encoded, v.summary
	case it.Value != nil:
		next.value = it.Value
	default:
		next.value = v.from(it.Commit).value
	}
	c.supersede(e, build(next))
}

// BeginSave must be called before an item is overwritten on disk. If it reports that
// some pin depends on what is there now, [Cache.Preserve] must be called too.
func (c *Cache) BeginSave(it Prepared) (mustPreserve bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.checkOut(it.Key)
	c.rebase(e, it)
	e.saving = it.Commit
	c.checkIn(e)
	for _, v := range e.old {
		mustPreserve = mustPreserve || e.needsOldDisk(v)
	}
	return mustPreserve
}

// needsOldDisk reports whether v is on disk, and a pin that sees it may be older
// than what is being saved.
func (e *entry) needsOldDisk(v *Version) bool { return v.form == OnDisk && v.commit < e.saving }

// Preserve keeps what the disk has for an item that is about to be saved.
func (c *Cache) Preserve(stored item.Stored, damaged bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.checkOut(stored.Key)
	for _, v := range e.old {
		if !e.needsOldDisk(v) {
			continue
		}
		kept := content{commit: max(v.commit, stored.Commit), form: Encoded, base: stored.Commit, payload: stored.Payload, log: v.log}
		if damaged {
			kept.form = Damaged
		} else if stored.Payload == nil && v.log.delta().upTo(v.commit).Empty() {
			kept.form, kept.log = Loaded, nil
		}
		e.saved = max(e.saved, stored.Commit)
		c.swap(e, v, build(kept))
	}
	c.checkIn(e)
}

// Saved records that items, for which [Cache.BeginSave] was called, are on disk.
func (c *Cache) Saved(items []Prepared) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, it := range items {
		e := c.checkOut(it.Key)
		e.saved = it.Commit
		switch v := e.newest.Load(); {
		case v.payload == nil || !e.diskHasBase(v):
		case v.form == Loaded:
			next := v.content
			next.payload = nil
			c.swap(e, v, build(next))
		default:
			c.swap(e, v, e.unloaded(v, v.summary))
		}
		c.checkIn(e)
	}
	c.evict()
}

// Abandon drops an item's edits up to a commit, once they have been set aside because
// its base is damaged.
func (c *Cache) Abandon(k item.Key, commit uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.checkOut(k)
	if v := e.newest.Load(); v.form == OnDisk {
		c.swap(e, v, build(content{commit: v.commit, form: OnDisk, unreadable: true, log: v.log.after(commit)}))
	}
	c.checkIn(e)
}
