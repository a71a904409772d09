package store

import (
	"context"
	"fmt"
	"image"
	"image/color"

	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/internal/geometry/framing"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// RenderOptions say what [Tx.Render] draws. Nil and the zero value draw the
// whole world at a comfortable size.
type RenderOptions struct {
	// Box is the columns to draw; its Y is ignored. Nil is all that have
	// a surface, with what lies on both sides of a seam drawn together.
	Box *voxel.Box

	// Scale is in pixels per block, rounded to a whole number or one over a whole
	// number. A pixel that covers several columns shows the highest. Zero
	// magnifies a small map to about 1024 pixels, reduces a large one to about
	// 2048, and draws a dot on each build that would then be too small to see.
	Scale float64

	Progress Progress // may be nil
}

// A Map is a picture of a world from above, with x to the right and z downwards.
type Map struct {
	Image *image.NRGBA // transparent where there is no surface
	Box   voxel.Box    // the columns shown, from pixel (0, 0); zero if there were none to find
	Scale float64      // pixels per block
}

// Render draws a shaded map from the heightmaps alone. Blocks have the Color of
// their type, or else their [heightmap.DefaultColor].
//
// Its time follows the tiles that are stored and its memory the size of the
// image, however large the world. An image of more than [heightmap.MaxPixels]
// is [ErrTooLarge].
func (tx *Tx) Render(ctx context.Context, opts *RenderOptions) (*Map, error) {
	r := renderer{tx: tx, ctx: ctx}
	if opts != nil {
		r.RenderOptions = *opts
	}
	if r.Progress == nil {
		r.Progress = func(int64, int64) {}
	}
	blocks, err := tx.BlockTable()
	if err != nil {
		return nil, err
	}
	if r.Box == nil {
		err = r.drawWorld()
	} else {
		r.shown = *r.Box
		err = r.drawBox()
	}
	if err != nil {
		return nil, err
	}
	return &Map{Image: r.canvas.Image(mapColors(blocks)), Box: r.shown, Scale: r.canvas.Scale()}, nil
}

func mapColors(blocks *schema.BlockTable) func(voxel.BlockID) color.RGBA {
	return func(id voxel.BlockID) color.RGBA {
		t, _ := blocks.Type(id)
		if t.Color != (color.RGBA{}) {
			return t.Color
		}
		return heightmap.DefaultColor(id, t.Name)
	}
}

type renderer struct {
	RenderOptions
	tx          *Tx
	ctx         context.Context
	shown       voxel.Box
	canvas      *heightmap.Canvas
	done, total int64
}

func (r *renderer) drawBox() error {
	if err := r.newCanvas(r.shown); err != nil {
		return err
	}
	r.shown.Min.Y, r.shown.Max.Y = r.tx.Shape().Bounds().Min.Y, r.tx.Shape().Bounds().Max.Y
	tiles, err := r.list(r.shown)
	if err != nil {
		return err
	}
	r.total = int64(len(tiles))
	return r.load(tiles, nil, r.add)
}

func (r *renderer) drawWorld() error {
	shape := r.tx.Shape()
	tiles, err := r.list(shape.Bounds())
	if err != nil {
		return err
	}
	r.total = 2 * int64(len(tiles))
	var extent framing.Extent
	if err := r.load(tiles, extent.Covers, extent.Add); err != nil {
		return err
	}
	if r.shown = extent.Box(shape); r.shown.Empty() {
		return r.newCanvas(voxel.Box{Max: voxel.At(1, 1, 1)})
	}
	if r.Scale == 0 {
		r.shown = framing.WithMargin(r.shown, shape)
	}
	if err := r.newCanvas(r.shown); err != nil {
		return err
	}
	return r.load(tiles, nil, r.add)
}

func (r *renderer) newCanvas(b voxel.Box) (err error) {
	scale := r.Scale
	if scale == 0 {
		scale = framing.Scale(b)
	}
	if r.canvas, err = heightmap.NewCanvas(b, scale); err != nil {
		return fmt.Errorf("drawing %s: %w", r.tx.db.path, err)
	}
	r.canvas.Mark = r.Scale == 0
	return nil
}

func (r *renderer) list(b voxel.Box) (tiles []heightmap.Pos, _ error) {
	for p, err := range r.tx.Tiles(b) {
		if err == nil {
			err = r.ctx.Err()
		}
		if err != nil {
			return nil, err
		}
		tiles = append(tiles, p)
	}
	return tiles, r.ctx.Err()
}

// load passes tiles to use, one at a time, except those that skip chooses.
func (r *renderer) load(tiles []heightmap.Pos, skip func(heightmap.Pos) bool, use func(heightmap.Pos, *heightmap.Tile)) error {
	for _, p := range tiles {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		if skip == nil || !skip(p) {
			tile, _, err := r.tx.Tile(p)
			if err != nil {
				return err
			}
			use(p, tile)
		}
		r.done++
		r.Progress(r.done, r.total)
	}
	return nil
}

// add draws a tile, and its copies one world away: a box that crosses a seam may
// show either, or some of both.
func (r *renderer) add(p heightmap.Pos, tile *heightmap.Tile) {
	for dx, dz := range space.Laps(r.tx.Shape(), -1, 1) {
		r.canvas.Add(heightmap.Pos{X: p.X + dx/heightmap.TileSize, Z: p.Z + dz/heightmap.TileSize}, tile)
	}
}
