package webmap

import (
	"context"
	"net/url"

	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
)

func (h *Handler) commit(ctx context.Context, p *params) (Commit, error) {
	commit, err := ask(ctx, h, p, mapdata.Commit, p.number("time", 0, lastTime))
	return Commit{commit}, err
}

func actorOf(name string) Actor { return Actor{name, url.PathEscape(name)} }

func (h *Handler) actors(ctx context.Context, p *params) (Actors, error) {
	const most = 10_000
	names, err := ask(ctx, h, p, mapdata.Actors, most+1)
	a := Actors{Actors: []Actor{}, More: len(names) > most}
	for _, name := range names[:min(len(names), most)] {
		a.Actors = append(a.Actors, actorOf(name))
	}
	return a, err
}

func (h *Handler) undo(ctx context.Context, p *params) (Undo, error) {
	s := p.selection()
	c, err := ask(ctx, h, p, mapdata.Count, s)
	return Undo{Edits: c.Edits, More: c.More, Box: boxOf(c.Box), Command: undoCommand(h.shell, h.path, s)}, err
}
