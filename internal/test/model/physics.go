package model

import (
	"errors"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store/lattice"
	"github.com/voxeldb/voxeldb/voxel"
)

// Physics is an engine that knows only what ticks have told it.
type Physics map[lattice.Origin][]voxel.Box

// Apply follows a tick.
func (p Physics) Apply(t storetest.T, c lattice.Changes) {
	t.Helper()
	storetest.Check(t, errors.Join(c.Damaged...))
	seen := map[lattice.Origin]bool{}
	expect := func(o lattice.Origin, held bool) {
		if _, found := p[o]; found != held || seen[o] {
			t.Fatalf("body %v: the engine has it: %v, the tick assumes: %v, listed twice: %v", o, found, held, seen[o])
		}
		seen[o] = true
	}
	for _, b := range c.Added {
		expect(b.Origin, false)
		p[b.Origin] = b.Boxes
	}
	for _, b := range c.Replaced {
		expect(b.Origin, true)
		p[b.Origin] = b.Boxes
	}
	for _, o := range c.Removed {
		expect(o, true)
		delete(p, o)
	}
}

// Covered returns the cells in the boxes of a body, which must not overlap.
func Covered(t storetest.T, boxes []voxel.Box) (cells [lattice.Volume]bool) {
	t.Helper()
	for _, b := range boxes {
		if b.Empty() {
			t.Fatalf("the box %v is empty", b)
		}
		for p := range b.All() {
			i, err := lattice.Local(p).Index()
			if err != nil || cells[i] {
				t.Fatalf("%v is outside the chunk, or in two of %v", p, boxes)
			}
			cells[i] = true
		}
	}
	return cells
}
