package history

import (
	"container/heap"
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Query selects changes.
type Query struct {
	Dimension item.DimensionEntry
	Spans     []space.Span // of the cells that are wanted
	Records   []string     // prefixes
	Actor     string       // empty for any
	// The commits are those in (After, Through].
	After, Through uint64
	Generated      bool // the cells that a generator made are wanted
	Fold           bool // cells that one write changed alike are one change

	deletions bool // see Change.Deletion
}

func (q *Query) subjects() item.Range {
	var ranges []item.Range
	for _, span := range q.Spans {
		ranges = append(ranges, span.Keys(q.Dimension.Number, item.Cells))
	}
	for _, prefix := range q.Records {
		ranges = append(ranges, item.WithPrefix(item.Record, prefix))
	}
	return item.Union(ranges)
}

// covers reports whether local boxes, which do not overlap, have all of a chunk that is in the world.
func (q *Query) covers(subject item.Key, boxes []voxel.Box) bool {
	volume := 0
	for _, b := range boxes {
		volume += b.Volume()
	}
	return volume == q.Dimension.Shape.Clip(subject.Pos().Box()).Volume()
}

func (q *Query) walker(s *span, subject item.Key) *walker {
	w := &walker{cursor: s.cursor(subject), query: q}
	if subject.Kind() != item.Cells {
		return w
	}
	for _, span := range q.Spans {
		if span.Touches(subject.Pos()) {
			w.boxes = append(w.boxes, span.Piece(subject.Pos()).Local)
			w.within = w.within.Union(w.boxes[len(w.boxes)-1])
		}
	}
	if q.Dimension.Created > s.after { // earlier ops are those of another dimension with its number
		w.span = &span{s.Reader, q.Dimension.Created, s.recent}
	}
	return w
}

// A window is some commits, and the subjects that may have wanted ops in them.
type window struct {
	after, through uint64
	subjects       []item.Key
}

// windows yields what a query must look at, from the newest. A query of a few chunks
// is one window. For any other, each run says which subjects its actors changed.
func (s *span) windows(q *Query) iter.Seq2[window, error] {
	return func(yield func(window, error) bool) {
		wanted := q.subjects()
		const fewChunks = 512
		if len(q.Records) == 0 && space.CountChunks(q.Spans) <= fewChunks {
			subjects, err := s.subjectsIn(wanted, fewChunks)
			yield(window{s.after, q.Through, subjects}, err)
			return
		}
		recent, err := s.recent()
		if !yield(window{max(s.after, s.State.Settled), q.Through, recent.subjects}, err) || err != nil {
			return
		}
		for n, snap, reached := s.State.NextRun, s.view(), s.State.Settled; n > s.State.FirstRun && reached > s.after; n-- {
			run, err := readStoredRun(snap, n-1)
			var byActor map[string][]item.Key
			if reached = run.After; err == nil && run.After < q.Through {
				byActor, err = run.Subjects(q.Actor)
			}
			if err != nil {
				yield(window{}, err)
				return
			}
			subjects := (&past.Run{Subjects: byActor}).AllSubjects()
			subjects = slices.DeleteFunc(subjects, func(k item.Key) bool { return !wanted.Has(k) })
			if !yield(window{max(s.after, run.After), min(q.Through, run.Last), subjects}, nil) {
				return
			}
		}
	}
}

// Changes yields what a query selects, from the newest commit. Within one commit it goes
// subject by subject. A Change is valid until the next. An error ends it.
func (r *Reader) Changes(q Query) iter.Seq2[*Change, error] {
	return func(yield func(*Change, error) bool) {
		q.Through = min(q.Through, r.Visible)
		m := merge{span: r.span(q.subjects(), q.After), query: &q, walkers: map[item.Key]*walker{}}
		err := m.run(func(c *Change) error {
			if err := r.CheckGap(c.Op.Commit, q.Through); err != nil {
				return err
			} else if !yield(c, nil) {
				return errStop
			}
			return nil
		})
		if err == nil {
			err = r.CheckGap(q.After, q.Through)
		}
		if err != nil && !errors.Is(err, errStop) {
			yield(nil, err)
		}
	}
}

// A merge puts the changes of many subjects in order of commit.
type merge struct {
	*span
	query *Query
	// walkers are kept from one window to the next, as a segment can span many.
	walkers map[item.Key]*walker
	bytes   int // about what they hold
}

func (m *merge) run(fn func(*Change) error) error {
	for w, err := range m.windows(m.query) {
		if err == nil {
			err = m.window(w, fn)
		}
		if err != nil {
			return err
		}
		const mostBytes = 64 << 20
		if m.bytes > mostBytes {
			clear(m.walkers)
			m.bytes = 0
		}
	}
	return nil
}

func (m *merge) window(win window, fn func(*Change) error) error {
	var ready newestFirst
	for _, subject := range win.subjects {
		w := m.walkers[subject]
		if w == nil {
			w = m.query.walker(m.span, subject)
			m.walkers[subject] = w
		} else {
			m.bytes -= w.memoryBytes()
		}
		w.skipTo(win.through)
		commit, err := w.peek()
		if err != nil {
			return err
		}
		ready = append(ready, place{commit, w})
	}
	for heap.Init(&ready); len(ready) > 0 && ready[0].commit > win.after; heap.Fix(&ready, 0) {
		group, err := ready[0].next()
		if err == nil {
			err = ready[0].emit(group, fn)
		}
		if err == nil {
			ready[0].commit, err = ready[0].peek()
		}
		if err != nil {
			return err
		}
	}
	for _, p := range ready {
		m.bytes += p.memoryBytes()
	}
	return nil
}

// A place is a walker, and the commit of its next op.
type place struct {
	commit uint64
	*walker
}

// newestFirst is a heap that only ever changes its top.
type newestFirst []place

func (h newestFirst) Len() int      { return len(h) }
func (h newestFirst) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (newestFirst) Push(any)        {}
func (newestFirst) Pop() any        { return nil }
func (h newestFirst) Less(i, j int) bool {
	return h[i].commit > h[j].commit || h[i].commit == h[j].commit && h[i].subject.Compare(h[j].subject) < 0
}

// A Trail is every change of one subject that is in a query's boxes, by any actor, from the
// newest of all back to the oldest that the query may select.
type Trail struct {
	Subject item.Key
	walker  *walker
}

// Each calls fn with each change, from the newest. The Change is valid until fn returns.
func (t Trail) Each(fn func(*Change)) error {
	for {
		group, err := t.walker.next()
		if group == nil {
			return err
		}
		if err := t.walker.emit(group, func(c *Change) error { fn(c); return nil }); err != nil {
			return err
		}
	}
}

// Trails yields, in order, those of the subjects that a query may select changes of. An
// error ends it.
func (r *Reader) Trails(q Query) iter.Seq2[Trail, error] {
	return func(yield func(Trail, error) bool) {
		s, oldest := r.span(q.subjects(), q.After), map[item.Key]uint64{}
		err := r.CheckGap(q.After, r.Head)
		for w, failure := range s.windows(&q) {
			if err = errors.Join(err, failure); err != nil {
				yield(Trail{}, err)
				return
			}
			for _, subject := range w.subjects {
				oldest[subject] = w.after
			}
		}
		q.Actor, q.deletions = "", true
		for _, subject := range past.SortedSet(slices.Collect(maps.Keys(oldest))) {
			if !yield(Trail{subject, q.walker(&span{r, oldest[subject], s.recent}, subject)}, nil) {
				return
			}
		}
	}
}
