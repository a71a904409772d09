package anvil

import (
	"cmp"
	"context"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/migrate/anvil/internal/mca"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
)

// importCommits tell which chunks have been written since the import. They serve the
// columns that have no baseline, because an earlier release imported them.
//
// An import is its world's first epoch of commits. Compaction, backups and copies keep
// epochs, and the commit of each item. A migration or a salvage writes a new world, in
// whose first epoch anything may have changed.
type importCommits struct {
	last uint64 // the import's last commit, or 0 if the world is not known to begin with one
	// unsure says that light may be wrong even in chunks that were not written: a
	// deleted chunk may have been forgotten, or a block has been renamed.
	unsure bool
}

func findImportCommits(ctx context.Context, tx *store.Tx, table *schema.BlockTable) (*importCommits, error) {
	snap := bridge.SnapshotOf(tx)
	world := snap.Export()
	epochs := world.Epochs.UpTo(world.Head) // The first is that of the empty world.
	if len(epochs) < 2 || epochs[0].First != 0 || epochs[1].First != 1 {
		return new(importCommits), nil
	}
	c := &importCommits{last: world.Head}
	if len(epochs) > 2 {
		c.last = epochs[2].First - 1
	}
	if imported, err := c.beginAsImport(ctx, snap); !imported || err != nil {
		return new(importCommits), err
	}
	names := 0
	for range table.Names() {
		names++
	}
	horizon, err := world.Horizon()
	c.unsure = horizon > c.last || names != table.Len()
	return c, err
}

// beginAsImport reports whether the first commit is what such an import's was: level.dat
// alone or, if there was none, chunks. A migration's is the block table alone, and a
// salvage writes records after chunks.
func (c *importCommits) beginAsImport(ctx context.Context, snap bridge.Snapshot) (bool, error) {
	level, err := snap.Stat(item.Named(item.Record, LevelRecord))
	if err != nil || level.Commit > 1 && level.Commit <= c.last {
		return false, err
	}
	for stamp, err := range snap.Changes(item.OfKind(item.Cells), 0) {
		if err := cmp.Or(err, ctx.Err()); err != nil || stamp.Commit == 1 {
			return level.Commit != 1, err
		}
	}
	return level.Commit == 1, nil
}

// edited reports whether any chunk at that x and z may have been written or deleted
// since the import, which wrote them all, and their components, in one commit.
func (c *importCommits) edited(tx *store.Tx, at mca.Pos) (bool, error) {
	if c.last == 0 {
		return true, nil
	}
	low, high := chunk.Of(tx.Shape().Bounds().Min), chunk.Of(tx.Shape().Bounds().Max)
	keys := bridge.DimensionOf(tx).Within(item.Cells, chunk.Pos{X: at.X, Y: low.Y, Z: at.Z}, chunk.Pos{X: at.X, Y: high.Y - 1, Z: at.Z})
	snap := bridge.SnapshotOf(tx)
	home, err := snap.Stat(bridge.DimensionOf(tx).At(item.Components, chunk.Pos{X: at.X, Z: at.Z}))
	if err != nil {
		return true, err
	}
	var first uint64
	if home.Commit <= c.last { // A later change to components does not affect light.
		first = home.Commit
	}
	for stamp, err := range snap.Changes(keys, 0) {
		if first = cmp.Or(first, stamp.Commit); err != nil || stamp.Commit > c.last || stamp.Commit != first {
			return true, err
		}
	}
	return false, nil
}
