package terrain

import (
	"cmp"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

// ColumnWidth is the width of a [Column].
const ColumnWidth = 16

// A Column is the unit in which Minecraft servers save a world.
type Column struct {
	Box   voxel.Box
	Cells []voxel.Cell // x fastest, then z, then y
}

// Split returns all of w as columns in row order: x fastest, then z. Each reaches
// from the lowest chunk of the world to the highest, and is empty where there is none.
func (w *World) Split() (columns []Column) {
	extent := w.Extent()
	size := voxel.At(ColumnWidth, extent.Size().Y, ColumnWidth)
	for _, chunks := range w.Columns() {
		origin := chunks[0].Origin()
		for z := 0; z < chunk.Size; z += ColumnWidth {
			for x := 0; x < chunk.Size; x += ColumnWidth {
				corner := voxel.At(origin.X+x, extent.Min.Y, origin.Z+z)
				columns = append(columns, w.column(voxel.Box{Min: corner, Max: corner.Add(size)}))
			}
		}
	}
	slices.SortFunc(columns, func(a, b Column) int { return cmp.Or(a.Box.Min.Z-b.Box.Min.Z, a.Box.Min.X-b.Box.Min.X) })
	return columns
}

func (w *World) column(b voxel.Box) Column {
	c := Column{b, make([]voxel.Cell, b.Volume())}
	lineStarts := voxel.Box{Min: b.Min, Max: voxel.At(b.Min.X+1, b.Max.Y, b.Max.Z)}
	for p := range lineStarts.All() {
		if cells := w.chunks[chunk.Of(p)]; cells != nil {
			copy(c.Cells[b.Index(p):][:ColumnWidth], cells[chunk.IndexOf(p):])
		}
	}
	return c
}
