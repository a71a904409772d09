package cache

import (
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// needsTrimming returns a Viewer pin whose old versions are worth packing, or else
// one that is over budget although they are packed.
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
		for _, l := range decoded {
			payload, err := l.payload()
			if err != nil {
				return l.entry.key.Wrap(err)
			}
			c.pack(l, payload)
		}
	}
}

type decodedVersion struct {
	entry   *entry
	version *version
}

func (l decodedVersion) payload() ([]byte, error) {
	if l.version.redundant() {
		return l.version.Payload, nil
	}
	return item.Encode(l.entry.key.Kind(), l.version.Value)
}

// takeDecoded returns the versions to pack next, revoking pins that packing cannot help.
func (c *Cache) takeDecoded(budget int64) (decoded []decodedVersion) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for p := c.needsTrimming(budget); p != nil; p = c.needsTrimming(budget) {
		if p.decoded == 0 || p.bytes-p.decoded > budget {
			c.revoke(p, errs.ErrSnapshotTooOld)
			continue
		}
		for _, e := range p.retained {
			for _, v := range e.old {
				if v.holder == p && v.Value != nil {
					decoded = append(decoded, decodedVersion{e, v})
				}
			}
		}
		break
	}
	return decoded
}

func (c *Cache) pack(l decodedVersion, payload []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, v := range l.entry.old {
		if v == l.version && c.closed == nil {
			c.swap(l.entry, v, Version{Commit: v.Commit, Form: Encoded, Payload: payload})
		}
	}
}
