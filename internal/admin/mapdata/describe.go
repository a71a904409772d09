package mapdata

import (
	"context"
	"errors"

	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
)

// A State is a commit, and what its history keeps.
type State struct {
	Cursor  store.Cursor
	History *History // nil if it is off or damaged
	Damage  string   // the message about a damaged history
}

// History is where the history starts.
type History struct {
	Commit uint64
	Time   int64
}

func stateOf(tx *store.Tx) (State, error) {
	s := State{Cursor: tx.Cursor()}
	switch info, err := history.Stat(tx); {
	case err == nil:
		s.History = &History{info.Oldest.Commit, info.OldestTime.Unix()}
	case errors.Is(err, store.ErrCorrupt):
		s.Damage = err.Error()
	case !errors.Is(err, history.ErrOff):
		return s, err
	}
	return s, nil
}

// A Description is the answer to [Describe].
type Description struct {
	State      State
	Dimensions []Dimension
}

// A Dimension is a name and a shape.
type Dimension struct {
	Name  string
	Shape schema.Shape
}

func describe(ctx context.Context, w *store.World, _ struct{}) (Description, error) {
	return view(ctx, w, Layer{}, func(tx *store.Tx) (d Description, err error) {
		names, err := tx.Dimensions()
		if errors.Is(err, store.ErrCorrupt) {
			names = []string{""} // which does not need the table
		} else if err != nil {
			return d, err
		}
		for _, name := range names {
			in, err := tx.In(name)
			if err != nil {
				return d, err
			}
			d.Dimensions = append(d.Dimensions, Dimension{name, in.Shape()})
		}
		d.State, err = stateOf(tx)
		return d, err
	})
}
