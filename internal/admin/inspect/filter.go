package inspect

import (
	"cmp"
	"time"

	"github.com/voxeldb/voxeldb/internal/admin/edits"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Moment is a commit or, if that is nil, a time.
type Moment struct {
	Commit *uint64   `json:"commit,omitzero"`
	Time   time.Time `json:"time,omitzero"`
}

// Cursor returns the newest commit as of m.
func (m Moment) Cursor(tx *store.Tx) (store.Cursor, error) {
	if m.Commit != nil {
		return history.CursorOf(tx, *m.Commit)
	}
	return history.CursorAt(tx, m.Time)
}

// precedes reports whether m is before the first moment that the history can show.
func (m Moment) precedes(info history.Info) bool {
	if m.Commit != nil {
		return *m.Commit < info.Oldest.Commit
	}
	return m.Time.Before(info.OldestTime)
}

// previous returns the commit or the second before m.
func (m Moment) previous() Moment {
	if m.Commit != nil {
		return Moment{Commit: new(max(*m.Commit, 1) - 1)}
	}
	return Moment{Time: m.Time.Add(-time.Second)}
}

// A Filter is a [history.Filter] as a person gives it.
type Filter struct {
	Actor   Exact      `json:"actor,omitzero"`
	Box     *voxel.Box `json:"box,omitzero"`
	Since   *Moment    `json:"since,omitzero"` // inclusive, as Until is
	Until   *Moment    `json:"until,omitzero"`
	Blocks  []Exact    `json:"blocks,omitzero"` // names or ids
	Records []Exact    `json:"records,omitzero"`
}

// Resolve looks up f's names and times. The result always has a box, so that a filter
// whose time covers the whole history is not taken for no filter.
func (f Filter) Resolve(tx *store.Tx) (history.Filter, error) {
	resolved := history.Filter{Actor: string(f.Actor), Box: cmp.Or(f.Box, new(tx.Shape().Bounds()))}
	info, errInfo := history.Stat(tx)
	table, errTable := tx.BlockTable()
	err := cmp.Or(errInfo, errTable)
	if err != nil {
		return resolved, err
	}
	for _, block := range f.Blocks {
		id, err := edits.Block(table, string(block))
		if err != nil {
			return resolved, err
		}
		resolved.Blocks = append(resolved.Blocks, id)
	}
	for _, prefix := range f.Records {
		resolved.Records = append(resolved.Records, string(prefix))
	}
	if f.Since != nil && !f.Since.previous().precedes(info) {
		resolved.Since, err = f.Since.previous().Cursor(tx)
	}
	if f.Until == nil || err != nil {
		return resolved, err
	}
	if !f.Until.precedes(info) {
		resolved.Until, err = f.Until.Cursor(tx)
	}
	if resolved.Until.Commit == 0 { // Nothing matches, but a zero Until would mean no end.
		resolved.Box, resolved.Records = new(voxel.Box), nil
	}
	return resolved, err
}
