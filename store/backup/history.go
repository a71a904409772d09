package backup

import (
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/internal/format/stream"
)

// History says what a backup has of its world's history. It is empty for a world of
// format 1, which cannot have any.
type History string

// What a backup may have.
const (
	HistoryNone    History = "none"    // the world had none
	HistoryKept    History = "kept"    // it has the history
	HistoryOmitted History = "omitted" // the world had one, which was left out
)

// ErrMixedHistory means that one backup of a chain has the world's history, and another
// was taken without it.
var ErrMixedHistory = errors.New("a chain cannot mix backups with and without history")

func historyOf(h stream.Header) History {
	switch {
	case h.World.Version < disk.HistoryVersion:
		return ""
	case h.HistoryOmitted:
		return HistoryOmitted
	case h.HistoryStart > 0:
		return HistoryKept
	}
	return HistoryNone
}

// describeHistory fills in what the header of a backup of snap says about history.
func describeHistory(h *stream.Header, snap bridge.Snapshot, omit bool) error {
	if h.World.Version < disk.HistoryVersion {
		return nil
	}
	if omit {
		for range snap.Keys(past.Keys) { // an error counts too: damage may hide a history
			h.HistoryOmitted = true
			break
		}
		return nil
	}
	state, err := past.StateIn(snap.Get)
	if state != nil {
		h.HistoryStart = max(1, state.Start())
	}
	return err
}

// checkHistory returns an error unless a later backup can follow an earlier one. A
// history needs every link from its start on.
func checkHistory(earlier Info, later stream.Header) error {
	lacksIt := earlier.History == HistoryNone || earlier.History == HistoryOmitted
	switch {
	case later.HistoryOmitted && earlier.History == HistoryKept:
		return fmt.Errorf("%w: commit %d has it, and commit %d does not", ErrMixedHistory, earlier.Cursor.Commit, later.Head)
	case later.HistoryStart > 0 && lacksIt && earlier.Cursor.Commit >= later.HistoryStart:
		return fmt.Errorf("%w: commit %d has it, and commit %d does not", ErrMixedHistory, later.Head, earlier.Cursor.Commit)
	}
	return nil
}

// checkHistory returns an error if c has only a part of a history.
func (c *chain) checkHistory() error {
	last := c.newest()
	for _, l := range c.used {
		if l.historyErr != nil {
			return l.wrap(l.historyErr)
		}
	}
	for i, l := range c.used[:len(c.used)-1] {
		later := c.used[i+1]
		if last.HistoryStart > 0 {
			later = last
		} else if !later.HistoryOmitted {
			continue
		}
		if err := checkHistory(l.info(), later.Header); err != nil {
			return fmt.Errorf("%s and %s do not belong together: %w", l.name, later.name, err)
		}
	}
	return nil
}

// currentHistory drops from items what is left of a history that the newest link no longer
// has. A copy of the world that was made without it has no record of its deletion.
func (c *chain) currentHistory(items iter.Seq2[item.Stored, error]) iter.Seq2[item.Stored, error] {
	start := c.newest().HistoryStart
	if start == 0 {
		start = math.MaxUint64
	}
	return past.StartingAt(start, items)
}
