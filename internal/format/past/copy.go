package past

import (
	"iter"

	"github.com/voxeldb/voxeldb/internal/format/item"
)

// Keys is the keys of all the items of a history.
var Keys = item.Union([]item.Range{item.OfKind(item.HistoryTail), item.OfKind(item.History)})

// Carried returns the keys that a copy of a world has.
func Carried(withoutHistory bool) item.Range {
	if withoutHistory {
		return item.World
	}
	return item.All
}

// Start returns a commit that no item of the history is older than. Any older item was
// left by an earlier history.
func (s *State) Start() uint64 {
	if s.Enabled {
		return s.Rules[0].Since
	}
	return s.Sweep
}

// StateIn returns the state that get reads, which is nil if there is no history.
func StateIn(get func(item.Key) (item.Value, error)) (*State, error) {
	v, err := get(StateKey)
	if err != nil {
		return nil, err
	}
	s, err := DecodeState(item.As[item.Bytes](v))
	return s, StateKey.Wrap(err)
}

// StartingAt yields items, but none of the history that was written before a commit.
func StartingAt(start uint64, items iter.Seq2[item.Stored, error]) iter.Seq2[item.Stored, error] {
	return func(yield func(item.Stored, error) bool) {
		for it, err := range items {
			if (err != nil || !it.Key.Kind().Historic() || it.Commit >= start) && !yield(it, err) {
				return
			}
		}
	}
}
