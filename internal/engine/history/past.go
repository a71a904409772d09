package history

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/engine/surface"
	"github.com/voxeldb/voxeldb/internal/format/heights"
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
)

// A Past is the world as it was at an earlier commit, without its history. It is a
// [snapshot.Loader], and works out each item when it is asked for.
type Past struct {
	ops     *span // those to revert
	rules   []past.Rule
	present snapshot.Frozen
	self    snapshot.Snapshot
	// todays gives what was not kept its present value, instead of leaving it out.
	todays bool
}

// pastCacheBytes is the memory for what a Past has worked out.
const pastCacheBytes = 32 << 20

// At returns the world as of a commit, which is not after r's.
func (r *Reader) At(commit uint64, todays bool) (*Past, error) {
	if commit < r.State.Oldest {
		return nil, fmt.Errorf("commit %d is %w, which starts at commit %d", commit, ErrNotKept, r.State.Oldest)
	}
	p := &Past{ops: r.span(item.All, commit), rules: r.State.RulesAfter(commit), present: r.snap.Frozen(), todays: todays}
	p.self = snapshot.Over(p, commit, pastCacheBytes)
	return p, r.CheckGap(commit, r.Head)
}

// Snapshot returns a snapshot of p, which need not be released.
func (p *Past) Snapshot() *snapshot.Snapshot { return new(p.self) }

// Reader returns the history up to p's commit.
func (p *Past) Reader() *Reader {
	r := *p.ops.Reader
	r.Visible = p.commit()
	return &r
}

// Err returns why p, which may be nil, can no longer be read.
func (p *Past) Err() error {
	if p == nil {
		return nil
	}
	return p.ops.snap.Pin.Err()
}

func (p *Past) commit() uint64 { return p.self.Pin.Commit() }

// CheckRecord returns ErrNotKept if the history lacks a record. P may be nil.
func (p *Past) CheckRecord(key string) error {
	if p != nil && !p.ops.State.KeptRecordSince(p.commit(), key) {
		return fmt.Errorf("record %.64q is %w", key, ErrNotKept)
	}
	return nil
}

// CheckComponent returns ErrNotKept if the history lacks components with a name. P may be nil.
func (p *Past) CheckComponent(name string) error {
	if p != nil && !p.ops.State.KeptComponentSince(p.commit(), name) {
		return fmt.Errorf("components named %.64q are %w", name, ErrNotKept)
	}
	return nil
}

// CheckWhole returns ErrNotKept if the world may have had anything that p lacks. P may be nil.
func (p *Past) CheckWhole() error {
	if p == nil {
		return nil
	}
	for _, rule := range p.rules {
		if len(rule.SkipComponents) > 0 {
			return p.CheckComponent(rule.SkipComponents[0])
		}
	}
	if p.CheckRecord("") == nil {
		return nil // the empty prefix keeps them all
	}
	snap := p.ops.view()
	for stamp, err := range snap.Changes(item.OfKind(item.Record), 0) {
		if err == nil && (stamp.Exists || stamp.Commit > p.commit()) {
			err = p.CheckRecord(stamp.Key.Name())
		}
		if err != nil {
			return err
		}
	}
	horizon, err := snap.Horizon()
	if err == nil && horizon > p.commit() {
		err = fmt.Errorf("some records may have been deleted since, and they are %w", ErrNotKept)
	}
	return err
}

// Horizon implements [snapshot.Source].
func (p *Past) Horizon() (uint64, error) {
	horizon, err := p.present.Horizon()
	return min(horizon, p.commit()), err
}

// Load implements [snapshot.Loader]. An item that has changed since counts as written by
// p's commit.
func (p *Past) Load(k item.Key) (snapshot.Loaded, error) {
	if k.Kind().Historic() || p.leavesOut(k) {
		return snapshot.Loaded{}, nil
	}
	today, err := p.present.Load(k)
	value, changed := today.Value, false
	if err != nil || !p.isUnchanged(today.Commit) {
		today.Commit = min(today.Commit, p.commit())
		value, changed, err = p.revert(k, today.Value, err)
	}
	if set, ok := value.(*components.Set); ok && err == nil {
		value, changed = p.keptOf(set, item.As[*components.Set](today.Value), changed)
	}
	if changed {
		return snapshot.Loaded{Value: value, Commit: p.commit()}, err
	}
	return today, err
}

// isUnchanged reports whether an item that was last written by a commit is still as it was.
// An absent one has commit 0 once its deletion has been forgotten.
func (p *Past) isUnchanged(commit uint64) bool { return commit != 0 && commit <= p.commit() }

func (p *Past) skipsComponents() bool {
	return slices.ContainsFunc(p.rules, func(r past.Rule) bool { return len(r.SkipComponents) > 0 })
}

func (p *Past) leavesOut(k item.Key) bool {
	return k.Kind() == item.Record && !p.todays && p.CheckRecord(k.Name()) != nil
}

// revert returns the past value of an item, given the result of reading today's, and
// reports whether the two may differ.
func (p *Past) revert(k item.Key, today item.Value, readErr error) (_ item.Value, changed bool, err error) {
	subject := k
	switch k.Kind() {
	case item.Heights:
		return p.revertHeights(k, item.As[*heights.Patch](today), readErr)
	case item.Components:
		subject = k.Sibling(item.Cells)
	case item.Record:
		if p.CheckRecord(k.Name()) != nil {
			return today, false, readErr
		}
	}
	ops := p.ops.cursor(subject)
	if commit, err := ops.peek(); commit == 0 {
		return today, false, cmp.Or(err, readErr)
	}
	r, err := rewind(k, today, readErr)
	if err == nil {
		err = ops.each(r.revert)
	}
	return r.value, true, cmp.Or(err, r.unknown)
}

// revertHeights looks for the surface afresh wherever a chunk has changed at or above it.
func (p *Past) revertHeights(k item.Key, today *heights.Patch, readErr error) (_ item.Value, changed bool, err error) {
	highest, err := p.ops.subjectsIn(item.Between(k.Column(item.Cells)), 1)
	if err != nil || len(highest) == 0 {
		return nil, false, cmp.Or(err, readErr)
	}
	patch := today.Clone()
	if errors.Is(readErr, errs.ErrCorrupt) {
		patch = heights.Unknown()
	} else if readErr != nil {
		return nil, false, readErr
	}
	patch.Forget(chunk.Bounds(), highest[0].Pos().Origin().Y)
	patch, err = surface.Patch(p.Snapshot(), k, patch)
	if errors.Is(err, errs.ErrCorrupt) {
		err = nil // the columns that need the damaged chunk stay unresolved, and report it
	}
	if patch == nil {
		return nil, true, err
	}
	return patch, true, err
}

// keptOf takes the components that were not kept out of a set, or makes them today's.
func (p *Past) keptOf(set, today *components.Set, changed bool) (item.Value, bool) {
	if p.skipsComponents() && (changed || !p.todays) {
		kept := set.Clone()
		for c := range set.All() {
			if p.CheckComponent(c.Name) != nil {
				kept.Delete(c.Owner, c.Name)
				changed = true
			}
		}
		for c := range today.All() {
			if p.todays && p.CheckComponent(c.Name) != nil {
				_ = kept.Put(c) // one that no longer fits is left out
			}
		}
		set = kept
	}
	if set.Len() == 0 {
		return nil, changed
	}
	return set, changed
}

// Read implements [snapshot.Source].
func (p *Past) Read(k item.Key) (item.Stored, error) {
	loaded, err := p.Load(k)
	stored := item.Stored{Key: k, Commit: loaded.Commit}
	if err == nil && loaded.Shared && loaded.Value != nil {
		stored, err = p.present.Read(k)
		stored.Commit = loaded.Commit
	} else if err == nil {
		stored.Payload, err = item.Encode(k.Kind(), loaded.Value)
	}
	return stored, err
}

// Stat implements [snapshot.Source].
func (p *Past) Stat(k item.Key) (item.Stamp, error) {
	today, err := p.present.Stat(k)
	if err != nil {
		return item.Stamp{Key: k}, err
	}
	return p.stamp(today)
}

// stamp returns the past stamp of an item, given today's.
func (p *Past) stamp(today item.Stamp) (item.Stamp, error) {
	k := today.Key
	stamp := item.Stamp{Key: k, Commit: p.commit(), Exists: today.Exists}
	filtered := k.Kind() == item.Components && !p.todays && p.skipsComponents()
	switch {
	case k.Kind().Historic() || p.leavesOut(k):
		return item.Stamp{Key: k}, nil
	case p.isUnchanged(today.Commit) && !filtered:
		return today, nil
	case k.Kind() == item.Cells:
		// This needs no chunk, so a damaged one is still listed.
		err := p.ops.cursor(k).each(func(op *past.Op) error {
			if op.Type == past.Create || op.Type == past.Generate || op.Type == past.Delete {
				stamp.Exists = op.Type == past.Delete
			}
			return nil
		})
		return stamp, err
	}
	loaded, err := p.Load(k)
	return item.Stamp{Key: k, Commit: loaded.Commit, Exists: loaded.Value != nil}, err
}

// List implements [snapshot.Source]. It merges today's items with those that have ops to
// revert, as the index may have forgotten that one of those was deleted.
func (p *Past) List(q index.Query, limit int) (stamps []item.Stamp, err error) {
	wanted := q.Keys
	q.Keys = func(from item.Key) (item.Key, bool) {
		k, ok := wanted(from)
		return k, ok && !k.Kind().Historic()
	}
	var today []item.Stamp
	var changed item.Key
	for moreToday, moreChanged := true, true; len(stamps) < limit; {
		if len(today) == 0 && moreToday {
			if today, err = p.present.List(q, limit); err != nil {
				return stamps, err
			}
			moreToday = len(today) == limit
		}
		if moreChanged && (changed == item.Key{} || changed.Compare(q.From) < 0) {
			if changed, moreChanged, err = p.nextChanged(q.Keys, q.From); err != nil {
				return stamps, err
			}
		}
		var stamp item.Stamp
		switch {
		case len(today) > 0 && (!moreChanged || today[0].Key.Compare(changed) <= 0):
			stamp, err = p.stamp(today[0])
			today = today[1:]
		case moreChanged:
			stamp, err = p.Stat(changed)
		default:
			return stamps, nil
		}
		if err != nil {
			return stamps, stamp.Key.Wrap(err)
		}
		if q.From = stamp.Key.Next(); stamp.Commit > q.Since {
			stamps = append(stamps, stamp)
		}
	}
	return stamps, nil
}

// nextChanged returns the first key in a range, not below from, whose subject may have ops to revert.
func (p *Past) nextChanged(keys item.Range, from item.Key) (item.Key, bool, error) {
	for from, ok := keys(from); ok; from, ok = keys(from) {
		kind, start := from.Kind(), from
		if kind == item.Heights {
			top, bottom := from.Column(item.Cells)
			if start = top; from.Sibling(kind).Compare(from) < 0 {
				start = bottom.Next()
			}
		} else if kind.Spatial() {
			start = from.Sibling(item.Cells)
		}
		subject, found, err := p.ops.nextSubject(start)
		switch {
		case err != nil:
			return from, false, err
		case !found || subject.Kind() != start.Kind():
			from = item.Named(kind+1, "")
			continue
		case kind.Spatial():
			subject = subject.Sibling(kind)
		}
		if from = subject; keys.Has(subject) {
			return subject, true, nil
		}
	}
	return from, false, nil
}
