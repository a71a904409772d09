package store

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"image/color"

	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/engine/surface"
	"github.com/voxeldb/voxeldb/internal/geometry/framing"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/internal/picture"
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

	// Below draws caves and the inside of buildings, as a player at this y would find
	// them. Each column shows the first floor under that height with two blocks of room
	// above it, or the first water, so the height may be inside rock or a roof. A column
	// that is solid all the way down is dark. Nil draws the world from the sky.
	Below *int

	Progress Progress // may be nil
}

// A Map is a picture of a world from above, with x to the right and z downwards.
type Map struct {
	Image *image.NRGBA // transparent where there is no surface
	Box   voxel.Box    // the columns shown, from pixel (0, 0); zero if there were none to find
	Scale float64      // pixels per block
}

// minDepthScale is the lowest scale at which water is shaded by its depth. It bounds the
// chunks that this loads by the size of the image.
const minDepthScale = 1.0 / 2

// Render draws a shaded map. Blocks have the Color of their type, or else their
// [heightmap.DefaultColor]. Minecraft's invisible blocks are left out unless they
// have a Color. At a scale of 1/2 or more, water is shaded by its depth.
//
// It reads the heightmaps, and loads chunks only to look under water, under invisible
// blocks that count as surface, and below [RenderOptions.Below]. Its time follows what
// is stored and its memory the size of the image, however large the world. An image of
// more than [heightmap.MaxPixels] is [ErrTooLarge].
//
// The terrain around the box takes part in the shading. So maps of adjacent boxes at one
// Scale join without a seam, if their sides are whole numbers of pixels.
func (tx *Tx) Render(ctx context.Context, opts *RenderOptions) (*Map, error) {
	r := renderer{tx: tx, ctx: ctx, RenderOptions: arg.OrZero(opts)}
	if r.Progress == nil {
		r.Progress = func(int64, int64) {}
	}
	var err error
	if r.blocks, err = tx.BlockTable(); err != nil {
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
	img, err := r.canvas.Image(ctx, mapColors(r.blocks))
	if err != nil {
		return nil, err
	}
	if r.Scale == 0 {
		r.canvas.MarkIsolated(img)
	}
	return &Map{Image: img, Box: r.shown, Scale: r.canvas.Scale()}, nil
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
	blocks      *schema.BlockTable
	shown       voxel.Box
	canvas      *picture.Canvas
	viewer      *surface.Viewer
	done, total int64
}

func (r *renderer) drawBox() error {
	if err := r.newCanvas(r.shown); err != nil {
		return err
	}
	shape := r.tx.Shape()
	r.shown.Min.Y, r.shown.Max.Y = shape.Bounds().Min.Y, shape.Bounds().Max.Y
	if _, err := space.Split(shape, r.shown); err != nil {
		return r.tx.fail(err)
	}
	tiles, err := r.list(framing.AtMostOneLap(r.canvas.Reach(), r.shown, shape))
	if err != nil {
		return err
	}
	r.total = int64(len(tiles))
	return r.each(tiles, r.draw)
}

func (r *renderer) drawWorld() error {
	shape := r.tx.Shape()
	tiles, err := r.list(shape.Bounds())
	if err != nil {
		return err
	}
	r.total = 2 * int64(len(tiles))
	var extent framing.Extent
	err = r.each(tiles, func(p heightmap.Pos) error {
		if extent.Covers(p) {
			return nil
		}
		tile, _, err := r.tx.Tile(p)
		if err == nil {
			extent.Add(p, tile)
		}
		return err
	})
	if err != nil {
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
	return r.each(tiles, r.draw)
}

func (r *renderer) newCanvas(b voxel.Box) (err error) {
	scale := r.Scale
	if scale == 0 {
		scale = framing.Scale(b)
	}
	if r.canvas, err = picture.New(b, scale, picture.Border); err != nil {
		return fmt.Errorf("drawing %s: %w", r.tx.db.path, err)
	}
	r.viewer = surface.NewViewer(r.tx.items, r.blocks, r.Below, r.canvas.Scale() >= minDepthScale)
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

// each passes tiles to use, one at a time, and reports the progress.
func (r *renderer) each(tiles []heightmap.Pos, use func(heightmap.Pos) error) error {
	for _, p := range tiles {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		if err := use(p); err != nil {
			return err
		}
		r.done++
		r.Progress(r.done, r.total)
	}
	return nil
}

// draw adds the patches of a tile that the canvas needs, and their copies one world away:
// a box that crosses a seam may show either, or some of both.
func (r *renderer) draw(p heightmap.Pos) (err error) {
	if err := r.tx.readable(); err != nil {
		return r.tx.fail(err)
	}
	for _, key := range patchesOf(r.tx.dimension, r.tx.shape, p) {
		origin := key.Pos().Origin()
		left := int64(p.X)*heightmap.TileSize + int64(origin.X&(heightmap.TileSize-1))
		top := int64(p.Z)*heightmap.TileSize + int64(origin.Z&(heightmap.TileSize-1))
		var patch *picture.Patch
		for dx, dz := range space.Laps(r.tx.shape, -1, 1) {
			x, z := left+int64(dx), top+int64(dz)
			if !r.canvas.Touches(x, z) {
				continue
			}
			if patch == nil {
				if patch, err = r.viewer.Look(r.ctx, key); err != nil {
					return cmp.Or(r.ctx.Err(), r.tx.fail(err))
				}
			}
			if patch == nil {
				break
			}
			r.canvas.Add(x, z, patch)
		}
	}
	return nil
}
