package webmap

import (
	"context"
	"math"

	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
)

func (h *Handler) details(ctx context.Context, p *params, detailed bool) (mapdata.Details, error) {
	return ask(ctx, h, p, mapdata.Column, mapdata.ColumnRequest{
		Layer: p.layer(), Detailed: detailed,
		X: int(p.number("x", math.MinInt, math.MaxInt)), Z: int(p.number("z", math.MinInt, math.MaxInt)),
	})
}

func (h *Handler) block(ctx context.Context, p *params) (Surface, error) {
	d, err := h.details(ctx, p, false)
	return surfaceOf(d), err
}

func (h *Handler) column(ctx context.Context, p *params) (Column, error) {
	d, err := h.details(ctx, p, true)
	c := Column{
		Surface: surfaceOf(d), Meta: int(d.Cell.Meta()), Sunlight: int(d.Above.Sunlight()), Blocklight: int(d.Above.Blocklight()),
		Components: []Component{}, MoreComponents: d.MoreComponents, Edits: []Edit{}, MoreEdits: d.MoreEdits,
		Problems: append([]string{}, d.Problems...),
	}
	for _, v := range d.Components {
		c.Components = append(c.Components, Component{v.Name, v.Y, blockOf(v.Block), v.Bytes, v.JSON})
	}
	for _, e := range d.Edits {
		c.Edits = append(c.Edits, Edit{actorOf(e.Actor), e.Time, e.Commit, e.Y, blockOf(e.Before), *blockOf(&e.After), append([]string{}, e.Components...), e.Undo})
	}
	return c, err
}

func surfaceOf(d mapdata.Details) Surface {
	return Surface{X: d.Pos.X, Z: d.Pos.Z, Y: d.Pos.Y, Block: blockOf(d.Block)}
}

func blockOf(b *inspect.Block) *Block {
	if b == nil {
		return nil
	}
	return &Block{int(b.ID), b.Name}
}
