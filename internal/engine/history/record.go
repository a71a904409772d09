package history

import (
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/voxel"
)

// RecordCells records that a local box of a chunk, which was old, is now as in cells. A few
// changes are kept as pokes, and more as the old cells of the box.
func RecordCells(r *past.Recorder, subject item.Key, local voxel.Box, old, cells *chunk.Chunk) error {
	const mostPokes = 128
	start, pokes := *r, 0
	var before, after [chunk.Size]voxel.Cell
	width := local.Size().X
	for y := local.Min.Y; y < local.Max.Y && pokes <= mostPokes; y++ {
		for z := local.Min.Z; z < local.Max.Z && pokes <= mostPokes; z++ {
			first := chunk.IndexOf(voxel.At(local.Min.X, y, z))
			old.Read(first, before[:width])
			cells.Read(first, after[:width])
			for x := 0; x < width && before != after; x++ {
				if before[x] != after[x] {
					r.AddPoke(subject, first+chunk.Index(x), before[x], after[x])
					pokes++
				}
			}
		}
	}
	if pokes <= mostPokes {
		return nil
	}
	*r = start
	if local != chunk.Bounds() {
		part := new(chunk.Chunk)
		if _, err := part.WriteBox(local, cellsIn(old, local)); err != nil {
			return err
		}
		old = part
	}
	detail := &past.Detail{Box: local}
	var err error
	if old.Contains(func(c voxel.Cell) bool { return c != voxel.Empty }) {
		detail.Old, err = item.Encode(item.Cells, old)
	}
	r.Add(subject, past.Op{Type: past.Write, Detail: detail})
	return err
}
