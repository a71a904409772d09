package disk

import (
	"iter"
	"slices"

	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// keptTombstones is how many deletions even a small world remembers.
const keptTombstones = 4096

// DropTombstones forgets the older half of the deletions once they outnumber the
// items, but none after the commit limit. It raises the horizon to match.
func (d *Items) DropTombstones(limit uint64) error {
	return d.DropTombstonesUnless(limit, func(item.Key) (bool, error) { return false, nil })
}

// DropTombstonesUnless is [Items.DropTombstones] among those that are not needed.
func (d *Items) DropTombstonesUnless(limit uint64, needed func(item.Key) (bool, error)) error {
	state, err := d.State()
	if err != nil || state.Index.Tombstones <= max(keptTombstones, state.Index.Items) || limit <= state.Horizon {
		return err
	}
	var commits []uint64
	for page, err := range d.tombstones(needed) {
		if err != nil {
			return err
		}
		for _, stamp := range page {
			commits = append(commits, stamp.Commit)
		}
	}
	if len(commits) == 0 {
		return nil
	}
	slices.Sort(commits)
	horizon := min(limit, commits[len(commits)/2])
	for page, err := range d.tombstones(needed) {
		if err == nil {
			err = d.forget(page, horizon)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// tombstones yields those that are not needed, a part at a time. An error ends it.
func (d *Items) tombstones(needed func(item.Key) (bool, error)) iter.Seq2[[]item.Stamp, error] {
	return func(yield func([]item.Stamp, error) bool) {
		for page, err := range d.Pages() {
			var unneeded []item.Stamp
			for _, stamp := range page {
				keep := stamp.Exists || err != nil
				if !keep {
					keep, err = needed(stamp.Key)
				}
				if !keep {
					unneeded = append(unneeded, stamp)
				}
			}
			if !yield(unneeded, err) || err != nil {
				return
			}
		}
	}
}

func (d *Items) forget(stamps []item.Stamp, horizon uint64) error {
	var removals []index.Entry
	for _, stamp := range stamps {
		if stamp.Commit <= horizon {
			removals = append(removals, index.Entry{Key: stamp.Key})
		}
	}
	if len(removals) == 0 {
		return nil
	}
	return d.update(func(state *State, tree index.Tree, b *kv.Batch) (err error) {
		state.Horizon = max(state.Horizon, horizon)
		state.Index, err = tree.Update(b, removals)
		return err
	})
}
