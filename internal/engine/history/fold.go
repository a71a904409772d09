package history

import (
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Fold is the cells of one chunk that one write changed in the same way.
type Fold struct {
	Cells int
	Box   voxel.Box // the smallest local box that holds them
}

// emitFolds calls fn once for each pair of a cell before and after in a local box, with the
// first such cell as the owner. A cell that lost components is a change of its own.
func emitFolds(c *Change, b voxel.Box, before, after *chunk.Chunk, dropped map[components.Owner][]*past.Op, fn func(*Change) error) error {
	var folds []Change
	places := map[[2]voxel.Cell]int{}
	add := func(first voxel.Pos, cells int, was, is voxel.Cell) {
		place, found := places[[2]voxel.Cell{was, is}]
		if !found {
			place, places[[2]voxel.Cell{was, is}] = len(folds), len(folds)
			folds = append(folds, Change{Op: c.Op, Subject: c.Subject, Owner: components.Owner(chunk.IndexOf(first)), Before: was, After: is, Fold: new(Fold)})
		}
		f := folds[place].Fold
		f.Cells, f.Box = f.Cells+cells, f.Box.Union(voxel.Box{Min: first, Max: first.Add(voxel.At(cells, 1, 1))})
	}
	width := b.Size().X
	was, is := make([]voxel.Cell, width), make([]voxel.Cell, width)
	for start := range (voxel.Box{Min: b.Min, Max: voxel.At(b.Min.X+1, b.Max.Y, b.Max.Z)}).All() {
		row := chunk.IndexOf(start)
		before.Read(row, was)
		after.Read(row, is)
		for x := 0; x < width && dropped != nil; x++ {
			if dropped[components.Owner(row)+components.Owner(x)] != nil {
				was[x] = is[x]
			}
		}
		for x, end := 0, 0; x < width; x = end {
			for end = x + 1; end < width && was[end] == was[x] && is[end] == is[x]; {
				end++
			}
			if was[x] != is[x] {
				add(start.Add(voxel.At(x, 0, 0)), end-x, was[x], is[x])
			}
		}
	}
	for _, owner := range slices.Sorted(maps.Keys(dropped)) {
		if i := chunk.Index(owner); dropped[owner] != nil && i.Local().In(b) {
			folds = append(folds, Change{Op: c.Op, Subject: c.Subject, Owner: owner, Before: before.At(i), After: after.At(i), Components: dropped[owner]})
		}
	}
	for i := range folds {
		if err := fn(&folds[i]); err != nil {
			return err
		}
	}
	return nil
}
