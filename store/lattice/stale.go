package lattice

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// findStale fills t.stale from the three things that outdate a body: edits, the
// block table and the areas.
func (t *tick) findStale(ctx context.Context) error {
	tableChanged, err := t.followEdits(ctx)
	if err != nil {
		return err
	}
	if t.next.solidity = t.last.solidity; tableChanged {
		if err := t.followTable(); err != nil {
			return err
		}
	}
	return t.followAreas(ctx)
}

// followEdits marks what was edited since the last Tick as stale, and reports whether
// the block table may have changed. It uses the change feed if that reaches back far
// enough, then the list of changed chunks, and otherwise marks everything.
func (t *tick) followEdits(ctx context.Context) (tableChanged bool, err error) {
	if t.last.solidity == nil {
		return true, nil
	}
	if tableChanged, err = t.readFeed(ctx); errors.Is(err, store.ErrBehind) {
		tableChanged, err = true, t.readChangedChunks(ctx)
	}
	if !errors.Is(err, store.ErrUnknownCursor) {
		return tableChanged, err
	}
	for o := range t.lattice.bodies.all {
		t.stale[o.parent()] = allOctants
	}
	t.last.areas = nil // This makes followAreas mark every stored chunk in the current areas.
	return true, nil
}

// readFeed marks the edits in the change feed, up to the commit that t reads. Later
// commits are left for the next Tick.
func (t *tick) readFeed(ctx context.Context) (tableChanged bool, err error) {
	if t.last.cursor == t.next.cursor {
		return false, nil
	}
	feed, err := t.lattice.world.Subscribe(t.last.cursor)
	if err != nil {
		return false, err
	}
	for feed.Cursor().Commit < t.next.cursor.Commit {
		change, err := feed.Next(ctx)
		if err != nil {
			return false, err
		}
		tableChanged = tableChanged || change.BlockTable
		for _, c := range change.Chunks {
			touched := t.stale[c.Pos]
			for _, b := range c.Cells {
				touched |= octantsTouching(c.Pos, b)
			}
			t.stale[c.Pos] = touched
		}
	}
	return tableChanged, nil
}

func (t *tick) readChangedChunks(ctx context.Context) error {
	for p, err := range t.tx.store.ChunksChangedSince(t.last.cursor, t.tx.store.Shape().Bounds()) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if t.last.areas.octants(p)|t.next.areas.octants(p) != 0 {
			t.stale[p] = allOctants
		}
	}
	return nil
}

// followTable marks the bodies that have a block whose solidity has changed.
func (t *tick) followTable() error {
	table, err := t.tx.store.BlockTable()
	if err != nil {
		return err
	}
	if t.last.solidity == nil {
		t.next.solidity = newSolidity(t.lattice.ticker.solid, table)
		return nil
	}
	var flipped map[voxel.BlockID]bool
	if t.next.solidity, flipped = t.last.solidity.withTable(table); len(flipped) == 0 {
		return nil
	}
	for o, b := range t.lattice.bodies.all {
		if slices.ContainsFunc(b.ids, func(id voxel.BlockID) bool { return flipped[id] }) {
			t.stale[o.parent()] |= o.octant()
		}
	}
	return nil
}

// followAreas marks the stored chunks that entered or left the simulated areas.
// A chunk that is no longer stored has already been marked by followEdits.
func (t *tick) followAreas(ctx context.Context) error {
	was, is := t.last.areas, t.next.areas
	for _, a := range append(is.without(was), was.without(is)...) {
		for p, err := range t.tx.store.Chunks(a.box()) {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			p = chunk.Of(t.tx.store.Shape().Wrap(p.Origin()))
			if moved := was.octants(p) ^ is.octants(p); moved != 0 {
				t.stale[p] |= moved
			}
		}
	}
	return nil
}
