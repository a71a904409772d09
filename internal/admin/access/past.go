package access

import (
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
)

// A Past is a moment to read a world at, and what to do about what its history did not keep.
type Past struct {
	Moment  inspect.Moment  `json:"moment"`
	NotKept history.NotKept `json:"notKept"`
}

// ErrNotWhole accompanies [history.ErrNotKept] when a past could be read with another NotKept.
var ErrNotWhole = errors.New("so that past is not the whole world")

// open returns the past of w, which must be closed.
func (p *Past) open(w *store.World) (*store.World, error) {
	var at store.Cursor
	err := w.View(func(tx *store.Tx) (err error) {
		at, err = p.Moment.Cursor(tx)
		return err
	})
	if err != nil {
		return nil, err
	}
	then, err := history.WorldAt(w, at, &history.WorldAtOptions{NotKept: p.NotKept})
	if errors.Is(err, history.ErrNotKept) && history.ViewAt(w, at, func(*store.Tx) error { return nil }) == nil {
		err = fmt.Errorf("%w, %w", err, ErrNotWhole)
	}
	return then, err
}
