package mccolumn

import (
	"errors"
	"iter"

	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// Elsewhere lists the data of the columns that b passes through, if b touches no chunk at
// y = 0. That is what a box has beyond the components of the chunks that it touches.
func Elsewhere(tx *store.Tx, b voxel.Box) iter.Seq2[store.ChunkComponent, error] {
	return func(yield func(store.ChunkComponent, error) bool) {
		b := tx.Shape().Clip(b)
		homes := Homes(b)
		if !homes.Intersect(b).Empty() {
			return
		}
		for c, err := range tx.ChunkComponents(homes) {
			column, _, ok := Parse(c.Pos, c.Name)
			if (err != nil || ok && !column.Box().Intersect(b).Empty()) && !yield(c, err) {
				return
			}
		}
	}
}

// BoxCounts count the components of whole chunks that concern a box.
type BoxCounts struct {
	Inside  int64 `json:"inside"`  // on chunks that are wholly inside it
	Columns int64 `json:"columns"` // those of Inside that are the data of columns, which reach above and below the chunk
	Partly  int64 `json:"partly"`  // on chunks that are partly inside it, and those of [Elsewhere]
}

// Count counts the components of whole chunks that concern b, as far as damage lets it.
func Count(tx *store.Tx, b voxel.Box) (n BoxCounts, failure error) {
	b = space.FromSeam(tx.Shape(), b)
	for _, list := range []iter.Seq2[store.ChunkComponent, error]{tx.ChunkComponents(b), Elsewhere(tx, b)} {
		for c, err := range list {
			column, _, ofColumn := Parse(c.Pos, c.Name)
			switch cells := tx.Shape().Clip(c.Pos.Box()); {
			case errors.Is(err, store.ErrCorrupt):
			case err != nil:
				return n, err
			case cells.Intersect(b) == cells:
				if n.Inside++; ofColumn {
					n.Columns++
				}
			case !ofColumn || !column.Box().Intersect(b).Empty():
				n.Partly++
			}
		}
	}
	return n, nil
}
