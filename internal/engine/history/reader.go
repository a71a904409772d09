// Package history keeps and reads the history of an open world. Package past has its format.
//
// A transaction records ops in its draft, and [Keeper.Finish] adds them to the tail in
// the same commit. In the background, the Keeper settles the tail into segments, and expires
// the oldest. A [Reader] finds ops and turns them into changes, and a [Past] reverts them.
package history

import (
	"errors"
	"maps"
	"slices"
	"sort"
	"sync"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/internal/format/tail"
)

var (
	// ErrOff means that a world keeps no history.
	ErrOff = errors.New("history is off")
	// ErrNotKept means that history does not have something.
	ErrNotKept = errors.New("not kept in the history")
)

// A Reader reads the history of one commit. Unless it has pending ops, it is safe for
// concurrent use.
type Reader struct {
	State *past.State
	// Head is the last commit that has ops. Visible is the last whose ops may be listed.
	Head, Visible uint64

	snap    snapshot.Snapshot
	present item.Reader // as of Head, if that is not what snap reads
	tail    *tail.List
	gap     past.Gap
}

// NewReader returns the reader of a snapshot's history, or ErrOff.
func NewReader(snap *snapshot.Snapshot) (*Reader, error) {
	head := snap.Pin.Commit()
	r := &Reader{Head: head, Visible: head, snap: *snap}
	var err error
	if r.State, err = readState(snap); err == nil && r.State.Rule() == nil {
		err = ErrOff
	}
	if err == nil {
		r.tail, _, err = readTail(snap, head)
	}
	if err != nil {
		return nil, err
	}
	r.gap = r.State.Gap.Join(past.Gap{After: r.State.Settled, Last: r.tail.After})
	return r, nil
}

// WithPending returns a reader that also has the ops of a transaction over r's commit, as
// those of the next. Present reads what the transaction has written.
func (r *Reader) WithPending(ops []byte, present item.Reader) *Reader {
	next := *r
	next.Head++
	next.present, next.tail = present, r.tail.Clone()
	next.tail.Add(tail.Commit{Number: next.Head, Time: r.tail.Time, Ops: slices.Clone(ops)})
	return &next
}

func readBytes(w item.Reader, k item.Key) (item.Bytes, error) {
	v, err := w.Get(k)
	return item.As[item.Bytes](v), err
}

func readState(w item.Reader) (*past.State, error) {
	data, err := readBytes(w, past.StateKey)
	if err != nil {
		return nil, err
	}
	return past.DecodeState(data)
}

// readTail returns the tail as of a commit. If that has been lost, it returns an empty
// one that starts there, which leaves a gap after what is settled.
func readTail(w item.Reader, commit uint64) (_ *tail.List, lost bool, _ error) {
	v, err := w.Get(past.TailKey)
	if errors.Is(err, errs.ErrCorrupt) || err == nil && v == nil {
		return &tail.List{After: commit}, true, nil
	}
	return item.As[*tail.List](v), false, err
}

func readStoredRun(w item.Reader, number uint64) (past.StoredRun, error) {
	data, err := readBytes(w, past.RunKey(number))
	if err != nil {
		return past.StoredRun{}, err
	}
	return past.ParseRun(data)
}

func readSeconds(w item.Reader, number uint64) ([]past.Second, error) {
	run, err := readStoredRun(w, number)
	if err != nil {
		return nil, err
	}
	return run.Seconds()
}

func readRun(w item.Reader, number uint64) (*past.Run, error) {
	data, err := readBytes(w, past.RunKey(number))
	if err != nil {
		return nil, err
	}
	return past.DecodeRun(data)
}

// view returns a snapshot for one goroutine's use.
func (r *Reader) view() *snapshot.Snapshot { return new(r.snap) }

// CheckGap returns an ErrCorrupt if ops of the commits in (after, through] have been lost.
func (r *Reader) CheckGap(after, through uint64) error {
	if g := r.gap; g.Last > max(after, g.After, r.State.Expired) && g.After < through {
		return errs.Corrupt("the history of commits %d to %d was lost; only what came after them can be shown or undone", g.After+1, g.Last)
	}
	return nil
}

// Bytes returns about how much of the file the history takes.
func (r *Reader) Bytes() int64 { return r.State.Bytes + int64(r.tail.MemoryBytes()) }

// CommitAt returns the commit that was the newest at a time, which is in seconds since 1970
// and not before State.OldestTime. Where several commits show the same world, it is the last.
func (r *Reader) CommitAt(time int64) (uint64, error) {
	seconds, err := r.secondsAround(time)
	if err != nil {
		return 0, err
	}
	earlier, commit := r.State.Oldest, r.Visible
	for _, s := range seconds {
		if s.Time > time {
			commit = max(min(s.Commit-1, commit), r.State.Oldest)
			break
		}
		earlier = s.Commit
	}
	// The commits of a gap have no times, so they may have come before or after.
	return commit, r.CheckGap(earlier, commit)
}

// secondsAround returns some consecutive commits with their times. Among them are the last
// that is not after a time and the first that is, if there are such.
func (r *Reader) secondsAround(time int64) (seconds []past.Second, _ error) {
	for _, c := range r.tail.Since(0) {
		seconds = append(seconds, past.Second{Time: c.Time, Commit: c.Number})
	}
	if len(seconds) > 0 && seconds[0].Time <= time {
		return seconds, nil
	}
	// Find the first run that starts after the time. One that cannot be read counts as the next that can.
	snap, first, end := r.view(), r.State.FirstRun, r.State.NextRun
	next := first + uint64(sort.Search(int(end-first), func(i int) bool {
		for n := first + uint64(i); n < end; n++ {
			if run, err := readStoredRun(snap, n); err == nil {
				return run.FirstTime > time
			}
		}
		return true
	}))
	var before []past.Second
	var err error
	if next > first {
		if before, err = readSeconds(snap, next-1); err != nil || before[len(before)-1].Time > time {
			return before, err
		}
	}
	if next < end {
		seconds, err = readSeconds(snap, next)
	}
	return append(before, seconds...), err
}

// Actors returns, in order, the actors of the ops that are kept.
func (r *Reader) Actors() ([]string, error) {
	recent, err := r.recent(item.All, r.State.Expired)
	if err != nil {
		return nil, err
	}
	actors := subjectsByActor(recent)
	for n, snap := r.State.FirstRun, r.view(); n < r.State.NextRun; n++ {
		run, err := readRun(snap, n)
		if err != nil {
			return nil, err
		}
		maps.Copy(actors, run.Subjects)
	}
	delete(actors, "")
	return slices.Sorted(maps.Keys(actors)), nil
}

// recent returns the ops in the tail that came after a commit.
func (r *Reader) recent(subjects item.Range, after uint64) (past.BySubject, error) {
	return parseCommits(r.tail.Since(after), subjects)
}

func parseCommits(commits []tail.Commit, subjects item.Range) (past.BySubject, error) {
	ops := past.BySubject{}
	for _, c := range commits {
		if err := ops.Add(c, subjects); err != nil {
			return nil, err
		}
	}
	return ops, nil
}

// subjectsByActor returns, for each actor that ops name, their subjects in order.
func subjectsByActor(bySubject past.BySubject) map[string][]item.Key {
	subjects := map[string][]item.Key{}
	note := func(actor string, subject item.Key) {
		if list := subjects[actor]; len(list) == 0 || list[len(list)-1] != subject {
			subjects[actor] = append(list, subject)
		}
	}
	for _, subject := range slices.SortedFunc(maps.Keys(bySubject), item.Key.Compare) {
		ops := bySubject.Of(subject)
		for i := range ops {
			if i == 0 || ops[i].Actor != ops[i-1].Actor {
				note(ops[i].Actor, subject)
			}
			if ops[i].Undoes != nil {
				note(ops[i].Undoes.Actor, subject)
			}
		}
	}
	return subjects
}

// A span is the ops after some commit, with those of the tail decoded once they are needed.
type span struct {
	*Reader
	after  uint64
	recent func() (recentOps, error)
}

type recentOps struct {
	past.BySubject
	subjects []item.Key // in order
}

func (r *Reader) span(subjects item.Range, after uint64) *span {
	after = max(after, r.State.Expired)
	return &span{r, after, sync.OnceValues(func() (recentOps, error) {
		ops, err := r.recent(subjects, after)
		return recentOps{ops, past.SortedSet(slices.Collect(maps.Keys(ops)))}, err
	})}
}

// nextSubject returns the first subject that is not below from and may have ops in s.
func (s *span) nextSubject(from item.Key) (subject item.Key, found bool, err error) {
	recent, err := s.recent()
	if err != nil {
		return subject, false, err
	}
	if i, _ := slices.BinarySearchFunc(recent.subjects, from, item.Key.Compare); i < len(recent.subjects) {
		subject, found = recent.subjects[i], true
	}
	if s.after >= s.State.Settled {
		return subject, found, nil
	}
	for stamp, err := range s.view().Changes(past.SegmentsFrom(from), s.after) {
		if err != nil {
			return subject, false, err
		}
		if settled, ok := past.SubjectOf(stamp.Key); ok && found && subject.Compare(settled) <= 0 {
			break
		} else if ok && stamp.Exists {
			return settled, true, nil
		}
	}
	return subject, found, nil
}

// subjectsIn returns, in order, up to limit of the subjects in a range that may have ops in s.
func (s *span) subjectsIn(wanted item.Range, limit int) (subjects []item.Key, _ error) {
	for from, more := wanted(item.Key{}); more && len(subjects) < limit; from, more = wanted(from) {
		subject, found, err := s.nextSubject(from)
		if !found {
			return subjects, err
		}
		if from = subject; wanted.Has(subject) {
			subjects, from = append(subjects, subject), subject.Next()
		}
	}
	return subjects, nil
}
