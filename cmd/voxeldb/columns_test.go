package main

import (
	"errors"
	"testing"

	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate/anvil"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/admin"
	"github.com/voxeldb/voxeldb/voxel"
)

// pigs makes world.db, with two Minecraft columns that each have a status and a pig at y = 65.
func pigs(t *testing.T) *store.World {
	t.Chdir(t.TempDir())
	w := st.Open(t, "world.db", nil)
	st.Check(t, w.Update(func(tx *store.Tx) (failure error) {
		for _, x := range []int{3, 19} {
			pig, err := nbt.Pack(nbt.List{nbt.Compound{{Name: "Pos", Value: nbt.List{nbt.Double(x), nbt.Double(65), nbt.Double(3)}}}})
			home, entities := anvil.ColumnComponent(x, 3, anvil.PartEntities)
			_, status := anvil.ColumnComponent(x, 3, anvil.PartStatus)
			failure = errors.Join(failure, err, tx.Poke(voxel.At(x, 64, 3), voxel.Block(1)),
				tx.SetChunkComponent(home, entities, pig), tx.SetChunkComponent(home, status, "full"))
		}
		return failure
	}))
	return w
}

func TestRewritesReportWhatMinecraftColumnsLose(t *testing.T) {
	st.Check(t, pigs(t).Close())
	prints(t, "trim world.db -n --from 0,40,0 --to 15,319,15", "1 whole chunk, 1 block from the chunks on its edge, and in all 2 components and 1 entity.")
	prints(t, "trim world.db -n --from 0,0,0 --to 31,64,15", "2 components and 2 entities.")
	printsJSON(t, "trim world.db -n --from 0,0,0 --to 31,64,15", `{"trimmed":{"chunks":0,"blocks":0,"components":2,"records":0,"entities":2}}`)
	prints(t, "migrate world.db -n --translate 5,0,0", "Note: the offset is not a multiple of 16")
	refuse(t.Context(), t, "migrate world.db --height 40:99", nil, exitFailed, "some y from 0 to 31")
	prints(t, "migrate world.db --height 40:99 --allow-loss --from 0,40,0 --to 31,98,15", "outside the new shape: 0 blocks, 4 components and 2 entities", "some y from 0 to 31")
}

func TestCommandsOnABoxCountTheColumnDataThatItLeaves(t *testing.T) {
	const box = " --from 0,40,0 --to 15,99,15"
	w := pigs(t)
	server, err := admin.ServeWith(w, &admin.Options{AllowWrites: true})
	st.CheckServing(t, err)
	succeed(t, "backup world.db -o saved.vxb")
	check := func() {
		prints(t, "copy world.db -f -o box.vxs"+box, "Left behind 2 components of whole chunks")
		prints(t, "export world.db map.json -f --format hytopia"+box, "such as biomes and entities: 2")
		prints(t, "export world.db town -f --format chunkstories"+box, "such as biomes and entities: 2")
		prints(t, "restore saved.vxb --into world.db"+box, "Did not restore 2 components")
		prints(t, "restore saved.vxb --into world.db --from 0,0,0 --to 31,31,31", "Restored 4 components of Minecraft columns")
	}
	check()
	st.Check(t, errors.Join(server.Close(), w.Close()))
	check()
}
