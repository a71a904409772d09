package anvil_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/voxeldb/voxeldb/internal/test/testworlds"
	"github.com/voxeldb/voxeldb/migrate/anvil"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestRealWorldsHaveTheExpectedContent(t *testing.T) {
	for _, want := range testworlds.Of(t, "anvil") {
		t.Run(want.Name, func(t *testing.T) {
			t.Parallel()
			r := imported(t, want.Path, nil)
			r.view(func(tx *store.Tx) {
				r.compareBlocks(tx, want)
				r.compareComponents(tx, want)
			})
			if want.Name == "anvil/overworld-1.18" {
				var regions int64
				for _, e := range must(os.ReadDir(filepath.Join(want.Path, "region"))) {
					regions += must(e.Info()).Size()
				}
				if size := must(os.Stat(r.world.Path())).Size(); size*100 > regions*62 {
					t.Errorf("the world has %d bytes, from regions of %d", size, regions)
				}
			}
		})
	}
}

func (r *result) blockOf(id voxel.BlockID) string {
	name, _, _ := strings.Cut(r.nameOf(id), "[")
	return name
}

func (r *result) compareBlocks(tx *store.Tx, want testworlds.World) {
	cells, chunks := make([]int64, r.table.Len()), int64(0)
	for p, err := range tx.Chunks(tx.Shape().Bounds()) {
		check(err)
		c, _, err := tx.Chunk(p)
		check(err)
		for cell, n := range c.Runs() {
			cells[cell.ID()] += int64(n)
		}
		chunks++
	}
	counts := map[string]int64{}
	for id := 1; id < len(cells); id++ {
		counts[r.blockOf(voxel.BlockID(id))] += cells[id]
	}
	if diff := cmp.Diff(want.Counts, counts); diff != "" || r.Blocks != want.Blocks || r.Chunks != chunks {
		r.t.Errorf("reported %d blocks in %d chunks, want %d in %d\n%s", r.Blocks, r.Chunks, want.Blocks, chunks, diff)
	}
	for _, s := range want.Surface {
		if top := must(tx.Surface(s.Pos[0], s.Pos[2])); top.Y != s.Pos[1] || r.blockOf(top.ID) != s.Block {
			r.t.Errorf("the surface is %s at y = %d, want %v", r.blockOf(top.ID), top.Y, s)
		}
	}
}

func (r *result) compareComponents(tx *store.Tx, want testworlds.World) {
	var blockEntities, columns int64
	for c, err := range tx.Components(tx.Shape().Bounds()) {
		check(err)
		entity := must(nbt.Unpack(c.Value)).(nbt.Compound)
		if blockEntities++; entity.Get("x") != nbt.Int(c.Pos.X) || entity.Get("y") != nbt.Int(c.Pos.Y) || entity.Get("z") != nbt.Int(c.Pos.Z) {
			r.t.Errorf("at %v is %v", c.Pos, entity)
		}
	}
	for c, err := range tx.ChunkComponents(tx.Shape().Bounds()) {
		check(err)
		if strings.Contains(c.Name, string(anvil.PartOther)) {
			columns++
		}
	}
	if blockEntities != want.BlockEntities || r.Components != blockEntities || columns != want.Columns {
		r.t.Errorf("%d block entities (%d reported) in %d columns, want %d in %d", blockEntities, r.Components, columns, want.BlockEntities, want.Columns)
	}
	for _, e := range want.BlockEntitySamples {
		if got := r.blockEntity(e.Pos[0], e.Pos[1], e.Pos[2]); got.Get("id") != nbt.String(e.ID) {
			r.t.Errorf("got %v, want %v", got, e)
		}
	}
}
