package overlay

import (
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// State is [disk.Items.State] of the fork's own items.
func (o *Items) State() (disk.State, error) { return o.own.State() }

// Write is [disk.Items.Write].
func (o *Items) Write(items []item.Stored, budget int) (int, error) {
	o.written.Store(true)
	return o.own.Write(items, budget)
}

// Advance is [disk.Items.Advance].
func (o *Items) Advance(checkpoint, horizon uint64, also kv.Batch) error {
	return o.own.Advance(checkpoint, horizon, also)
}

// DropTombstones is [disk.Items.DropTombstones], but keeps those that hide an item of the
// template, or a tombstone there, which would make the key look unchanged since before the fork.
func (o *Items) DropTombstones(limit uint64) error {
	// Those that must stay would otherwise be searched again at every checkpoint.
	if state, err := o.own.State(); err != nil || state.Index.Tombstones <= o.tombstonesLeft+o.tombstonesLeft/2 {
		return err
	}
	searched := false
	err := o.own.DropTombstonesUnless(limit, func(k item.Key) (bool, error) {
		searched = true
		stamp, err := o.base.Stat(k)
		return stamp.Exists || stamp.Commit != 0, inTemplate(err)
	})
	if err != nil || !searched {
		return err
	}
	state, err := o.own.State()
	o.tombstonesLeft = state.Index.Tombstones
	return err
}
