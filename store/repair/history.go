package repair

import (
	"fmt"
	"hash/maphash"
	"sort"

	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/internal/format/tail"
)

// historyPart names an item of the history, for people.
func (l layout) historyPart(k item.Key) string {
	if subject, ok := past.SubjectOf(k); ok {
		return fmt.Sprintf("the edits to %v from commit %d", l.placeOf(subject), past.FirstOf(k))
	}
	switch {
	case k == past.StateKey:
		return "its state"
	case k == past.TailKey:
		return "its newest edits"
	case past.Runs.Has(k):
		return "a list of who changed what"
	}
	return "an item"
}

// A historyCheck checks that the parts of a history that is on agree with each other. Each
// run says which subjects each actor changed, and so do the segments. It compares a hash of
// the two for each run, so its memory does not grow with the number of segments.
type historyCheck struct {
	*past.State
	mismatch func(format string, args ...any)
	runs     []runCheck
	// incomplete is set if a run or a segment cannot be read, so that the hashes mean nothing.
	incomplete bool

	subject item.Key // of the last segment
	first   uint64   // the first commit of that
	counted map[actorInRun]bool
}

type runCheck struct {
	after, last uint64
	balance     uint64 // the hash of what the run lists, minus that of what the segments have
}

type actorInRun struct {
	run   int
	actor string
}

func hashActor(subject item.Key, actor string) uint64 {
	return maphash.Comparable(seed, struct {
		subject item.Key
		actor   string
	}{subject, actor})
}

// checkTail checks the state, and the tail, against the world's last commit.
func (c *historyCheck) checkTail(list *tail.List, head uint64) {
	if max(c.Expired, c.Oldest, c.Settled) > head {
		c.mismatch("its state is ahead of the last commit, %d", head)
	}
	switch {
	case list == nil:
		c.mismatch("its newest edits are absent")
	case list.After < c.Settled:
		c.mismatch("its newest edits start after commit %d, but the others reach commit %d", list.After, c.Settled)
	case list.After > head || len(list.Since(head)) > 0:
		c.mismatch("its newest edits are ahead of the last commit, %d", head)
	}
}

// readRuns must be called before segment. Get returns false for an item that cannot be read.
func (c *historyCheck) readRuns(get func(item.Key) (item.Value, bool)) {
	var reached uint64
	for n := c.FirstRun; n < c.NextRun; n++ {
		data, ok := get(past.RunKey(n))
		run, err := past.DecodeRun(item.As[item.Bytes](data))
		if ok && data == nil {
			c.mismatch("the list of who changed what after commit %d is absent", max(reached, c.Expired))
		}
		if c.incomplete = !ok || err != nil; c.incomplete {
			return
		}
		if c.incomplete = run.After < reached || run.Last <= run.After || run.Last > c.Settled; c.incomplete {
			c.mismatch("the list of who changed what in commits %d to %d is out of place", run.After+1, run.Last)
			return
		}
		r := runCheck{after: run.After, last: run.Last}
		for actor, subjects := range run.Subjects {
			for _, subject := range subjects {
				r.balance += hashActor(subject, actor)
			}
		}
		c.runs, reached = append(c.runs, r), run.Last
	}
}

// segment takes the items of the history in key order, and ignores all but segments.
func (c *historyCheck) segment(k item.Key, v item.Value) {
	subject, ok := past.SubjectOf(k)
	if !ok {
		return
	}
	segment, err := past.ParseSegment(item.As[item.Bytes](v))
	var ops []past.Op
	if err == nil && segment.Last > c.Expired {
		ops, err = segment.Ops(subject)
	}
	if c.incomplete = c.incomplete || err != nil; len(ops) == 0 {
		return
	}
	if subject != c.subject {
		c.subject, c.first, c.counted = subject, c.Settled+1, map[actorInRun]bool{}
	}
	if ops[0].Commit < past.FirstOf(k) || segment.Last >= c.first {
		c.mismatch("the edits to %v in commits %d to %d are out of place", subject, ops[0].Commit, segment.Last)
	}
	c.first = past.FirstOf(k)
	for _, op := range ops {
		run := sort.Search(len(c.runs), func(i int) bool { return c.runs[i].last >= op.Commit })
		if run < len(c.runs) && c.runs[run].after < op.Commit {
			if c.count(run, op.Actor); op.Undoes != nil {
				c.count(run, op.Undoes.Actor)
			}
		} else if c.isWhole(op.Commit-1, op.Commit) {
			c.mismatch("nothing lists the edits to %v in commit %d", subject, op.Commit)
			return
		}
	}
}

func (c *historyCheck) count(run int, actor string) {
	if key := (actorInRun{run, actor}); !c.counted[key] {
		c.counted[key] = true
		c.runs[run].balance -= hashActor(c.subject, actor)
	}
}

// isWhole reports whether all that the commits in (after, last] did should be there.
func (c *historyCheck) isWhole(after, last uint64) bool {
	return !c.incomplete && after >= c.Expired && (last <= c.Gap.After || after >= c.Gap.Last)
}

func (c *historyCheck) end() {
	for _, run := range c.runs {
		if run.balance != 0 && c.isWhole(run.after, run.last) {
			c.mismatch("the edits of commits %d to %d are not those that are listed", run.after+1, run.last)
		}
	}
}
