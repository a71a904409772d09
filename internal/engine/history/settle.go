package history

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/voxeldb/voxeldb/internal/base/parallel"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/internal/format/tail"
)

const (
	// A few new ops are added to their subject's newest segment, unless that is full. So a
	// chunk that is edited every minute does not get a segment every minute.
	fewOps           = 128
	fullSegmentOps   = 1024
	fullSegmentBytes = 16 << 10
	fullValueBytes   = 256 << 10 // before compression

	// A run is extended until it reaches one of these, or a sixteenth of what is kept.
	longestRun       = time.Hour
	fullRunBytes     = 1 << 20
	fullRunListBytes = 16 << 10
)

// settle moves the oldest commits of the tail into segments, but none after through.
func (p *plan) settle(through uint64) error {
	s := p.state
	if !s.Enabled {
		return nil
	}
	list, _, err := readTail(p.snap, p.snap.Pin.Commit())
	if err != nil {
		return err
	}
	s.Gap, s.Settled = s.Gap.Join(past.Gap{After: s.Settled, Last: list.After}), max(s.Settled, list.After)
	commits := p.batch(list.Since(s.Settled), through)
	if len(commits) == 0 {
		return nil
	}
	added := &past.Run{After: s.Settled, Last: commits[len(commits)-1].Number}
	s.Settled = added.Last
	ops, err := parseCommits(commits, item.All)
	if err != nil {
		s.Gap = s.Gap.Join(past.Gap{After: added.After, Last: added.Last})
		return nil //nolint:nilerr // the gap reports it to whoever needs those commits
	}
	before := s.Bytes
	for _, subject := range slices.SortedFunc(maps.Keys(ops), item.Key.Compare) {
		if p.pace == background {
			parallel.Yield()
		}
		if err := p.addOps(subject, ops.Of(subject)); err != nil {
			return err
		}
	}
	added.Bytes, added.Subjects = s.Bytes-before, subjectsByActor(ops)
	for _, c := range commits {
		added.Seconds = append(added.Seconds, past.Second{Time: c.Time, Commit: c.Number})
	}
	return p.addRun(added)
}

// batch returns as many of commits as are settled together: at least one, if any is
// up to through.
func (p *plan) batch(commits []tail.Commit, through uint64) []tail.Commit {
	bytes, limit := 0, 2*p.tailLimit(p.state)
	for i, c := range commits {
		if bytes += len(c.Ops); c.Number > through || i > 0 && (bytes > limit || !p.fitsRun(commits[0].Time, c.Time)) {
			return commits[:i]
		}
	}
	return commits
}

// fitsRun reports whether commits at two times may be in one run.
func (p *plan) fitsRun(first, last int64) bool {
	longest := longestRun
	if p.state.MaxAge > 0 {
		longest = min(longest, p.state.MaxAge/16)
	}
	return last-first <= int64(longest/time.Second)
}

// addOps stores the next ops of a subject.
func (p *plan) addOps(subject item.Key, ops []past.Op) error {
	if len(ops) < fewOps {
		for k, err := range p.snap.Keys(past.SegmentsOf(subject, math.MaxUint64)) {
			var data item.Bytes
			var earlier []past.Op
			if err == nil && past.FirstOf(k) >= p.state.Sweep {
				data, earlier, err = p.readSegment(k, subject, fullSegmentOps)
			}
			if err == nil && len(earlier) > 0 && len(data) < fullSegmentBytes && valueBytes(earlier) < fullValueBytes {
				p.replace(k, data, past.EncodeSegment(append(earlier, ops...)))
				return nil
			}
			if err := unlessCorrupt(err); err != nil {
				return err
			}
			break
		}
	}
	k := past.SegmentKey(subject, ops[0].Commit)
	if _, err := p.snap.Exists(k); err != nil { // a damaged index could not record it
		p.state.Gap = p.state.Gap.Join(past.Gap{After: ops[0].Commit - 1, Last: ops[len(ops)-1].Commit})
		return unlessCorrupt(err)
	}
	p.replace(k, nil, past.EncodeSegment(ops))
	return nil
}

// valueBytes returns the size of the old and new values in ops.
func valueBytes(ops []past.Op) (bytes int) {
	for i := range ops {
		if d := ops[i].Detail; d != nil {
			bytes += len(d.Old) + len(d.New)
		}
	}
	return bytes
}

// addRun stores the next run, as part of the last one if that has room.
func (p *plan) addRun(run *past.Run) error {
	s := p.state
	var old item.Bytes
	if s.FirstRun < s.NextRun {
		data, err := readBytes(p.snap, past.RunKey(s.NextRun-1))
		var last *past.Run
		if err == nil && len(data) < fullRunListBytes {
			last, err = past.DecodeRun(data)
		}
		if err == nil && last != nil && last.Bytes < min(fullRunBytes, s.MaxBytes/16) && p.fitsRun(last.FirstTime(), run.LastTime()) {
			run.After, run.Bytes, run.Seconds = last.After, last.Bytes+run.Bytes, append(last.Seconds, run.Seconds...)
			for actor, subjects := range last.Subjects {
				run.Subjects[actor] = append(run.Subjects[actor], subjects...)
			}
			old = data
			s.NextRun--
		} else if err := unlessCorrupt(err); err != nil {
			return err
		}
	}
	for actor, subjects := range run.Subjects {
		run.Subjects[actor] = past.SortedSet(subjects)
	}
	run.Seconds = slices.CompactFunc(run.Seconds, func(a, b past.Second) bool { return a.Time == b.Time })
	key := past.RunKey(s.NextRun)
	if _, err := p.snap.Exists(key); err != nil {
		s.Gap = s.Gap.Join(past.Gap{After: run.After, Last: run.Last})
		return unlessCorrupt(err)
	}
	p.replace(key, old, run.Encode())
	s.NextRun++
	return nil
}
