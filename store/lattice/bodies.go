package lattice

import (
	"maps"
	"slices"
	"sync"

	"github.com/voxeldb/voxeldb/voxel"
)

// A body is what is kept of a simulated chunk. It never changes.
type body struct {
	boxes  []collider
	ids    []voxel.BlockID // of its blocks, so that a change of solidity reads no other chunk
	marked bool            // it is spawned with or without them
}

func newBody(cells *grid, solidity *solidity, marked bool) *body {
	b := &body{marked: marked}
	var solids mask
	id, solid := voxel.Air, false
	for i, cell := range cells {
		if cell.ID() != id {
			id = cell.ID()
			solid = solidity.of(id)
			if at, found := slices.BinarySearch(b.ids, id); !found && id != voxel.Air {
				b.ids = slices.Insert(b.ids, at, id)
			}
		}
		if solid {
			p := localOf(i)
			solids[p.Y][p.Z] |= 1 << p.X
		}
	}
	b.boxes = solids.merge()
	return b
}

// bodies is what Tick has told the physics engine to hold.
type bodies struct {
	mu sync.RWMutex
	// Only Tick writes all, so Tick may read it without mu.
	all map[Origin]*body
	// retired has the bodies whose chunks were despawned after a commit. Another
	// chunk at such an origin is not simulated until a Tick has read a later one.
	retired map[Origin]uint64
}

// current returns the body of the chunk that is spawned at o, or nil.
func (b *bodies) current(o Origin) *body {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if _, retired := b.retired[o]; retired {
		return nil
	}
	return b.all[o]
}

func (b *bodies) retire(o Origin, after uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.all[o] != nil {
		b.retired[o] = after
	}
}

func (b *bodies) retireAll(after uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for o := range b.all {
		b.retired[o] = after
	}
}

// apply takes the bodies that a Tick built as of a commit. Nil removes one.
func (b *bodies) apply(built map[Origin]*body, commit uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.all) == 0 {
		b.all, b.retired = map[Origin]*body{}, map[Origin]uint64{}
	}
	for o, body := range built {
		if body == nil {
			delete(b.all, o)
		} else {
			b.all[o] = body
		}
	}
	maps.DeleteFunc(b.retired, func(o Origin, after uint64) bool { return after < commit || b.all[o] == nil })
}
