package repair

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/internal/batch"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/internal/format/tail"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
)

// History holds commit numbers, so the new world goes on counting from the last commit of
// the damaged one. The past is the present with its edits reverted, so a loss in either can
// make it wrong: any loss puts a gap over all the earlier commits.

// A recoveredHistory is what salvage has found of a history. Runs and segments go
// straight to the new world.
type recoveredHistory struct {
	found      bool        // the file has some sign of a history
	state      *past.State // nil if it is absent or lost
	stateStale bool        // it may not be the last
	tail       *tail.List
}

// take notes an item of the history, and reports whether that is all there is to do with it.
func (h *recoveredHistory) take(f *recovered) bool {
	if err := past.CheckValue(f.key, f.value); err != nil {
		f.value, f.problem, f.detail = nil, Lost, cause(err)
	}
	h.found = h.found || f.value != nil || f.problem != ""
	switch {
	case f.key == past.StateKey:
		h.state, _ = past.DecodeState(item.As[item.Bytes](f.value)) // it has been checked
		h.stateStale = f.problem != ""
	case f.key == past.TailKey:
		h.tail = item.As[*tail.List](f.value)
	case f.problem != "" && f.value != nil:
		// An older version could name an actor who has since been forgotten.
		f.value, f.problem, f.detail = nil, Lost, "only a version that may be out of date is left"
	default:
		return false
	}
	return true
}

// finishHistory makes the history of a new world, which has all its other items, one that
// can be trusted. It notes what that took.
func (s *salvage) finishHistory(ctx context.Context, w *store.World, r *salvager) error {
	h := r.history
	if !h.found {
		// A gap in the index is then no loss of history, as far as anything can tell.
		s.Losses = slices.DeleteFunc(s.Losses, func(f Finding) bool { return f.Kind == History })
		return nil
	}
	if h.state.Rule() == nil {
		if h.state == nil || h.stateStale {
			s.noteHistory(Lost, "its options are lost, so the new world has history off")
		}
		return pruneHistory(ctx, w, nil)
	}
	if !h.stateStale {
		if kept, err := s.keepHistory(ctx, w, r); kept || err != nil {
			return err
		}
	}
	s.noteHistory(Lost, "what is left of it does not fit together, so it starts afresh")
	rule := h.state.Rule()
	options := history.Options{MaxAge: h.state.MaxAge, MaxBytes: h.state.MaxBytes, Records: rule.Records, SkipComponents: rule.SkipComponents}
	if err := pruneHistory(ctx, w, nil); err != nil {
		return err
	}
	return w.Update(func(tx *store.Tx) error {
		if err := history.Enable(tx, &options); err != nil {
			s.noteHistory(Lost, "its options are refused, so the new world has history off: "+cause(err))
		}
		return nil
	})
}

func (s *salvage) noteHistory(problem Problem, detail string) {
	s.note(Finding{Problem: problem, Place: Place{Kind: History}, Detail: detail})
}

// keepHistory gives the new world the state and the tail, if they fit the rest.
func (s *salvage) keepHistory(ctx context.Context, w *store.World, r *salvager) (kept bool, err error) {
	state, list := *r.history.state, r.history.tail.Clone()
	if err := pruneHistory(ctx, w, &state); err != nil {
		return false, err
	}
	// The rest of a purge would have recorded the chunks that it deleted.
	purging := slices.ContainsFunc(slices.Collect(r.Table.All()), func(e item.DimensionEntry) bool { return e.Dropped })
	whole := len(s.Losses) == 0 && !purging && r.wasRecording() && r.history.tail != nil && list.After >= state.Settled && state.NextRun == r.history.state.NextRun
	if whole {
		if whole, err = historyAgrees(w, &state, list, r.start); err != nil {
			return false, err
		}
	}
	if !whole {
		// The new world may differ even from the last commit, so the gap covers that too.
		state.Gap = state.Gap.Join(past.Gap{After: state.Expired, Last: r.start + 1})
		list.DropThrough(state.Settled)
		if kept, err = historyAgrees(w, &state, list, r.start); !kept {
			return false, err
		}
		s.noteHistory(Partial, fmt.Sprintf("up to commit %d it may be incomplete, so the past before the salvage cannot be shown or undone", r.start))
	}
	return true, w.Update(func(tx *store.Tx) error {
		bridge.Put(tx, past.StateKey, state.Encode())
		bridge.Put(tx, past.TailKey, list)
		return nil
	})
}

// wasRecording reports whether a program could reach the state and the tail. If not, it may
// have gone on writing with no history, even though a search of the file has found both.
func (r *salvager) wasRecording() bool {
	items := disk.New(r.tree, indexCacheBytes)
	_, stateErr := items.Read(past.StateKey)
	_, tailErr := items.Stat(past.TailKey)
	return stateErr == nil && tailErr == nil
}

// historyAgrees reports whether the runs and segments of w agree with a state and a tail.
func historyAgrees(w *store.World, state *past.State, list *tail.List, head uint64) (bool, error) {
	agrees := true
	c := historyCheck{State: state, mismatch: func(string, ...any) { agrees = false }}
	err := w.View(func(tx *store.Tx) (failure error) {
		snap := bridge.SnapshotOf(tx)
		get := func(k item.Key) (item.Value, bool) {
			v, err := snap.Get(k)
			failure = cmp.Or(failure, err)
			return v, err == nil
		}
		c.checkTail(list, head)
		c.readRuns(get)
		for k, err := range snap.Keys(past.Segments) {
			if err != nil {
				return err
			}
			v, _ := get(k)
			c.segment(k, v)
		}
		c.end()
		return failure
	})
	return agrees && err == nil, err
}

// pruneHistory deletes the runs and segments that are no part of a history, which is all
// of them if state is nil. It closes up the numbers of the other runs, and updates state.
func pruneHistory(ctx context.Context, w *store.World, state *past.State) error {
	out := batch.New(w)
	put := func(k item.Key, v item.Value) error {
		return out.Add(len(item.As[item.Bytes](v)), func(tx *store.Tx) error {
			bridge.Put(tx, k, v)
			return nil
		})
	}
	runs := item.Range(func(item.Key) (item.Key, bool) { return item.Key{}, false })
	if state != nil && state.FirstRun < state.NextRun {
		runs = item.Between(past.RunKey(state.FirstRun), past.RunKey(state.NextRun-1))
	}
	if state != nil {
		state.NextRun, state.Sweep = state.FirstRun, 0
	}
	err := w.View(func(tx *store.Tx) error {
		snap := bridge.SnapshotOf(tx)
		for k, err := range snap.Keys(item.OfKind(item.History)) {
			v, readErr := snap.Get(k)
			switch err = cmp.Or(err, readErr, ctx.Err()); {
			case err != nil:
			case runs.Has(k):
				if to := past.RunKey(state.NextRun); to != k {
					err = cmp.Or(put(k, nil), put(to, v))
				}
				state.NextRun++
			case state == nil || past.Runs.Has(k) || lastCommitOf(v) <= state.Expired:
				err = put(k, nil)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

func lastCommitOf(segment item.Value) uint64 {
	s, _ := past.ParseSegment(item.As[item.Bytes](segment)) // it has been checked
	return s.Last
}
