package lattice_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/voxeldb/voxeldb/internal/test/model"
	"github.com/voxeldb/voxeldb/internal/test/testworlds"
	"github.com/voxeldb/voxeldb/migrate/hytopia"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/lattice"
)

func imported(t *testing.T, source string) fixture {
	t.Helper()
	path := filepath.Join(t.TempDir(), "world.db")
	check(t, errOf(hytopia.Import(t.Context(), source, path, nil)))
	return openAt(t, path, store.Options{})
}

func TestAnImportedMapHasItsRotationsAndLiquids(t *testing.T) {
	source := filepath.Join(t.TempDir(), "map.json")
	check(t, os.WriteFile(source, []byte(`{
		"blockTypes": [{"id": 1, "name": "stairs"}, {"id": 2, "name": "water", "textureUri": "water.png", "isLiquid": true}],
		"blocks": {"-1,0,0": {"i": 1, "r": 13}, "-2,0,0": 2, "16,0,0": 2}
	}`), 0o600))
	f := imported(t, source)
	equal(t, "block", must(f.Block(global(-1, 0, 0))), lattice.Block{ID: 1, Rotation: lattice.UpNX + 1})
	f.wantTick(lattice.Changes{Added: append(body(origin(-16, 0, 0), box(15, 0, 0, 16, 1, 1)), body(origin(16, 0, 0))...)})
}

func TestRealMapsHaveEveryBlockAndCollider(t *testing.T) {
	for _, world := range testworlds.Of(t, "hytopia") {
		f, engine := imported(t, world.Path), model.Physics{}
		engine.Apply(t, f.tick())
		var solid [256]bool
		check(t, f.world.View(func(tx *store.Tx) error {
			for b := range must(tx.BlockTable()).All() {
				solid[b.ID] = lattice.NotLiquid(b)
			}
			return nil
		}))
		counts, boxes := map[string]int64{}, 0
		for _, o := range f.origins() {
			cells := model.Covered(t, engine[o])
			boxes += len(engine[o])
			for i, id := range must(f.chunk(lattice.Global(o)).IDs()) {
				if cells[i] != solid[id] {
					t.Fatalf("%s: chunk %v, index %d, id %d: covered is %v", world.Name, o, i, id, cells[i])
				}
				if id != 0 {
					counts[strconv.Itoa(int(id))]++
				}
			}
		}
		same(t, world.Name, counts, world.Counts)
		t.Logf("%s: %d blocks, %d chunks, %d boxes", world.Name, world.Blocks, len(engine), boxes)
	}
}
