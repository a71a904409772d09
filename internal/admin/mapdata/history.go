package mapdata

import (
	"context"
	"time"

	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

// commit returns the commit that was the newest at a Unix time.
func commit(ctx context.Context, w *store.World, at int64) (uint64, error) {
	return view(ctx, w, Layer{}, func(tx *store.Tx) (uint64, error) {
		c, err := history.CursorAt(tx, time.Unix(at, 0))
		return c.Commit, err
	})
}

// actors returns the first names of the actors, up to a limit.
func actors(ctx context.Context, w *store.World, limit int) ([]string, error) {
	return view(ctx, w, Layer{}, func(tx *store.Tx) ([]string, error) {
		names, err := history.Actors(tx)
		return names[:min(len(names), max(limit, 0))], err
	})
}

// A Selection is the edits of an actor in a period, as the filters of "voxeldb undo" would choose them.
type Selection struct {
	Dimension    string
	Actor        string
	Since, Until *int64 // Unix times, inclusive; nil is no limit
}

func (s Selection) filter(tx *store.Tx, box voxel.Box) (history.Filter, error) {
	moment := func(t *int64) *inspect.Moment {
		if t == nil {
			return nil
		}
		return &inspect.Moment{Time: time.Unix(*t, 0)}
	}
	f, err := inspect.Filter{Actor: inspect.Exact(s.Actor), Box: &box, Since: moment(s.Since), Until: moment(s.Until)}.Resolve(tx)
	f.Fold = true
	return f, err
}

func columnsOf(b voxel.Box) Box {
	return Box{[2]int64{int64(b.Min.X), int64(b.Min.Z)}, [2]int64{int64(b.Max.X), int64(b.Max.Z)}}
}

// Counted is the answer to [Count], whose request is a [Selection].
type Counted struct {
	Edits int64
	More  bool // older ones were left out
	Box   *Box // nil if there are none; it may cross a seam
}

const mostCountSteps = 1 << 20

func count(ctx context.Context, w *store.World, s Selection) (Counted, error) {
	return view(ctx, w, Layer{Dimension: s.Dimension}, func(tx *store.Tx) (c Counted, err error) {
		f, err := s.filter(tx, tx.Shape().Bounds())
		if err != nil {
			return c, err
		}
		around, b := enclosure{shape: tx.Shape()}, newBudget(mostCountSteps, finalTime)
		for e, err := range history.Edits(tx, f) {
			if err != nil {
				return c, err
			}
			if c.More = c.Edits > 0 && !b.spend(); c.More {
				break
			}
			box, edits := inspect.PlaceOf(e)
			c.Edits += edits
			around.add(columnsOf(box))
		}
		c.Box = around.box()
		return c, nil
	})
}

// A MarkRequest asks which pixels of an aligned area have selected edits in some commits. A fill or
// a paste counts as the box around the cells that it changed alike in each chunk.
type MarkRequest struct {
	Selection      Selection
	Zoom           Zoom
	Area           Area
	After, Through uint64
}

// Marked is the answer to [Mark].
type Marked struct {
	Pixels []byte // one each, x fastest, and not 0 if it has an edit; nil if none has
	// Through is that of a request for the older edits that were left out, or 0 if none were.
	Through uint64
}

const mostMarkSteps = 1 << 19

func mark(ctx context.Context, w *store.World, req MarkRequest) (Marked, error) {
	if err := req.Zoom.check(req.Area); err != nil {
		return Marked{}, err
	}
	return view(ctx, w, Layer{Dimension: req.Selection.Dimension}, func(tx *store.Tx) (m Marked, err error) {
		f, err := req.filter(tx)
		if err != nil || f.Until.Commit <= f.Since.Commit {
			return m, err
		}
		var b *budget
		start, more, last := time.Now(), true, uint64(0)
		for e, err := range history.Edits(tx, f) {
			if err != nil {
				return m, err
			}
			if b == nil { // Each request finds its place in the history again, and that must not be most of its work.
				b = newBudget(mostMarkSteps, min(max(resumableTime, 3*time.Since(start)), finalTime))
			}
			if !more && e.Cursor.Commit != last { // A search can only go on from the start of a commit.
				m.Through = e.Cursor.Commit
				break
			}
			box, _ := inspect.PlaceOf(e)
			m.add(req, columnsOf(box))
			more, last = b.spend(), e.Cursor.Commit
		}
		return m, nil
	})
}

// filter returns the selection, within the request's area and commits.
func (req MarkRequest) filter(tx *store.Tx) (history.Filter, error) {
	f, err := req.Selection.filter(tx, boxOf(req.Area, tx.Shape()))
	if err == nil && req.After > f.Since.Commit {
		f.Since, err = history.CursorOf(tx, req.After)
	}
	if err == nil && (f.Until.Commit == 0 || req.Through < f.Until.Commit) {
		f.Until, err = history.CursorOf(tx, req.Through)
	}
	return f, err
}

func (m *Marked) add(req MarkRequest, b Box) {
	width, height := req.Zoom.Pixels(req.Area)
	if m.Pixels == nil {
		m.Pixels = make([]byte, width*height)
	}
	left, top := req.Zoom.Pixel(req.Area.Min.X), req.Zoom.Pixel(req.Area.Min.Y)
	for z := b.Min[1] >> req.Zoom; z <= (b.Max[1]-1)>>req.Zoom; z++ {
		for x := b.Min[0] >> req.Zoom; x <= (b.Max[0]-1)>>req.Zoom; x++ {
			m.Pixels[(z-top)*width+x-left] = 1
		}
	}
}
