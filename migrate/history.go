package migrate

import (
	"errors"
	"iter"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
)

// historyOptions returns the options of a world's history, and whether it is on. They
// are nil if it is off, or if they are damaged.
func historyOptions(tx *store.Tx) (_ *history.Options, on bool, _ error) {
	if bridge.SnapshotOf(tx).Export().Header.Version < disk.HistoryVersion {
		return nil, false, nil
	}
	switch info, err := history.Stat(tx); {
	case errors.Is(err, history.ErrOff):
		return nil, false, nil
	case errors.Is(err, store.ErrCorrupt):
		return nil, true, nil
	case err != nil:
		return nil, false, err
	default:
		return &info.Options, true, nil
	}
}

// restartHistory gives the finished world of a pass an empty history, with the options
// of the source's. It leaves alone one that a [Func] step has enabled.
func (p *pass) restartHistory(w *store.World) error {
	options, on, err := historyOptions(p.source)
	if err != nil {
		return err
	}
	if p.files == 1 { // later passes read what this job wrote
		p.HistoryDropped = on
	}
	return w.Update(func(tx *store.Tx) (err error) {
		if _, p.HistoryOn, err = historyOptions(tx); err != nil || p.HistoryOn || options == nil || p.WithoutHistory {
			return err
		}
		p.HistoryOn = true
		return history.Enable(tx, options)
	})
}

// compactedItems returns the items that a compacted world has. Those that an earlier
// history has left are not among them.
func (j *job) compactedItems(tx *store.Tx) (iter.Seq2[item.Stored, error], error) {
	_, on, err := historyOptions(tx)
	if err != nil {
		return nil, err
	}
	j.HistoryDropped, j.HistoryOn = on && j.WithoutHistory, on && !j.WithoutHistory
	snap := bridge.SnapshotOf(tx)
	items := snap.ExportChanges(past.Carried(j.WithoutHistory), 0)
	if j.WithoutHistory {
		return items, nil
	}
	state, err := past.StateIn(snap.Get)
	if state == nil {
		return items, err
	}
	return past.StartingAt(state.Start(), items), nil
}
