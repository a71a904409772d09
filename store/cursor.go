package store

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Cursor names one commit of one world, and stays valid across reopenings. A
// number alone would not do: numbers repeat in a copy of the file, and after a
// crash that loses commits that were not synced.
type Cursor struct {
	Epoch  uint64 // random, for each opening that commits
	Commit uint64 // 0 in a new world; each Update that writes adds one
}

// String returns a form like "42@0123456789abcdef".
func (c Cursor) String() string { return fmt.Sprintf("%d@%016x", c.Commit, c.Epoch) }

// MarshalText returns the form of [Cursor.String], in which JSON and records keep a cursor.
func (c Cursor) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads the form of [Cursor.String].
func (c *Cursor) UnmarshalText(text []byte) error {
	var read Cursor
	if _, err := fmt.Sscanf(string(text), "%d@%x", &read.Commit, &read.Epoch); err != nil || read.String() != string(text) {
		return fmt.Errorf("%.40q is not a cursor, such as 42@0123456789abcdef", text)
	}
	*c = read
	return nil
}

// Cursor returns the commit that tx reads. In an Update, it is of use only if
// the Update succeeds.
func (tx *Tx) Cursor() Cursor { return tx.db.cursorAt(tx.pin.Commit()) }

func (db *database) cursorAt(commit uint64) Cursor {
	return Cursor{db.engine.Epochs.EpochOf(commit), commit}
}

func (db *database) checkCursor(c Cursor, head uint64) error {
	if !db.engine.Epochs.Has(c.Epoch, c.Commit, head) {
		return fmt.Errorf("%w: commit %v does not lead to this world's commit %d: it was lost in a crash, or is another world's or a later one", ErrUnknownCursor, c, head)
	}
	return nil
}

// since runs a walk over what changed after c, unless it would miss something.
func (tx *Tx) since(c Cursor, walk func() error) error {
	checkHorizon := func() error {
		if err := tx.readable(); err != nil {
			return err
		}
		horizon, err := tx.snap.Horizon()
		if err == nil && c.Commit < horizon {
			err = fmt.Errorf("%w: deletions up to commit %d have been forgotten, so commit %d is too old", ErrUnknownCursor, horizon, c.Commit)
		}
		return err
	}
	if err := cmp.Or(tx.db.checkCursor(c, tx.pin.Commit()), checkHorizon()); err != nil {
		return err
	}
	if err := walk(); err != nil {
		return err
	}
	return checkHorizon() // it may have risen meanwhile
}

// ChunksChangedSince lists the chunks that b touches whose cells or components
// were written or deleted after the commit c, up to the one that tx reads. Each
// comes once, and the cost follows how many there are. [Tx.HasChunk] tells
// which were deleted. A cursor that it cannot answer for is [ErrUnknownCursor].
func (tx *Tx) ChunksChangedSince(c Cursor, b voxel.Box) iter.Seq2[chunk.Pos, error] {
	return list(tx, func(emit func(chunk.Pos) bool) error {
		return tx.since(c, func() error {
			spans, err := space.Split(tx.shape, b)
			for _, span := range spans {
				if more, err := tx.changedIn(span, max(c.Commit, tx.created), emit); !more {
					return err
				}
			}
			return err
		})
	})
}

func (tx *Tx) changedIn(span space.Span, since uint64, emit func(chunk.Pos) bool) (more bool, err error) {
	for _, kind := range [...]item.Kind{item.Cells, item.Components} {
		for stamp, err := range tx.snap.Changes(span.Keys(tx.dimension, kind), since) {
			var cells item.Stamp
			if err == nil && kind == item.Components {
				cells, err = tx.snap.Stat(tx.dimension.At(item.Cells, stamp.Key.Pos()))
			}
			if err != nil {
				return false, err
			}
			if piece := span.Piece(stamp.Key.Pos()); cells.Commit <= since && !piece.Again && !emit(chunk.Of(piece.Origin)) {
				return false, nil
			}
		}
	}
	return true, nil
}

// RecordsChangedSince is [Tx.ChunksChangedSince] for the keys of records that
// start with prefix, in order.
func (tx *Tx) RecordsChangedSince(c Cursor, prefix string) iter.Seq2[string, error] {
	return list(tx, func(emit func(string) bool) error {
		return tx.since(c, func() error {
			for stamp, err := range tx.snap.Changes(item.WithPrefix(item.Record, prefix), c.Commit) {
				if err != nil || !emit(stamp.Key.Name()) {
					return err
				}
			}
			return nil
		})
	})
}
