package lattice

import (
	"sync"
	"weak"
)

// A place is where a chunk is spawned. Each spawn allocates a new one, so comparing
// pointers shows whether a chunk was despawned and respawned at the same origin.
type place struct {
	lattice *Lattice
	origin  Origin // wrapped
}

// handles gives each spawned chunk one *Chunk, and keeps none of them alive.
//
// Locks are taken in this order: the world's write lock, mu, Chunk.mu,
// bodies.mu. Nothing waits for the write lock while it holds one of the others, which
// is what makes it safe to read a Lattice or a Chunk inside an Update.
type handles struct {
	mu      sync.Mutex // held by the callers of every method
	chunks  map[Origin]weak.Pointer[Chunk]
	sweepAt int // the size of chunks at which to drop collected entries
}

// find returns the chunk that is bound to o in l, and its place, or else nil.
func (h *handles) find(l *Lattice, o Origin) (*Chunk, *place) {
	if c := h.chunks[o].Value(); c != nil {
		if at := c.place.Load(); at != nil && *at == (place{l, o}) {
			return c, at
		}
	}
	return nil, nil
}

// bind makes c the chunk at o, in place of any other.
func (h *handles) bind(l *Lattice, o Origin, c *Chunk) {
	h.unbind(l, o)
	if len(h.chunks) >= h.sweepAt {
		h.sweep()
	}
	c.place.Store(&place{l, o})
	h.chunks[o] = weak.Make(c)
}

func (h *handles) unbind(l *Lattice, o Origin) {
	if c, at := h.find(l, o); c != nil {
		c.place.CompareAndSwap(at, nil)
	}
	delete(h.chunks, o)
}

func (h *handles) unbindAll(l *Lattice) {
	for o := range h.chunks {
		h.unbind(l, o)
	}
	h.sweep()
}

// sweep forgets collected chunks. It makes a new map, as a map never shrinks.
func (h *handles) sweep() {
	const slack = 64
	live := map[Origin]weak.Pointer[Chunk]{}
	for o, c := range h.chunks {
		if c.Value() != nil {
			live[o] = c
		}
	}
	h.chunks, h.sweepAt = live, 2*len(live)+slack
}
