package lattice

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Body is the colliders of one chunk: one fixed rigid body.
type Body struct {
	Origin Origin
	// Boxes are relative to Origin, and cover each solid cell once and no other
	// cell. A chunk with nothing solid has none. They are the caller's to keep.
	Boxes []voxel.Box
}

// Changes is what a physics engine must do to match the world. An origin is in
// at most one list, and each list is ordered by x, then y, then z.
type Changes struct {
	Added    []Body   // chunks that have become simulated
	Replaced []Body   // origins that have a body, and whose boxes are now different
	Removed  []Origin // chunks that are no longer simulated

	// Damaged has a [store.ErrCorrupt] for each 32³ chunk that could not be read.
	// Its bodies stay as they were, if it had any, until it is written again.
	Damaged []error
}

// ticker is the state that is kept from one Tick to the next.
type ticker struct {
	solid  func(schema.BlockType) bool
	wanted atomic.Pointer[areas] // set by SimulateOnly

	mu sync.Mutex // held for a whole Tick
	tickInputs
}

// tickInputs records what the bodies were built from.
type tickInputs struct {
	cursor   store.Cursor
	areas    areas
	solidity *solidity // nil before the first Tick
}

// Tick brings the colliders up to the newest commit, and returns what changed
// since the last Tick. Spawned chunks become simulated, within the boxes of
// [Lattice.SimulateOnly].
//
// It notices every edit, however it was made and however long ago, and every
// change of solidity in the block table. It reads only the chunks that those
// affect, so the first Tick is the one that reads everything. It writes nothing
// and waits for no Update. After an error, that of ctx included, nothing has
// changed and the next Tick reports it all.
func (l *Lattice) Tick(ctx context.Context) (Changes, error) {
	l.ticker.mu.Lock()
	defer l.ticker.mu.Unlock()
	t := tick{
		lattice: l, last: l.ticker.tickInputs, next: tickInputs{areas: *l.ticker.wanted.Load()},
		stale: map[chunk.Pos]octants{}, built: map[Origin]*body{},
	}
	err := l.world.View(func(tx *store.Tx) error {
		t.tx, t.next.cursor = In(tx), tx.Cursor()
		if err := t.findStale(ctx); err != nil {
			return err
		}
		return t.rebuild(ctx)
	})
	if err != nil {
		return Changes{}, err
	}
	changes := t.changes()
	l.bodies.apply(t.built, t.next.cursor.Commit)
	l.ticker.tickInputs = t.next
	return changes, nil
}

// A tick is the work of one Tick, which is thrown away if it fails.
type tick struct {
	lattice    *Lattice
	tx         Tx
	last, next tickInputs

	// stale has the octants to build again. An entry with no octants means that
	// only the chunk's spawn marks may have changed.
	stale   map[chunk.Pos]octants
	built   map[Origin]*body // nil for a body to remove
	damaged []error
}

func (t *tick) rebuild(ctx context.Context) error {
	if len(t.stale) == 0 {
		return ctx.Err()
	}
	cells := new(grid)
	// Chunks that are stored together are read together.
	for _, p := range slices.SortedFunc(maps.Keys(t.stale), func(p, q chunk.Pos) int {
		return cmp.Or(cmp.Compare(p.X>>1, q.X>>1), cmp.Compare(p.Z>>1, q.Z>>1), compare(Origin(p), Origin(q)))
	}) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := t.rebuildChunk(p, cells); errors.Is(err, store.ErrCorrupt) {
			t.damaged = append(t.damaged, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// rebuildChunk builds or removes the bodies of the 32³ chunk at p. It uses cells as
// scratch space.
func (t *tick) rebuildChunk(p chunk.Pos, cells *grid) error {
	inside := t.next.areas.octants(p)
	var had, marked octants
	for o := range allOctants.in(p) {
		if b := t.lattice.bodies.all[o]; b != nil {
			if had |= o.octant(); b.marked {
				marked |= o.octant()
			}
		}
	}
	for o := range (had &^ inside).in(p) {
		t.built[o] = nil
	}
	if inside == 0 {
		return nil
	}
	marks, err := t.tx.marks(p)
	stale := (t.stale[p] | (marks ^ marked)) & inside
	if err != nil || stale == 0 {
		return err
	}
	parent, _, err := t.tx.store.Chunk(p)
	if err != nil {
		return err
	}
	for o := range stale.in(p) {
		if isMarked := marks&o.octant() != 0; isMarked || holdsBlock(parent, o) {
			cells.read(parent, o)
			t.built[o] = newBody(cells, t.next.solidity, isMarked)
		} else if had&o.octant() != 0 {
			t.built[o] = nil
		}
	}
	return nil
}

func (t *tick) changes() Changes {
	c := Changes{Damaged: t.damaged}
	for _, o := range slices.SortedFunc(maps.Keys(t.built), compare) {
		switch old, b := t.lattice.bodies.all[o], t.built[o]; {
		case b == nil:
			c.Removed = append(c.Removed, o)
		case old == nil:
			c.Added = append(c.Added, Body{o, unpack(b.boxes)})
		case !slices.Equal(old.boxes, b.boxes):
			c.Replaced = append(c.Replaced, Body{o, unpack(b.boxes)})
		}
	}
	return c
}

func compare(a, b Origin) int {
	return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Y, b.Y), cmp.Compare(a.Z, b.Z))
}
