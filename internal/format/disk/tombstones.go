package disk

import (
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
	state, err := d.State()
	if err != nil || state.Index.Tombstones <= max(keptTombstones, state.Index.Items) || limit <= state.Horizon {
		return err
	}
	var commits []uint64
	for page, err := range d.Pages() {
		if err != nil {
			return err
		}
		for _, stamp := range page {
			if !stamp.Exists {
				commits = append(commits, stamp.Commit)
			}
		}
	}
	if len(commits) == 0 {
		return nil
	}
	slices.Sort(commits)
	horizon := min(limit, commits[len(commits)/2])
	for page, err := range d.Pages() {
		if err == nil {
			err = d.forget(page, horizon)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *Items) forget(stamps []item.Stamp, horizon uint64) error {
	var removals []index.Entry
	for _, stamp := range stamps {
		if !stamp.Exists && stamp.Commit <= horizon {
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
