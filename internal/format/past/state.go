package past

import (
	"slices"
	"strings"
	"time"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// State is a history's options, and how far it reaches. It is stored as msgpack, under
// the names of its fields.
type State struct {
	Enabled  bool
	MaxAge   time.Duration // 0 for no limit
	MaxBytes int64
	Rules    []Rule // oldest first; there is one at least if it is Enabled

	Expired    uint64 // the ops of commits up to this one are gone, or no longer count
	Oldest     uint64 // the first commit that can be shown
	OldestTime int64  // the first time, in seconds since 1970, at which Oldest is known to have been the newest
	Settled    uint64 // the ops of commits up to this one are in segments
	Gap        Gap

	FirstRun, NextRun uint64 // the numbers of the runs, the second exclusive
	Bytes             int64  // of the file that segments and runs take
	// Sweep, unless it is 0, says that the segments and runs written up to that commit
	// belong to no history any more, and are yet to be deleted.
	Sweep uint64
}

// A Gap is the commits in (After, Last], some of whose ops were lost to damage.
type Gap struct{ After, Last uint64 }

// Join returns a gap that covers both.
func (g Gap) Join(h Gap) Gap {
	switch {
	case h.Last <= h.After:
		return g
	case g.Last <= g.After:
		return h
	}
	return Gap{min(g.After, h.After), max(g.Last, h.Last)}
}

// A Rule says what is recorded from a commit on. That commit may have begun under the
// rule before.
type Rule struct {
	Since          uint64
	Records        []string // prefixes
	SkipComponents []string
}

// KeepsRecord reports whether the record under a key is recorded.
func (r *Rule) KeepsRecord(key string) bool {
	return slices.ContainsFunc(r.Records, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// KeepsComponent reports whether components with a name are recorded.
func (r *Rule) KeepsComponent(name string) bool { return !slices.Contains(r.SkipComponents, name) }

// Rule returns the rule in force, or nil if s is nil or nothing is recorded.
func (s *State) Rule() *Rule {
	if s == nil || !s.Enabled {
		return nil
	}
	return &s.Rules[len(s.Rules)-1]
}

// RulesAfter returns the rules that have been in force since a commit.
func (s *State) RulesAfter(commit uint64) []Rule {
	rules := s.Rules
	for len(rules) > 1 && rules[1].Since <= commit {
		rules = rules[1:]
	}
	return rules
}

// KeptRecordSince reports whether every change to a record after a commit was recorded.
func (s *State) KeptRecordSince(commit uint64, key string) bool {
	return !slices.ContainsFunc(s.RulesAfter(commit), func(r Rule) bool { return !r.KeepsRecord(key) })
}

// KeptComponentSince is [State.KeptRecordSince] for the components with a name.
func (s *State) KeptComponentSince(commit uint64, name string) bool {
	return !slices.ContainsFunc(s.RulesAfter(commit), func(r Rule) bool { return !r.KeepsComponent(name) })
}

// Encode returns the stored form of s.
func (s *State) Encode() item.Bytes {
	raw, _ := components.Marshal(s) // it has only plain fields, and its rules are bounded
	return item.Bytes(raw)
}

// DecodeState is the reverse of [State.Encode]. Nil gives nil.
func DecodeState(data item.Bytes) (*State, error) {
	if data == nil {
		return nil, nil
	}
	s := new(State)
	if err := components.Raw(data).Decode(s); err != nil || s.Enabled && len(s.Rules) == 0 || s.FirstRun > s.NextRun {
		return nil, errs.Corrupt("malformed state of the history")
	}
	return s, nil
}

// Check returns an ErrCorrupt unless a value of kind [item.History] decodes as what its key says.
func Check(k item.Key, data item.Bytes) (err error) {
	switch subject, isSegment := SubjectOf(k); {
	case k == StateKey:
		_, err = DecodeState(data)
	case Runs.Has(k):
		_, err = DecodeRun(data)
	case isSegment:
		var s Segment
		if s, err = ParseSegment(data); err == nil {
			_, err = s.Ops(subject)
		}
	default:
		err = errs.Corrupt("it is no part of a history")
	}
	return err
}
