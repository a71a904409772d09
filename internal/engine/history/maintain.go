package history

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/format/past"
)

// A pace says how maintenance shares the machine, and how much it does.
type pace uint8

const (
	background pace = iota // it yields its core, and gives way to Stop
	hurried                // someone waits for room, so it leaves the sweep for later
	thorough
)

// maintain settles the tail and expires the oldest history, in as many commits as that
// takes. The caller holds k.working.
func (k *Keeper) maintain(ctx context.Context, pace pace) error {
	if !k.used.Load() {
		return nil
	}
	through := k.Engine.Stats().Visible
	steps := []func(*plan) error{func(p *plan) error { return p.settle(through) }, (*plan).expire}
	if sweep := new(sweep); pace != hurried {
		steps = append(steps, sweep.step)
	}
	for _, step := range steps {
		for more := true; more && (pace != background || !k.isStopped()); {
			var err error
			if more, err = k.change(ctx, pace, step); err != nil {
				return err
			}
		}
	}
	return nil
}

// A plan is one commit of maintenance. It is worked out on a snapshot, without the write
// lock. Only a Keeper's maintenance changes segments and runs, so the plan holds unless
// the history is restarted meanwhile.
type plan struct {
	*Keeper
	pace  pace
	snap  *snapshot.Snapshot
	state *past.State             // which the plan changes
	items map[item.Key]item.Value // to put
}

// change commits what step plans, and reports whether that was anything.
func (k *Keeper) change(ctx context.Context, pace pace, step func(*plan) error) (bool, error) {
	if err := k.Engine.Err(); err != nil {
		return false, err
	}
	snap := k.Engine.Snapshot(cache.System)
	state, err := readState(&snap)
	p := &plan{Keeper: k, pace: pace, snap: &snap, state: state, items: map[item.Key]item.Value{}}
	var before past.State
	if state != nil {
		before = *state
		err = step(p)
	}
	k.Engine.Release(&snap)
	if err != nil || state == nil || len(p.items) == 0 && slices.Equal(before.Encode(), state.Encode()) {
		return false, err
	}
	return true, k.Engine.BackgroundUpdate(ctx, func(snap *snapshot.Snapshot, d *draft.Draft) error {
		return p.apply(d, before, snap.Pin.Commit())
	})
}

func (p *plan) apply(d *draft.Draft, before past.State, head uint64) error {
	now, err := readState(d)
	if now == nil || now.Enabled != before.Enabled || now.Sweep != before.Sweep {
		return err // history was enabled or disabled meanwhile, so the plan is dropped
	}
	for _, k := range slices.SortedFunc(maps.Keys(p.items), item.Key.Compare) {
		d.Put(k, p.items[k])
	}
	if p.state.Settled > before.Settled {
		list, lost, err := readTail(d, head)
		if lost {
			_, err = d.Exists(past.TailKey) // a damaged index could not record a new one
		}
		if err != nil {
			return err
		}
		if list = list.Clone(); lost {
			d.Put(past.TailKey, list)
		} else {
			list.DropThrough(p.state.Settled)
			d.Change(past.TailKey, true, list, journal.Edits(nil).DropCommits(p.state.Settled))
		}
	}
	// The options may have changed meanwhile.
	p.state.MaxAge, p.state.MaxBytes, p.state.Rules = now.MaxAge, now.MaxBytes, now.RulesAfter(p.state.Oldest)
	if d.Put(past.StateKey, p.state.Encode()); !p.state.Enabled && p.state.Sweep == 0 {
		d.Put(past.StateKey, nil)
		d.Put(past.TailKey, nil)
	}
	return nil
}

// fileBytes estimates what an item takes in the file: its key twice, its checksums, and
// its share of pages that are only partly full.
func fileBytes(k item.Key, data item.Bytes) int64 {
	const overhead = 64
	if data == nil {
		return 0
	}
	return int64(overhead+2*len(k.Name())+len(data)) * 3 / 2
}

// replace puts data, or nothing if it is nil, in the place of old.
func (p *plan) replace(k item.Key, old, data item.Bytes) {
	if p.items[k] = nil; data != nil {
		p.items[k] = data
	}
	p.state.Bytes = max(0, p.state.Bytes+fileBytes(k, data)-fileBytes(k, old))
}

// rewrite applies change to each segment of a subject that may have ops of the commits in
// (after, through]. It deletes a segment that is left empty, and skips one that is damaged.
func (p *plan) rewrite(subject item.Key, after, through uint64, change func([]past.Op) (_ []past.Op, changed bool)) error {
	for k, err := range p.snap.Keys(past.SegmentsOf(subject, through)) {
		if err != nil {
			return unlessCorrupt(err)
		}
		data, ops, err := p.readSegment(k, subject, 0)
		if err == nil {
			if ops, changed := change(ops); len(ops) == 0 {
				p.replace(k, data, nil)
			} else if changed {
				p.replace(k, data, past.EncodeSegment(ops))
			}
		}
		if err = unlessCorrupt(err); err != nil || past.FirstOf(k) <= after {
			return err
		}
	}
	return nil
}

// readSegment returns a segment and its ops. If it has more than most, they are not decoded.
// A most of 0 is no limit.
func (p *plan) readSegment(k, subject item.Key, most int) (data item.Bytes, ops []past.Op, err error) {
	if data, err = readBytes(p.snap, k); err != nil {
		return nil, nil, err
	}
	segment, err := past.ParseSegment(data)
	if err == nil && (most == 0 || segment.Count <= most) {
		ops, err = segment.Ops(subject)
	}
	return data, ops, err
}

// expire deletes the oldest run with its ops, if the history is too old or too large.
func (p *plan) expire() error {
	s := p.state
	if !s.Enabled || s.FirstRun == s.NextRun {
		return nil
	}
	key := past.RunKey(s.FirstRun)
	run, err := readRun(p.snap, s.FirstRun)
	tooLarge := s.Bytes > s.MaxBytes
	switch {
	case errors.Is(err, errs.ErrCorrupt):
		// The next run says where this one ended. Its subjects are unknown, so its ops stay in
		// their segments, unseen, until a later run with the same subject expires.
		if next, err := readRun(p.snap, s.FirstRun+1); tooLarge || err == nil && p.isTooOld(next.FirstTime()) {
			p.items[key], s.FirstRun = nil, s.FirstRun+1
			if s.Expired, s.OldestTime = s.Settled, p.Now().Unix(); err == nil {
				s.Expired, s.OldestTime = next.After, next.FirstTime()
			}
			s.Oldest = max(s.Oldest, s.Expired)
		}
		return nil
	case err != nil:
		return err
	case !tooLarge && !p.isTooOld(run.LastTime()):
		if s.MaxAge > 0 {
			p.schedule(time.Minute)
		}
		return nil
	}
	for _, subject := range run.AllSubjects() {
		err := p.rewrite(subject, 0, run.Last, func(ops []past.Op) ([]past.Op, bool) {
			kept := slices.DeleteFunc(ops, func(op past.Op) bool { return op.Commit <= run.Last })
			return kept, len(kept) < len(ops)
		})
		if err != nil {
			return err
		}
	}
	p.replace(key, run.Encode(), nil)
	s.Expired, s.Oldest, s.OldestTime = max(s.Expired, run.Last), max(s.Oldest, run.Last), max(s.OldestTime, run.LastTime())
	if s.FirstRun++; s.FirstRun == s.NextRun {
		s.Bytes = 0
	}
	return nil
}

func (p *plan) isTooOld(seconds int64) bool {
	return p.state.MaxAge > 0 && p.Now().Sub(time.Unix(seconds, 0)) > p.state.MaxAge
}

// A sweep deletes what an earlier history has left.
type sweep struct {
	through uint64 // the state's Sweep that from belongs to
	from    item.Key
}

func (s *sweep) step(p *plan) error {
	if s.through != p.state.Sweep {
		*s = sweep{through: p.state.Sweep}
	}
	if s.through == 0 {
		return nil
	}
	const mostItems = 2048
	for stamp, err := range p.snap.Changes(item.Union([]item.Range{past.Segments, past.Runs}).From(s.from), 0) {
		if err != nil || len(p.items) == mostItems {
			return err
		}
		if s.from = stamp.Key.Next(); stamp.Exists && stamp.Commit <= s.through {
			p.items[stamp.Key] = nil
		}
	}
	p.state.Sweep = 0
	return nil
}
