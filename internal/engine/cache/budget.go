package cache

import (
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// needsTrimming returns a Viewer pin whose old versions are worth compressing, or
// else one that is over budget although they are compressed.
func (c *Cache) needsTrimming(budget int64) *Pin {
	for _, p := range c.pins {
		if p.role == Viewer && (p.bytes > budget || p.decoded > c.capacity/8) {
			return p
		}
	}
	return nil
}

// NeedsTrimming reports whether [Cache.TrimViews] has work to do.
func (c *Cache) NeedsTrimming(budget int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.needsTrimming(budget) != nil
}

// TrimViews compresses the old versions of Viewer pins that retain many, and
// revokes those that still retain more than budget bytes.
func (c *Cache) TrimViews(budget int64) error {
	for {
		decoded := c.takeDecoded(budget)
		if len(decoded) == 0 {
			return nil
		}
		for _, old := range decoded {
			if c.unloadOld(old, nil) {
				continue
			}
			payload, err := item.Encode(old.entry.key.Kind(), old.version.value)
			if err != nil {
				return old.entry.key.Wrap(err)
			}
			c.unloadOld(old, payload)
		}
	}
}

type oldVersion struct {
	entry   *entry
	version *Version
}

// takeDecoded returns the versions to compress next, and revokes the pins that
// compressing cannot help.
func (c *Cache) takeDecoded(budget int64) (decoded []oldVersion) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for p := c.needsTrimming(budget); p != nil; p = c.needsTrimming(budget) {
		if p.decoded == 0 || p.bytes-p.decoded > budget {
			c.revoke(p, errs.ErrSnapshotTooOld)
			continue
		}
		for _, e := range p.retained {
			for _, v := range e.old {
				if v.holder == p && v.value != nil {
					decoded = append(decoded, oldVersion{e, v})
				}
			}
		}
		break
	}
	return decoded
}

// unloadOld drops an old version's value. Payload, which may be nil, encodes that
// value. It reports false if it needs the payload.
func (c *Cache) unloadOld(old oldVersion, payload []byte) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch e, v := old.entry, old.version; {
	case c.closed != nil || !slices.Contains(e.old, v):
	case payload != nil:
		c.swap(e, v, build(content{commit: v.commit, form: Encoded, base: v.commit, payload: payload, log: v.log}))
	case e.canUnload(v) && (e.holds == 0 || !e.diskHasBase(v)): // a held item never waits for the disk
		c.swap(e, v, e.unloaded(v, nil))
	default:
		return false
	}
	return true
}
