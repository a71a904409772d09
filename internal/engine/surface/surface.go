// Package surface finishes the heights that writes left unresolved, by looking
// at the chunks below them. It finds what maps show in the same way.
package surface

import (
	"math"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/format/heights"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/schema"
)

// descend shows fn the stored chunks under a patch, from the one that holds y
// downwards, for as long as fn returns the y of something left to resolve.
func descend(w item.Reader, patch item.Key, y int32, fn func(heights.Slab) (y int32, more bool)) error {
	blocks, err := w.Get(item.Named(item.Blocks, ""))
	if err != nil {
		return err
	}
	top, bottom := patch.Pos(), patch.Pos()
	top.Y, bottom.Y = chunkY(y), math.MinInt32/chunk.Size
	for k, err := range w.Keys(patch.Dimension().Within(item.Cells, bottom, top)) {
		if err != nil {
			return err
		}
		base := k.Pos().Origin().Y
		if base > int(y) {
			continue
		}
		cells, err := w.Get(k)
		if err != nil {
			return err
		}
		var more bool
		if y, more = fn(heights.Slab{Cells: item.As[*chunk.Chunk](cells), Base: base, Blocks: item.As[*schema.BlockTable](blocks)}); !more {
			break
		}
	}
	return nil
}

// Patch returns p with every column resolved, or nil if it has no surface. With
// an error it returns a patch that is right but resolved only in part.
func Patch(w item.Reader, key item.Key, p *heights.Patch) (*heights.Patch, error) {
	occupied, highest := p.Survey()
	if highest.Unresolved {
		p = p.Clone()
		err := descend(w, key, highest.Y, func(s heights.Slab) (int32, bool) {
			s.ResolveAll(p)
			_, highest = p.Survey()
			return highest.Y, highest.Unresolved
		})
		if err != nil {
			return p, err
		}
		p.Map(func(_, _ int, c heights.Column) heights.Column {
			if c.Unresolved {
				return heights.Column{}
			}
			return c
		})
		occupied, _ = p.Survey()
	}
	if !occupied {
		return nil, nil
	}
	return p, nil
}
