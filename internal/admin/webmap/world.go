package webmap

import (
	"context"
	"strings"
	"time"

	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	"github.com/voxeldb/voxeldb/internal/picture"
	"github.com/voxeldb/voxeldb/store"
)

func (h *Handler) world(ctx context.Context, p *params) (World, error) {
	d, err := ask(ctx, h, p, mapdata.Describe, struct{}{})
	w := World{Name: h.name, Cursor: cursorOf(d.State), History: historyOf(d.State), HistoryHint: d.State.Damage}
	if w.History == nil && w.HistoryHint == "" {
		w.HistoryHint = h.historyHint()
	}
	for _, d := range d.Dimensions {
		shown := Dimension{Name: d.Name, WrapX: d.Shape.SizeX, WrapZ: d.Shape.SizeZ}
		if d.Shape.MinY != d.Shape.MaxY {
			shown.MinY, shown.MaxY = &d.Shape.MinY, &d.Shape.MaxY
		}
		w.Dimensions = append(w.Dimensions, shown)
	}
	return w, err
}

// withHistory ends the cursor of a commit that has history, so that a poll can tell when that changes.
const withHistory = "h"

func cursorOf(s mapdata.State) string {
	if s.History != nil {
		return s.Cursor.String() + withHistory
	}
	return s.Cursor.String()
}

func historyOf(s mapdata.State) *History {
	if s.History == nil {
		return nil
	}
	return &History{s.History.Time, max(time.Now().Unix(), s.History.Time)}
}

func (h *Handler) changes(ctx context.Context, p *params) (Changes, error) {
	text, hadHistory := strings.CutSuffix(p.values.Get("since"), withHistory)
	var since store.Cursor
	if since.UnmarshalText([]byte(text)) != nil {
		p.fail("since", "a cursor from api/world or api/changes")
	}
	all := []mapdata.Area{mapdata.Everywhere}
	req := mapdata.ChangesRequest{Dimension: p.dimension(), Since: since, Within: all}
	if hadHistory {
		req.HistoryWithin = all
	}
	found, err := ask(ctx, h, p, mapdata.Changes, req)
	c := Changes{Cursor: cursorOf(found.State), Boxes: []Box{}, Reset: found.Reset, History: historyOf(found.State)}
	c.World = found.Dimensions || hadHistory != (c.History != nil)
	for _, a := range found.Areas {
		const by = picture.Border
		b := mapdata.BoxOf(a)
		c.Boxes = append(c.Boxes, Box{b.Min[0] - by, b.Min[1] - by, b.Max[0] + by, b.Max[1] + by})
	}
	return c, err
}

func (h *Handler) extent(ctx context.Context, p *params) (Extent, error) {
	land, err := ask(ctx, h, p, mapdata.Extent, p.dimension())
	return Extent{boxOf(land.All), boxOf(land.Cluster)}, err
}

func boxOf(b *mapdata.Box) *Box {
	if b == nil {
		return nil
	}
	return &Box{b.Min[0], b.Min[1], b.Max[0], b.Max[1]}
}
