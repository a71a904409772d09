package anvil_test

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/anvil"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestOnlyChangedColumnsAreRelit(t *testing.T) {
	const lit, relit = "full lit", "full"
	edit := func(fn func(w *store.World)) func(*testing.T, string) string {
		return func(t *testing.T, path string) string {
			w := st.Open(t, path, nil)
			fn(w)
			check(w.Close())
			return path
		}
	}
	update := func(fn func(tx *store.Tx) error) func(*testing.T, string) string {
		return edit(func(w *store.World) { check(w.Update(fn)) })
	}
	build := edit(func(w *store.World) { place(w, "minecraft:torch", voxel.At(3, 16, 3)) })
	dig := update(func(tx *store.Tx) error { return tx.DeleteChunk(chunk.Pos{Y: 1}) })
	compact := func(t *testing.T, path string) string {
		must(migrate.Compact(t.Context(), path, nil))
		return path
	}
	restore := func(t *testing.T, path string) string {
		var saved bytes.Buffer
		must(backup.Write(t.Context(), st.Open(t, path, nil), &saved, nil))
		path = filepath.Join(t.TempDir(), "restored.db")
		must(backup.Restore(t.Context(), []backup.Link{{Name: "full", Reader: &saved}}, path, nil))
		return path
	}
	trim := func(t *testing.T, path string) string {
		must(migrate.Rewrite(t.Context(), path, nil, migrate.Trim(st.Box(0, -64, 0, 40, 320, 16))))
		return path
	}
	rename := update(func(tx *store.Tx) error {
		id, _ := must(tx.BlockTable()).Lookup("minecraft:stone")
		return tx.SetBlockType(schema.BlockType{ID: id, Name: "minecraft:glass"})
	})
	label := update(func(tx *store.Tx) error { return tx.SetComponent(voxel.At(3, 3, 3), "owner", "ada") })
	darken := update(func(tx *store.Tx) error { return tx.Poke(voxel.At(17, 20, 0), voxel.Empty) })

	// The first two columns share their chunks. A high chunk is what dig deletes.
	var columns []tags
	for x := range 3 {
		c := meadow(x, 0)
		c["sections"].(nbt.List)[6] = solid(2, "minecraft:stone").with(tags{"SkyLight": nibbles(always(1))}).nbt()
		columns = append(columns, c)
	}
	type steps = []func(*testing.T, string) string
	for name, c := range map[string]struct {
		steps         steps
		now, released [3]string
	}{
		"untouched":          {steps{compact, restore}, [3]string{lit, lit, lit}, [3]string{lit, lit, lit}},
		"a component":        {steps{label}, [3]string{lit, lit, lit}, [3]string{lit, lit, lit}},
		"a block":            {steps{build, compact, restore}, [3]string{relit, lit, lit}, [3]string{relit, relit, lit}},
		"light":              {steps{darken}, [3]string{lit, relit, lit}, [3]string{relit, relit, lit}},
		"a deletion":         {steps{dig}, [3]string{relit, relit, lit}, [3]string{relit, relit, lit}},
		"an old deletion":    {steps{dig, compact}, [3]string{relit, relit, lit}, [3]string{relit, relit, relit}},
		"a new name":         {steps{rename}, [3]string{relit, relit, relit}, [3]string{relit, relit, relit}},
		"a block and a trim": {steps{build, trim}, [3]string{relit, lit, relit}, [3]string{relit, relit, relit}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := files{"region/r.0.0.mca": regionWith(columns...)}
			if len(c.steps) == 2 {
				source["level.dat"] = levelOfVersion(3955)
			}
			folder := source.folder(t)
			for path, want := range map[string][3]string{importedFile(t, folder): c.now, asFirstReleased(t, importedFile(t, folder)): c.released} {
				for _, step := range c.steps {
					path = step(t, path)
				}
				exported(t, st.Open(t, path, &store.Options{ReadOnly: true}), nil).wantStates(want[:]...)
			}
		})
	}
}

func TestTheChecksumOfAColumnNeverChanges(t *testing.T) {
	var baseline struct {
		Checksum uint32 `msgpack:"checksum"`
	}
	check(imported(t, worldOf(t, regionWith(meadow(1, 0))), nil).part(16, 0, anvil.PartBaseline).Decode(&baseline))
	st.Equal(t, "checksum", baseline.Checksum, 1191301946)
}

func TestGenerationCannotOverwriteEditsAndStillFillsTheRest(t *testing.T) {
	empty := func(x int) tags { return unfinished("structure_starts", column(x, 0, solid(0, "minecraft:air"))) }
	deepening := func(x int) tags {
		return unfinished("empty", meadow(x, 0)).with(tags{"below_zero_retrogen": tags{"target_status": nbt.String("heightmaps")}.nbt()})
	}
	w := importedColumns(t, empty(0), empty(1), unfinished("carvers", meadow(2, 0)), unfinished("carvers", meadow(3, 0)), deepening(4), deepening(5), empty(6))
	place(w, "minecraft:gold_block", voxel.At(0, 70, 0), voxel.At(2*16, 70, 0), voxel.At(4*16, 70, 0), voxel.At(5*16, -9, 0), voxel.At(8*16, 70, 0))
	check(w.Update(func(tx *store.Tx) error { return tx.Fill(st.Box(6*16, 0, 0, 8*16, 9, 9), voxel.Empty.WithSunlight(3)) }))
	s := exported(t, w, nil)
	s.wantStates("full", "structure_starts", "full", "carvers", "empty", "full", "structure_starts", "absent", "full", "absent")
	s.wantReport("3 columns not fully generated but edited", "1 column not imported")
	s.wantContentOf(w)
	st.Equal(t, "a finished column still deepens", s.document("region", 5, 0).Get("below_zero_retrogen") != nil, false)
	st.Equal(t, "the new column's version", s.document("region", 8, 0).Get("DataVersion"), nbt.Value(nbt.Int(3955)))
	st.Equal(t, "an unfinished column has its entities", len(s.document("region", 3, 0).Get("entities").(nbt.List)), 1)
	st.Equal(t, "a finished one has them apart", len(s.document("entities", 2, 0).Get("Entities").(nbt.List)), 1)
}

func TestBlockEntitiesGoWithTheirBlocks(t *testing.T) {
	w := importedColumns(t, meadow(0, 0), meadow(1, 0), meadow(2, 0))
	place(w, "minecraft:stone", voxel.At(1, 15, 2))
	place(w, "minecraft:oak_wall_sign[facing=east]", voxel.At(40, 16, 0), voxel.At(41, 16, 0))
	check(w.Update(func(tx *store.Tx) error {
		check(tx.Retype(voxel.At(17, 15, 2), must(tx.Peek(voxel.At(0, 0, 0)))))
		sign := map[string]any{"id": "minecraft:sign", "x": 999, "waxed": true, "at": []any{1, 2.5}, "owner": map[string]any{"int[]": []int{1, 2}}}
		for _, at := range []voxel.Pos{voxel.At(40, 16, 0), voxel.At(42, 16, 0), voxel.At(42, 900, 0), voxel.At(99, 0, 0)} {
			check(tx.SetComponent(at, anvil.BlockEntityComponent, sign))
		}
		return tx.SetComponent(voxel.At(41, 16, 0), anvil.BlockEntityComponent, "text")
	}))
	s := exported(t, w, nil)
	s.wantReport("on a block that cannot have them: 4", "(17,15,2)", "not an NBT compound: 1")
	st.Equal(t, "block entities", s.Components, 2)
	wantNBT(t, imported(t, s.path, nil).blockEntity(40, 16, 0), blockEntity("minecraft:sign", 40, 16, 0).with(tags{
		"waxed": nbt.Byte(1), "at": nbt.List{nbt.Double(1), nbt.Double(2.5)}, "owner": nbt.IntArray{1, 2},
	}))
}
