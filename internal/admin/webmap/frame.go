package webmap

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/internal/picture"
	"github.com/voxeldb/voxeldb/schema"
)

// A position names a tile.
type position struct {
	zoom mapdata.Zoom
	x, z int64
}

// A tile's pixels are kept with a border, so that it is shaded as its neighbours are.
const (
	border    = picture.Border
	frameSide = TileSize + 2*border
)

// A frame says which pixel of a dimension each column and row of a tile and its border shows. On a
// wrapped axis several can show the same one, which is then read once.
type frame struct {
	zoom mapdata.Zoom
	x, z frameAxis
}

type frameAxis [frameSide]int64

// outside is beyond the end of an unbounded axis.
const outside = math.MinInt64

func newFrame(p position, shape schema.Shape) *frame {
	f := &frame{zoom: p.zoom}
	f.x.fill(p.x, p.zoom, int64(shape.SizeX))
	f.z.fill(p.z, p.zoom, int64(shape.SizeZ))
	return f
}

func (a *frameAxis) fill(tile int64, zoom mapdata.Zoom, wrap int64) {
	for i := range a {
		switch block := (tile*TileSize + int64(i-border)) << zoom; {
		case wrap != 0:
			a[i] = space.Wrap(block, wrap) >> zoom
		case block < math.MinInt32 || block > math.MaxInt32:
			a[i] = outside
		default:
			a[i] = block >> zoom
		}
	}
}

// ranges returns the ranges of chunks that a shows.
func (a *frameAxis) ranges(zoom mapdata.Zoom) (ranges [][2]int) {
	for _, pixel := range slices.Sorted(slices.Values(a[:])) {
		if pixel == outside {
			continue
		}
		from, to := int(pixel<<zoom&-chunk.Size/chunk.Size), int(((pixel+1)<<zoom+chunk.Size-1)&-chunk.Size/chunk.Size)
		if last := len(ranges) - 1; last >= 0 && from <= ranges[last][1] {
			ranges[last][1] = to
		} else {
			ranges = append(ranges, [2]int{from, to})
		}
	}
	return ranges
}

// areas returns the aligned areas that f shows: one, or up to four across seams.
func (f *frame) areas() (areas []mapdata.Area) {
	for _, x := range f.x.ranges(f.zoom) {
		for _, z := range f.z.ranges(f.zoom) {
			var a mapdata.Area
			a.Min.X, a.Max.X, a.Min.Y, a.Max.Y = x[0], x[1], z[0], z[1]
			areas = append(areas, a)
		}
	}
	return areas
}

// A match is a place on a frame's axis, and the place in a range of pixels that it shows.
type match struct{ inFrame, inRange int }

func (a *frameAxis) matches(first, count int64, found []match) []match {
	for i, pixel := range a {
		if pixel >= first && pixel < first+count {
			found = append(found, match{i, int(pixel - first)})
		}
	}
	return found
}

// each calls fn with the index of each pixel of f that is in an area, and its index in that area.
func (f *frame) each(a mapdata.Area, fn func(inFrame, inArea int)) {
	var columns, rows [chunk.Size]match
	width, height := f.zoom.Pixels(a)
	xs := f.x.matches(f.zoom.Pixel(a.Min.X), width, columns[:0])
	for _, z := range f.z.matches(f.zoom.Pixel(a.Min.Y), height, rows[:0]) {
		for _, x := range xs {
			fn(z.inFrame*frameSide+x.inFrame, z.inRange*int(width)+x.inRange)
		}
	}
}

// checkSize refuses pixels from another process that do not fit their area.
func (f *frame) checkSize(a mapdata.Area, pixels []byte, pixelBytes int64) error {
	if width, height := f.zoom.Pixels(a); pixels != nil && int64(len(pixels)) != width*height*pixelBytes {
		return fmt.Errorf("the server sent %d bytes for the pixels of %v", len(pixels), a)
	}
	return nil
}

// paste copies a piece to the samples of f, and reports whether that changed any.
func (f *frame) paste(samples []byte, p mapdata.Piece) (changed bool) {
	const size = mapdata.SampleBytes
	var blank [size]byte
	if p.Damaged {
		blank = mapdata.DamagedSample
	}
	f.each(p.Area, func(inFrame, inArea int) {
		to, from := samples[inFrame*size:][:size], blank[:]
		if p.Pixels != nil {
			from = p.Pixels[inArea*size:][:size]
		}
		changed = changed || !bytes.Equal(to, from)
		copy(to, from)
	})
	return changed
}
