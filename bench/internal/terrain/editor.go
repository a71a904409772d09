package terrain

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

// An Edit sets one cell.
type Edit struct {
	Pos  voxel.Pos
	Cell voxel.Cell
}

// Materials is how many different cells edits write.
const Materials = 8

// An Editor makes edits that each change a block id, if they are applied in order.
type Editor struct {
	world     *World
	rng       *rand.Rand
	materials []voxel.Cell
	drafts    map[chunk.Pos]draft
}

// A draft is a chunk that has been edited.
type draft struct {
	original *Cells
	written  *[chunk.Volume]uint8 // one more than the number of the material, or 0
}

// NewEditor returns an editor that builds with air and with w's commonest blocks.
func NewEditor(w *World) *Editor {
	return &Editor{
		world: w, rng: rand.New(rand.NewPCG(4, 5)), materials: materials(w),
		drafts: map[chunk.Pos]draft{},
	}
}

// Edit returns an edit for each position.
func (e *Editor) Edit(positions []voxel.Pos) []Edit {
	edits := make([]Edit, len(positions))
	for n, p := range positions {
		at, i := chunk.Of(p), chunk.IndexOf(p)
		d, found := e.drafts[at]
		if !found {
			d = draft{e.world.Chunk(at), new([chunk.Volume]uint8)}
			e.drafts[at] = d
		}
		old := d.original[i]
		if d.written[i] > 0 {
			old = e.materials[d.written[i]-1]
		}
		m := e.rng.IntN(Materials)
		for e.materials[m].ID() == old.ID() {
			m = e.rng.IntN(Materials)
		}
		d.written[i], edits[n] = uint8(m+1), Edit{p, e.materials[m]}
	}
	return edits
}

// materials returns cells with different ids.
func materials(w *World) []voxel.Cell {
	count := map[voxel.BlockID]int{}
	for id := range voxel.BlockID(Materials) {
		count[id] = 0 // for a world with too few of its own
	}
	for _, p := range NewPlaces(w).Scattered(1 << 14) {
		count[w.At(p).ID()]++
	}
	delete(count, voxel.Air)
	ids := slices.SortedFunc(maps.Keys(count), func(a, b voxel.BlockID) int {
		return cmp.Or(count[b]-count[a], cmp.Compare(a, b))
	})
	cells := []voxel.Cell{voxel.Empty}
	for _, id := range ids[:Materials-1] {
		cells = append(cells, voxel.Block(id))
	}
	return cells
}
