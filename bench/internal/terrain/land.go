package terrain

import (
	"cmp"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// land is endless terrain, and what has been dug and built in it.
type land struct {
	source  *World
	columns [][]chunk.Pos // of the source, in rows along x
	width   int           // of a row
	plots   map[chunk.Pos]*plot
}

// A plot is one chunk of land.
type plot struct {
	original *Cells // nil outside the world
	written  map[chunk.Index]voxel.Cell
}

func newLand(w *World) *land {
	columns := w.Columns()
	slices.SortFunc(columns, func(a, b []chunk.Pos) int { return cmp.Or(a[0].Z-b[0].Z, a[0].X-b[0].X) })
	return &land{w, columns, w.Extent().Size().X / chunk.Size, map[chunk.Pos]*plot{}}
}

// columnUnder returns the source's column that is repeated at p. A source that is not
// a rectangle has its rows shifted, so that there are no holes.
func (l *land) columnUnder(p chunk.Pos) []chunk.Pos {
	n := (p.X%l.width + p.Z*l.width) % len(l.columns)
	return l.columns[(n+len(l.columns))%len(l.columns)]
}

func (l *land) plot(at voxel.Pos) *plot {
	p := chunk.Of(at)
	if l.plots[p] == nil {
		from := l.columnUnder(p)[0]
		from.Y = p.Y
		l.plots[p] = &plot{original: l.source.Chunk(from)}
	}
	return l.plots[p]
}

func (l *land) at(p voxel.Pos) (_ voxel.Cell, inside bool) {
	plot, i := l.plot(p), chunk.IndexOf(p)
	if plot.original == nil {
		return voxel.Empty, false
	}
	if c, found := plot.written[i]; found {
		return c, true
	}
	return plot.original[i], true
}

func (l *land) set(p voxel.Pos, c voxel.Cell) {
	plot := l.plot(p)
	if plot.written == nil {
		plot.written = map[chunk.Index]voxel.Cell{}
	}
	plot.written[chunk.IndexOf(p)] = c
}

// surface returns the highest block of a column, or the position under it if it has none.
func (l *land) surface(x, z int) voxel.Pos {
	p := voxel.At(x, 0, z)
	column := l.columnUnder(chunk.Of(p))
	for p.Y = column[len(column)-1].Box().Max.Y - 1; ; p.Y-- {
		if c, inside := l.at(p); !inside || !c.IsAir() {
			return p
		}
	}
}

// edited returns the chunks that have been edited, as they were before.
func (l *land) edited() *World {
	chunks := map[chunk.Pos]*Cells{}
	for p, plot := range l.plots {
		if plot.written != nil {
			chunks[p] = plot.original
		}
	}
	return newWorld(schema.Shape{}, chunks)
}
