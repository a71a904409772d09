package chunkstories

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/migrate/internal/report"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A span is the chunk coordinates from lo to hi, inclusive.
type span struct{ lo, hi int }

func (s span) with(n int) span { return span{min(s.lo, n), max(s.hi, n)} }
func (s span) length() int     { return s.hi - s.lo + 1 }

// String gives the span in blocks.
func (s span) String() string {
	return fmt.Sprintf("%d to %d", int64(s.lo)*chunk.Size, int64(s.hi+1)*chunk.Size-1)
}

// A placement maps the chosen chunks of a world, one to one, into a world of the
// game. X and z are only wrapped, so that the game finds each cell at the
// coordinates it had. Y moves by whole chunks if it must.
type placement struct {
	shape   schema.Shape
	box     voxel.Box // the cells chosen
	chunks  int64     // stored in the box
	x, y, z span      // of those chunks
	size    size
	shiftY  int // how far everything moves up, in chunks
}

func place(ctx context.Context, tx *store.Tx, box *voxel.Box) (*placement, error) {
	p := &placement{shape: tx.Shape(), box: tx.Shape().Bounds()}
	if box != nil {
		p.box = p.shape.Clip(*box)
	}
	for at, err := range tx.Chunks(p.box) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if p.chunks++; p.chunks == 1 {
			p.x, p.y, p.z = span{at.X, at.X}, span{at.Y, at.Y}, span{at.Z, at.Z}
		}
		p.x, p.y, p.z = p.x.with(at.X), p.y.with(at.Y), p.z.with(at.Z)
	}
	return p, nil
}

// fit chooses the size and the shift in y.
func (p *placement) fit() error {
	const remedy = "export a box that holds less"
	switch {
	case p.y.length() > heightChunks:
		return fmt.Errorf("%w: the chunks span y %v, and a Chunk Stories world is %d high; %s", store.ErrTooLarge, p.y, heightChunks*chunk.Size, remedy)
	case max(p.x.length(), p.z.length()) > largest.chunks():
		return fmt.Errorf("%w: the chunks span x %v and z %v, and the largest Chunk Stories world is %d across; %s", store.ErrTooLarge, p.x, p.z, largest.blocks(), remedy)
	case p.y.lo < 0:
		p.shiftY = -p.y.lo
	case p.y.hi >= heightChunks:
		p.shiftY = heightChunks - 1 - p.y.hi
	}
	// Prefer a size that contains the coordinates unwrapped, since unused room costs
	// nothing.
	i := slices.IndexFunc(sizes, func(s size) bool { return p.fitsIn(s, true) })
	if i < 0 {
		i = slices.IndexFunc(sizes, func(s size) bool { return p.fitsIn(s, false) })
	}
	p.size = sizes[i]
	return nil
}

func (p *placement) fitsIn(s size, within bool) bool {
	fits := func(chunks span, wrap int) bool {
		if wrap != 0 && wrap <= largest.blocks() {
			return wrap <= s.blocks() && chunks.length() <= s.chunks()
		}
		return chunks.length() <= s.chunks() && (!within || -s.chunks() <= chunks.lo && chunks.hi < s.chunks())
	}
	return fits(p.x, p.shape.SizeX) && fits(p.z, p.shape.SizeZ)
}

func (p *placement) wrap(n int) int { return space.Wrap(n, p.size.chunks()) }

// toGame returns where a chosen chunk goes.
func (p *placement) toGame(at chunk.Pos) chunk.Pos {
	return chunk.Pos{X: p.wrap(at.X), Y: at.Y + p.shiftY, Z: p.wrap(at.Z)}
}

// fromGame is the reverse of toGame. It returns false if no chunk can go there.
func (p *placement) fromGame(game chunk.Pos) (at chunk.Pos, ok bool) {
	at = chunk.Pos{X: p.x.lo + p.wrap(game.X-p.x.lo), Y: game.Y - p.shiftY, Z: p.z.lo + p.wrap(game.Z-p.z.lo)}
	return at, at.X <= p.x.hi && at.Z <= p.z.hi && p.y.lo <= at.Y && at.Y <= p.y.hi
}

// A mask says which cells of a chunk are chosen, with a bit for each local
// coordinate on each axis.
type mask struct{ x, y, z uint32 }

var wholeChunk = mask{1<<chunk.Size - 1, 1<<chunk.Size - 1, 1<<chunk.Size - 1}

func (m mask) has(local voxel.Pos) bool { return (m.x>>local.X)&(m.y>>local.Y)&(m.z>>local.Z)&1 != 0 }

// maskOf returns the chosen cells of a chunk. A box that wraps around the world can
// choose cells at both ends of one chunk.
func (p *placement) maskOf(at chunk.Pos) mask {
	axis := func(at, lo, hi, wrap int) (bits uint32) {
		for i := range int64(chunk.Size) {
			offset := int64(at)*chunk.Size + i - int64(lo)
			if wrap != 0 {
				offset = space.Wrap(offset, int64(wrap))
			}
			if 0 <= offset && offset < int64(hi)-int64(lo) {
				bits |= 1 << i
			}
		}
		return bits
	}
	b := p.box
	return mask{axis(at.X, b.Min.X, b.Max.X, p.shape.SizeX), axis(at.Y, b.Min.Y, b.Max.Y, 0), axis(at.Z, b.Min.Z, b.Max.Z, p.shape.SizeZ)}
}

// note reports how the game's world differs from the one exported.
func (p *placement) note(r *report.Builder) {
	r.Notef("the size is %s", describe(p.size))
	if p.chunks == 0 {
		r.Notef("there is no chunk to export, so the world is empty")
		return
	}
	axis := func(name string, chunks span, wrap int) {
		if wrap == p.size.blocks() {
			return
		}
		if wrap != 0 {
			r.Notef("%s wrapped at %d and now wraps at %d, so the seam is in another place", name, wrap, p.size.blocks())
		}
		if chunks.lo < 0 || chunks.hi >= p.size.chunks() {
			r.Notef("%s %v is stored modulo %d, from %d on; the game wraps, so it finds each cell at its old %[1]s too",
				name, chunks, p.size.blocks(), p.wrap(chunks.lo)*chunk.Size)
		}
	}
	axis("x", p.x, p.shape.SizeX)
	axis("z", p.z, p.shape.SizeZ)
	if p.shiftY != 0 {
		r.Notef("y %v was moved by %+d, to %v, since the game has only y %v",
			p.y, int64(p.shiftY)*chunk.Size, span{p.y.lo + p.shiftY, p.y.hi + p.shiftY}, span{0, heightChunks - 1})
	}
}

// shiftPosition adds shiftY to a position, which is [x,y,z] or {"y":y}. It leaves any
// other value alone.
func (p *placement) shiftPosition(position *value) {
	y := position.get("y")
	if position.kind == arrayKind && len(position.items) == 3 {
		y = &position.items[1]
	}
	if old, ok := y.number(); ok && p.shiftY != 0 {
		*y = realValue(old + float64(p.shiftY)*chunk.Size)
	}
}

func locationOf(entity *value) *value { return entity.get("traits").get("location") }
