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
	ids    []voxel.BlockID // the sorted ids of its blocks, to find the bodies that a change of solidity affects
	marked bool            // the chunk is marked as spawned, so it stays when it has no blocks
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
	// despawned maps the origin of a body whose chunk is gone to the last commit that had
	// the chunk. A new chunk there is not simulated until a Tick has read a later commit.
	despawned map[Origin]uint64
}

// current returns the body of the chunk that is spawned at o, or nil.
func (b *bodies) current(o Origin) *body {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if _, despawned := b.despawned[o]; despawned {
		return nil
	}
	return b.all[o]
}

func (b *bodies) markDespawned(o Origin, after uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.all[o] != nil {
		b.despawned[o] = after
	}
}

func (b *bodies) markAllDespawned(after uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for o := range b.all {
		b.despawned[o] = after
	}
}

// apply installs the bodies that a Tick built as of a commit. A nil body is a removal.
func (b *bodies) apply(built map[Origin]*body, commit uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.all) == 0 {
		b.all, b.despawned = map[Origin]*body{}, map[Origin]uint64{}
	}
	for o, body := range built {
		if body == nil {
			delete(b.all, o)
		} else {
			b.all[o] = body
		}
	}
	maps.DeleteFunc(b.despawned, func(o Origin, after uint64) bool { return after < commit || b.all[o] == nil })
}
