package repair

import (
	"fmt"
	"math"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/format/heights"
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/schema"
)

// A heightScan works out the heights of one column of chunks, from the top down.
type heightScan struct {
	key        item.Key
	patch      *heights.Patch
	incomplete bool // a chunk could not be read, so the remaining heights are unknown
	done       bool // every height has been found
}

func (s *heightScan) add(k item.Key, cells *chunk.Chunk, blocks *schema.BlockTable) {
	if s.incomplete || s.done {
		return
	}
	if cells != nil {
		heights.Slab{Cells: cells, Base: k.Pos().Origin().Y, Blocks: blocks}.ResolveAll(s.patch)
		_, highest := s.patch.Survey()
		s.done = !highest.Unresolved
	}
}

// heightsOverCells checks the heights of each column that has chunks.
func (v *verifier) heightsOverCells() inspector {
	blocks, ok := v.get(item.Named(item.Blocks, ""))
	if !ok {
		return inspector{}
	}
	var s heightScan
	end := func() {
		if s.patch == nil {
			return
		}
		if stored, ok := v.get(s.key); ok {
			v.compareHeights(s, item.As[*heights.Patch](stored))
		}
	}
	moveTo := func(cells item.Key) {
		if key := cells.Sibling(item.Heights); key != s.key {
			end()
			s = heightScan{key: key, patch: heights.Unknown()}
		}
	}
	return inspector{
		item: func(k item.Key, cells item.Value) {
			moveTo(k)
			s.add(k, item.As[*chunk.Chunk](cells), item.As[*schema.BlockTable](blocks))
		},
		unknown: func(from, to item.Key) {
			for _, k := range []item.Key{from, to} {
				if k.Kind() == item.Cells && k.Valid() {
					moveTo(k)
					s.incomplete = true
				}
			}
		},
		end: end,
	}
}

// checkHeightsHaveCells checks the heights of each column that has no chunks.
func (v *verifier) checkHeightsHaveCells(k item.Key, stored item.Value) {
	if _, changed := v.replayed[k]; changed {
		return // the journal has written to a chunk below
	}
	bottom, top := k.Pos(), k.Pos()
	bottom.Y, top.Y = math.MinInt32/chunk.Size, math.MaxInt32/chunk.Size
	found := false
	err := v.index.Scan(index.Query{Keys: k.Dimension().Within(item.Cells, bottom, top)}, func(e index.Entry) bool {
		found = e.Size > 0
		return !found
	})
	if !found && err == nil {
		v.compareHeights(heightScan{key: k}, item.As[*heights.Patch](stored))
	}
}

func (v *verifier) compareHeights(s heightScan, stored *heights.Patch) {
	wrong, first, origin := 0, "", s.key.Pos().Origin()
	for z := range chunk.Size {
		for x := range chunk.Size {
			got, want := stored.At(x, z), s.patch.At(x, z)
			if want.Unresolved && s.incomplete {
				continue
			} else if want.Unresolved {
				want = heights.Column{}
			}
			if got == want || got.Unresolved && !want.Above(int(got.Y)) {
				continue
			}
			if wrong++; wrong == 1 {
				first = fmt.Sprintf("at x=%d z=%d they give %s, but the cells have %s", origin.X+x, origin.Z+z, describe(got), describe(want))
			}
		}
	}
	if wrong > 0 {
		v.noteAbout(s.key, Mismatch, "wrong in %d of 1024 columns: %s", wrong, first)
	}
}

func describe(c heights.Column) string {
	switch {
	case c == heights.Column{}:
		return "no surface"
	case c.Unresolved:
		return fmt.Sprintf("nothing above y=%d", c.Y)
	}
	return fmt.Sprintf("id %d at y=%d", c.ID, c.Y)
}
