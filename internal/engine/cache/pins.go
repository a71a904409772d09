package cache

import (
	"cmp"
	"runtime"
	"slices"
	"sync/atomic"
)

// A Pin keeps one commit readable. Pins are made only at the last commit or
// beside another pin, so a version that no pin sees will never be seen again.
type Pin struct {
	commit uint64
	role   Role
	err    atomic.Pointer[error]

	refs     int
	retained []*entry // those in which it may be the holder of a version
	bytes    int64    // of those versions
	decoded  int64    // the part of bytes that compressing could shrink
}

// A Role says who a pin is for.
type Role bool

// The roles.
const (
	System Role = false // brief, and never revoked
	Viewer Role = true  // held for as long as a user likes, so it has a budget
)

// Commit returns the commit that p sees.
func (p *Pin) Commit() uint64 { return p.commit }

// Err returns why p can no longer be read from, or nil.
func (p *Pin) Err() error {
	if err := p.err.Load(); err != nil {
		return *err
	}
	return nil
}

// Live reports whether Err is nil.
func (p *Pin) Live() bool { return p.err.Load() == nil }

// PinHead pins the last commit installed.
func (c *Cache) PinHead(role Role) *Pin {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pin(c.head, role)
}

// PinBeside pins the commit of p, which must not have been released.
func (c *Cache) PinBeside(p *Pin, role Role) *Pin {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !p.Live() {
		return p
	}
	return c.pin(p.commit, role)
}

func (c *Cache) pin(commit uint64, role Role) *Pin {
	i := c.searchPins(commit)
	for ; i < len(c.pins) && c.pins[i].commit == commit; i++ {
		if c.pins[i].role == role {
			c.pins[i].refs++
			return c.pins[i]
		}
	}
	p := &Pin{commit: commit, role: role, refs: 1}
	if c.closed != nil {
		p.err.Store(&c.closed)
	} else {
		c.pins = slices.Insert(c.pins, i, p)
	}
	return p
}

// Release undoes one call that returned p.
func (c *Cache) Release(p *Pin) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p.refs--; p.refs == 0 && p.Live() {
		c.unpin(p)
	}
}

// OldestPin returns the lowest commit that can still be read.
func (c *Cache) OldestPin() uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.pins) == 0 {
		return c.head
	}
	return c.pins[0].commit
}

// RevokeViewers makes every Viewer pin fail with err.
func (c *Cache) RevokeViewers(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range slices.Clone(c.pins) {
		if p.role == Viewer {
			c.revoke(p, err)
		}
	}
}

func (c *Cache) revoke(p *Pin, err error) {
	p.err.Store(&err)
	c.unpin(p)
}

// unpin passes each version that p retained to another pin that sees it, or drops
// it. It lets go of the lock now and then.
func (c *Cache) unpin(p *Pin) {
	c.pins = slices.DeleteFunc(c.pins, func(q *Pin) bool { return q == p })
	retained := p.retained
	p.retained = nil
	for n, e := range retained {
		if n%Step == Step-1 && !c.yield() {
			return
		}
		i := e.heldBy(p)
		if i < 0 {
			continue
		}
		v, successor := e.old[i], e.newest.Load()
		if i+1 < len(e.old) {
			successor = e.old[i+1]
		}
		if next := c.firstPin(v.commit, successor.commit); next != nil {
			c.retain(next, e, v)
		} else if c.drop(e, v); len(e.old) == 0 && successor.form == OnDisk {
			c.checkIn(c.checkOut(e.key))
		}
	}
}

// yield lets others have the lock, and reports whether the cache is still open.
func (c *Cache) yield() bool {
	c.mu.Unlock()
	runtime.Gosched()
	c.mu.Lock()
	return c.closed == nil
}

// heldBy returns the place of the old version that p is charged for, or -1.
func (e *entry) heldBy(p *Pin) int {
	return slices.IndexFunc(e.old, func(v *Version) bool { return v.holder == p })
}

func (c *Cache) searchPins(commit uint64) int {
	i, _ := slices.BinarySearchFunc(c.pins, commit, func(p *Pin, commit uint64) int { return cmp.Compare(p.commit, commit) })
	return i
}

// firstPin returns the oldest pin at or after from and before to. The oldest is
// likely to last longest, which saves passing versions on.
func (c *Cache) firstPin(from, to uint64) *Pin {
	if i := c.searchPins(from); i < len(c.pins) && c.pins[i].commit < to {
		return c.pins[i]
	}
	return nil
}

func (c *Cache) retain(p *Pin, e *entry, v *Version) {
	c.charge(v, p)
	p.retained = append(p.retained, e)
}

// drop removes an old version from its chain.
func (c *Cache) drop(e *entry, v *Version) {
	c.charge(v, nil)
	i := slices.Index(e.old, v)
	e.old = slices.Delete(e.old, i, i+1)
}

// charge moves the cost of an old version to p, which may be nil.
func (c *Cache) charge(v *Version, p *Pin) {
	book := func(sign int64) {
		if v.holder != nil {
			if c.usage.OldBytes += sign * v.size; v.holder.role == System {
				c.usage.SystemBytes += sign * v.size
			}
			if v.holder.bytes += sign * v.size; v.value != nil {
				v.holder.decoded += sign * v.size
			}
		}
	}
	book(-1)
	v.holder = p
	book(+1)
}
