package residency

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Holder holds claims, each a list of units.
type Holder struct {
	Name string
	// Closed, if set, reports whether the holder may hold nothing any more. Once it does,
	// it always will, and [Manager.ReleaseClosed] must be called.
	Closed func() bool

	claims    map[Claim][]*Unit // each list is replaced, never changed
	abandoned bool
}

func (h *Holder) closed() bool { return h.Closed != nil && h.Closed() }

// A Claim names something that is acquired and released as one.
type Claim struct {
	Kind ClaimKind
	Pos  voxel.Pos // wrapped, in the kind's own units
}

// A ClaimKind is a type of [Claim].
type ClaimKind uint8

// The kinds of claim.
const (
	Chunk ClaimKind = iota
	Region
	Tile
	Box // a holder has only one
)

// A Want asks for a unit. Those at a lower distance load first.
type Want struct {
	Key      item.Key
	Distance int
}

// Hold makes wants what h holds under a claim, in place of whatever it did. It
// retries those whose load has failed. After an error nothing has changed.
func (m *Manager) Hold(h *Holder, claim Claim, wants []Want) (Pending, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.ctx.Err() != nil || h.closed() {
		return nil, errs.ErrClosed
	}
	old := h.claims[claim]
	if err := m.CheckCount(m.countAfter(old, wants)); err != nil {
		return nil, err
	}
	units := make([]*Unit, len(wants))
	var pending Pending
	for i, want := range wants {
		if units[i] = m.acquire(want); !units[i].Ready() {
			pending = append(pending, units[i].attempt)
		}
	}
	for _, u := range old {
		m.release(u)
	}
	m.setClaim(h, claim, units)
	m.startWorkers()
	return pending, nil
}

// countAfter returns how many units there would be if wants replaced old.
func (m *Manager) countAfter(old []*Unit, wants []Want) int64 {
	count := len(m.units)
	for _, u := range old {
		if u.refs--; u.refs == 0 {
			count--
		}
	}
	for _, want := range wants {
		if u := m.units[want.Key]; u == nil || u.refs == 0 {
			count++
		}
	}
	for _, u := range old {
		u.refs++
	}
	return int64(count)
}

func (m *Manager) setClaim(h *Holder, claim Claim, units []*Unit) {
	if len(units) == 0 {
		if delete(h.claims, claim); len(h.claims) == 0 {
			delete(m.holders, h)
		}
		return
	}
	if h.claims == nil {
		h.claims = map[Claim][]*Unit{}
	}
	h.claims[claim], m.holders[h] = units, struct{}{}
}

// Release ends one of h's claims, if it has it.
func (m *Manager) Release(h *Holder, claim Claim) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.releaseClaim(h, claim)
}

func (m *Manager) releaseClaim(h *Holder, claim Claim) {
	for _, u := range h.claims[claim] {
		m.release(u)
	}
	m.setClaim(h, claim, nil)
}

// ReleaseAll ends all of h's claims.
func (m *Manager) ReleaseAll(h *Holder) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.releaseAll(h)
}

// ReleaseClosed ends the claims of every holder that is closed.
func (m *Manager) ReleaseClosed() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for h := range m.holders {
		if h.closed() {
			m.releaseAll(h)
		}
	}
}

func (m *Manager) releaseAll(h *Holder) {
	for claim := range h.claims {
		m.releaseClaim(h, claim)
	}
}

// Usage is what one holder holds.
type Usage struct {
	Name                   string
	Chunks, Regions, Tiles int
	Bytes                  int64
	Abandoned              bool
}

// usage lets go of the lock while it measures each claim, so that Stats holds up
// neither readers nor tokens.
func (m *Manager) usage(h *Holder) Usage {
	usage := Usage{Name: h.Name, Abandoned: h.abandoned}
	for claim, units := range h.claims {
		switch claim.Kind {
		case Region:
			usage.Regions++
		case Tile:
			usage.Tiles++
		default:
			usage.Chunks += len(units)
		}
		m.mu.Unlock()
		for _, u := range units {
			if u.Ready() {
				usage.Bytes += m.source.Bytes(u.key)
			}
		}
		m.mu.Lock()
	}
	return usage
}

// Abandon records that nobody can release h any more, and returns what it goes
// on holding, if anything.
func (m *Manager) Abandon(h *Holder) (Usage, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	h.abandoned = true
	return m.usage(h), len(h.claims) > 0
}

// Usage lists those who hold anything, largest first. Claims that change meanwhile
// may or may not be counted.
func (m *Manager) Usage() []Usage {
	var all []Usage
	m.mu.Lock()
	for _, h := range slices.Collect(maps.Keys(m.holders)) {
		if len(h.claims) > 0 {
			all = append(all, m.usage(h))
		}
	}
	m.mu.Unlock()
	slices.SortFunc(all, func(a, b Usage) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Name, b.Name)) })
	return all
}

// Pending is the loads that one call of Hold left to be done.
type Pending []*attempt

// Poll reports whether all have ended and, if so, the first error.
func (p Pending) Poll() (over bool, err error) {
	for _, a := range p {
		if !a.over() {
			return false, nil
		}
		err = cmp.Or(err, a.err)
	}
	return true, err
}

// Wait returns the first error once all have ended, or else that of ctx.
func (p Pending) Wait(ctx context.Context) (err error) {
	for _, a := range p {
		if !a.over() {
			select {
			case <-a.done:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		err = cmp.Or(err, a.err)
	}
	return err
}
