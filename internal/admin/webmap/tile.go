package webmap

import (
	"cmp"
	"context"
	"image/color"
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	"github.com/voxeldb/voxeldb/voxel"
)

const (
	// queriesPerRequest bounds the work of a request. A tile that needs more is partial.
	queriesPerRequest = 4

	areasPerQuery = 512  // so that one fits a request on the admin socket
	mostAreas     = 4096 // that a tile lists as unread
)

// tile brings a tile up to date, as far as one request may.
func (h *Handler) tile(ctx context.Context, p *params) (response, error) {
	layer, at := p.layer(), p.position()
	key, err := keyOf(layer, at)
	if err = cmp.Or(p.err, err); err != nil {
		return response{}, err
	}
	t := h.cache.get(key)
	if err := h.findUnread(ctx, &t, layer, at); err != nil {
		return response{}, err
	}
	if len(t.unread) > 0 {
		if err := h.readAndDraw(ctx, &t, layer, newFrame(at, t.shape)); err != nil {
			return response{}, err
		}
	}
	h.cache.put(key, t)
	return t.response(), nil
}

// findUnread moves a tile's cursor to the newest commit, and adds what has changed to its unread areas.
func (h *Handler) findUnread(ctx context.Context, t *tile, layer mapdata.Layer, at position) error {
	req := mapdata.ChangesRequest{Dimension: layer.Dimension, Since: t.cursor, Read: t.read}
	shown := newFrame(at, t.shape).areas()
	if layer.At == nil {
		req.Within = shown
	}
	changed, err := mapdata.Changes.Ask(ctx, h.source, req)
	if err != nil {
		return err
	}
	kept := changed.State.History
	if expired := layer.At != nil && (kept == nil || *layer.At < kept.Commit); changed.Reset || expired { // Reading will say why.
		*t = tile{cursor: changed.State.Cursor, shape: changed.Shape, unread: newFrame(at, changed.Shape).areas()}
		return nil
	}
	t.cursor, t.read, t.unread = changed.State.Cursor, nil, slices.Clone(t.unread)
	if len(t.unread) == 0 { // The damage may have been repaired.
		t.unread, t.damaged = slices.Clone(t.damaged), nil
	}
	listed := map[mapdata.Area]bool{}
	for _, a := range t.unread {
		listed[a] = true
	}
	for _, a := range changed.Areas {
		for _, within := range shown {
			if a := at.zoom.Align(a).Intersect(within); !a.Empty() && !listed[a] {
				listed[a], t.unread = true, append(t.unread, a)
			}
		}
	}
	if len(t.unread) > mostAreas {
		t.unread = shown
	}
	return nil
}

// readAndDraw reads some of a tile's unread areas, and draws it if they differ from what it had.
func (h *Handler) readAndDraw(ctx context.Context, t *tile, layer mapdata.Layer, f *frame) error {
	var samples []byte
	colors, changed := map[voxel.BlockID]color.RGBA{}, false
	maps.Copy(colors, t.colors)
	t.colors, t.damaged = colors, slices.Clone(t.damaged)
	for i := 0; i < queriesPerRequest && len(t.unread) > 0; i++ {
		asked := min(len(t.unread), areasPerQuery)
		answer, err := mapdata.Sample.Ask(ctx, h.source, mapdata.SampleRequest{Layer: layer, Zoom: f.zoom, Areas: t.unread[:asked]})
		if err != nil {
			return err
		}
		t.unread = slices.Concat(answer.Left, t.unread[asked:])
		if answer.Cursor != t.cursor {
			t.read = append(t.read, answer.Cursor)
		}
		maps.Copy(t.colors, answer.Colors)
		for _, piece := range answer.Pieces {
			if samples == nil && t.packed == nil && piece.Pixels == nil && !piece.Damaged {
				continue // An empty tile needs no memory.
			}
			if samples == nil {
				samples, err = t.unpack(mapdata.SampleBytes)
			}
			if err = cmp.Or(err, f.checkSize(piece.Area, piece.Pixels, mapdata.SampleBytes)); err != nil {
				return err
			}
			if changed = f.paste(samples, piece) || changed; piece.Damaged && len(t.damaged) < areasPerQuery {
				t.damaged = append(t.damaged, piece.Area)
			}
		}
	}
	if !changed {
		return nil
	}
	t.pack(samples)
	img, err := drawLand(ctx, samples, f.zoom, t.colors)
	if err == nil {
		t.png, err = encode(img)
	}
	return err
}
