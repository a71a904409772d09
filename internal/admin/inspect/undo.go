package inspect

import (
	"errors"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
)

// Undone is [history.Report] with the names that it has in JSON.
type Undone struct {
	DryRun     bool       `json:"dryRun"`
	Edits      int        `json:"edits"`
	Cells      int        `json:"cells"`
	Refilled   int        `json:"refilled"`
	Records    int        `json:"records"`
	Unknown    int        `json:"unknown"`
	Conflicted int        `json:"conflicted"`
	Conflicts  []Conflict `json:"conflicts"`
	Commit     uint64     `json:"commit"` // the world's, afterwards

	// OtherDimensions are those where a filter without a box also matches edits.
	OtherDimensions []string `json:"otherDimensions,omitempty"`
}

// A Conflict is an edit that was not undone, and the edit that came after it.
type Conflict struct {
	Skipped Entry `json:"skipped"`
	Later   Entry `json:"later"`
}

// Undo runs [history.Undo], and reports on it. The caller sets the commit.
func Undo(tx *store.Tx, f Filter, opts history.UndoOptions) (*Undone, error) {
	filter, err := f.Resolve(tx)
	if err != nil {
		return nil, err
	}
	r, err := history.Undo(tx, filter, &opts)
	if err == nil && r.Edits+r.Conflicted+r.Unknown == 0 {
		err = CheckActor(tx, filter.Actor)
	}
	if err != nil {
		return nil, err
	}
	table, err := tx.BlockTable()
	if err != nil {
		return nil, err
	}
	u := &Undone{DryRun: opts.DryRun, Edits: r.Edits, Cells: r.Cells, Refilled: r.Refilled, Records: r.Records, Unknown: r.Unknown, Conflicted: r.Conflicted, Conflicts: []Conflict{}}
	for _, c := range r.Conflicts {
		u.Conflicts = append(u.Conflicts, Conflict{newBurst(c.Skipped).entry(table), newBurst(c.Later).entry(table)})
	}
	if f.Box == nil && !filter.Box.Empty() {
		u.OtherDimensions, err = otherDimensions(tx, filter)
	}
	return u, err
}

// otherDimensions returns the dimensions besides that of tx in which f, without its box, matches an edit.
func otherDimensions(tx *store.Tx, f history.Filter) (matching []string, err error) {
	names, err := tx.Dimensions()
	if errors.Is(err, store.ErrCorrupt) {
		return nil, nil // That must not stop an undo in the main dimension.
	}
	f.Box, f.Records, f.Fold = nil, nil, true
	for _, name := range names {
		other, err := tx.In(name)
		if err != nil {
			return nil, err
		}
		if bridge.DimensionOf(other) == bridge.DimensionOf(tx) {
			continue
		}
		for range history.Edits(other, f) { // An error counts too, as damage may hide an edit.
			matching = append(matching, name)
			break
		}
	}
	return matching, err
}
