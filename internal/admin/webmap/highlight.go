package webmap

import (
	"cmp"
	"context"
	"slices"

	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
)

// A search is an area, and the commits in (after, through] whose edits in it have not been marked yet.
type search struct {
	area           mapdata.Area
	after, through uint64
}

// highlight brings the tile of an actor's edits up to date, as far as one request may. The newest come first.
func (h *Handler) highlight(ctx context.Context, p *params) (response, error) {
	selection, at := p.selection(), p.position()
	key, err := keyOf(selection, at)
	if err = cmp.Or(p.err, err); err != nil {
		return response{}, err
	}
	t := h.cache.get(key)
	if err := h.findUnsearched(ctx, &t, selection.Dimension, at); err != nil {
		return response{}, err
	}
	if err := h.searchAndDraw(ctx, &t, selection, newFrame(at, t.shape)); err != nil {
		return response{}, err
	}
	h.cache.put(key, t)
	return t.response(), nil
}

// findUnsearched moves a tile's cursor to the newest commit, and adds searches for the commits in between.
// Where the history has been written, older edits may have another actor now, so it searches all commits again.
func (h *Handler) findUnsearched(ctx context.Context, t *tile, dimension string, at position) error {
	req := mapdata.ChangesRequest{Dimension: dimension, Since: t.cursor, HistoryWithin: newFrame(at, t.shape).areas()}
	changed, err := mapdata.Changes.Ask(ctx, h.source, req)
	if err != nil {
		return err
	}
	now, kept := changed.State.Cursor, changed.State.History
	if changed.Reset || kept == nil || kept.Commit != t.oldest { // Without history, the search will say why.
		*t = tile{shape: changed.Shape, oldest: cmp.Or(kept, new(mapdata.History)).Commit}
		changed.Areas = nil
	}
	t.unsearched = slices.Clone(t.unsearched)
	f := newFrame(at, t.shape)
	for _, a := range f.areas() {
		adjoins := func(s search) bool { return s.area == a && s.through == t.cursor.Commit }
		if i := slices.IndexFunc(t.unsearched, adjoins); i >= 0 {
			t.unsearched[i].through = now.Commit
		} else if now != t.cursor {
			t.unsearched = append(t.unsearched, search{a, t.cursor.Commit, now.Commit})
		}
		var stale mapdata.Area
		for _, written := range changed.Areas {
			stale = stale.Union(at.zoom.Align(written).Intersect(a))
		}
		if stale.Empty() {
			continue
		}
		t.unsearched = slices.DeleteFunc(t.unsearched, func(s search) bool { return s.area.In(stale) })
		t.unsearched = append(t.unsearched, search{stale, 0, now.Commit})
		if err := t.unmark(f, stale); err != nil {
			return err
		}
	}
	t.cursor = now
	return nil
}

// unmark clears the marks in an area.
func (t *tile) unmark(f *frame, a mapdata.Area) error {
	if t.packed == nil {
		return nil
	}
	marks, err := t.unpack(1)
	if err != nil {
		return err
	}
	f.each(a, func(inFrame, _ int) { marks[inFrame] = 0 })
	return t.setMarks(marks, f.zoom)
}

func (t *tile) setMarks(marks []byte, zoom mapdata.Zoom) (err error) {
	t.pack(marks)
	t.png, err = encode(drawMarks(marks, zoom))
	return err
}

func (h *Handler) searchAndDraw(ctx context.Context, t *tile, selection mapdata.Selection, f *frame) error {
	var marks []byte
	changed := false
	for finished := true; finished && len(t.unsearched) > 0; { // A search that is cut short ends the request.
		s := t.unsearched[0]
		answer, err := mapdata.Mark.Ask(ctx, h.source, mapdata.MarkRequest{Selection: selection, Zoom: f.zoom, Area: s.area, After: s.after, Through: s.through})
		if err == nil && answer.Pixels != nil && marks == nil {
			marks, err = t.unpack(1)
		}
		if err = cmp.Or(err, f.checkSize(s.area, answer.Pixels, 1)); err != nil {
			return err
		}
		if t.unsearched[0].through, finished = answer.Through, answer.Through == 0; finished {
			t.unsearched = t.unsearched[1:]
		}
		if answer.Pixels != nil {
			f.each(s.area, func(inFrame, inArea int) {
				if answer.Pixels[inArea] > marks[inFrame] {
					marks[inFrame], changed = answer.Pixels[inArea], true
				}
			})
		}
	}
	if !changed {
		return nil
	}
	return t.setMarks(marks, f.zoom)
}
