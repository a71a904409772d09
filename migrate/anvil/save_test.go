package anvil_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/voxeldb/voxeldb/chunk"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/internal/test/testworlds"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/anvil"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func wantNBT(t *testing.T, got nbt.Compound, want tags) {
	t.Helper()
	sorted := slices.SortedFunc(slices.Values(got), func(a, b nbt.Field) int { return strings.Compare(a.Name, b.Name) })
	if diff := cmp.Diff(want.nbt(), nbt.Compound(sorted)); diff != "" {
		t.Errorf("NBT (-want +got):\n%s", diff)
	}
}

func (s *save) wantFiles(want string) {
	s.t.Helper()
	st.Equal(s.t, "files", strings.Join(s.files(), " "), strings.Join(strings.Fields(want), " "))
}

func TestRealWorldsSurviveAnExportBeforeAndAfterEdits(t *testing.T) {
	for _, want := range testworlds.Of(t, "anvil") {
		t.Run(want.Name, func(t *testing.T) {
			t.Parallel()
			w := st.Open(t, importedFile(t, want.Path), nil)
			if slices.Contains([]string{"1.8.9", "1.13.1-short-lengths", "1.14.4", "1.17.1-containers"}, filepath.Base(want.Name)) {
				st.WantErr(t, notExported(t, w, nil, "from before Minecraft 1.18"), errors.ErrUnsupported)
				return
			}
			s := exported(t, w, nil)
			st.Equal(t, "blocks, block entities and things left behind", [3]int64{s.Blocks, s.Components, s.SkippedTotal}, [3]int64{want.Blocks, want.BlockEntities, 0})
			wantLightOf(t, w, s.wantContentOf(w))

			var edits []voxel.Pos
			check(w.View(func(tx *store.Tx) error {
				for i, p := range listed(tx.Chunks(tx.Shape().Bounds())) {
					if i%20 == 0 && p.Y >= -2 && p.Y < 10 {
						edits = append(edits, p.Origin().Add(voxel.At(i%32, 5, i%29)))
					}
				}
				return nil
			}))
			place(w, "minecraft:oak_log[axis=z]", edits...)
			exported(t, w, nil).wantContentOf(w)
		})
	}
}

func TestAWholeSaveComesBackInTheLayoutOfItsVersion(t *testing.T) {
	low := func(name string) regionFile {
		return regionWith(column(-1, 40, solid(0, name)).with(tags{"yPos": nbt.Int(0)}))
	}
	player := tags{"XpLevel": nbt.Int(30)}
	for version, layout := range map[int]string{
		3955: `DIM-1/region/r.-1.1.mca DIM1/region/r.-1.1.mca DIM7/region/r.-1.1.mca advancements/ada.json
			dimensions/mod/deep/mine/region/r.-1.1.mca entities/r.0.0.mca level.dat playerdata/ada.dat region/r.0.0.mca stats/ada.json`,
		4790: `DIM7/region/r.-1.1.mca dimensions/minecraft/overworld/entities/r.0.0.mca dimensions/minecraft/overworld/region/r.0.0.mca
			dimensions/minecraft/the_end/region/r.-1.1.mca dimensions/minecraft/the_nether/region/r.-1.1.mca
			dimensions/mod/deep/mine/region/r.-1.1.mca level.dat players/advancements/ada.json players/data/ada.dat players/stats/ada.json`,
	} {
		w := st.Open(t, importedFile(t, files{
			"level.dat": levelOfVersion(version), "region/r.0.0.mca": regionWith(meadow(0, 0), meadow(3, 31)),
			"DIM-1/region/r.-1.1.mca": low("minecraft:netherrack"), "DIM1/region/r.-1.1.mca": low("minecraft:end_stone"),
			"DIM7/region/r.-1.1.mca": low("mod:moss"), "dimensions/mod/deep/mine/region/r.-1.1.mca": low("mod:ore"),
			"playerdata/ada.dat": compress(gzipped, player.bytes()), "advancements/ada.json": []byte(`{"a": 1}`), "stats/ada.json": []byte(`{}`),
		}.folder(t)), nil)
		s := exported(t, w, nil)
		s.wantFiles(layout)
		back := s.wantContentOf(w)
		wantLightOf(t, w, back)
		records := func(w *store.World) (all []store.Record) {
			check(w.View(func(tx *store.Tx) error { all = listed(tx.Records("")); return nil }))
			return all
		}
		st.Equal(t, "records", cmp.Diff(records(w), records(back)), "")
		st.Equal(t, "records, and things left behind", [2]int64{s.Records, s.SkippedTotal}, [2]int64{4, 0})
		if version == 3955 {
			c := s.document("region", 3, 31)
			st.Equal(t, "other keys", fmt.Sprint(c.Get("xPos"), c.Get("yPos"), c.Get("zPos"), c.Get("InhabitedTime"), len(c.Get("block_ticks").(nbt.List))), "3 -4 31 7 1")
			exported(t, must(w.Dimension("end", nil)), nil).wantFiles("DIM1/region/r.-1.1.mca advancements/ada.json level.dat playerdata/ada.dat stats/ada.json")
			exported(t, w, &migrate.ExportOptions{OneDimension: true}).wantReport(`the other dimensions`)
		}
	}
}

func TestASaveOf26KeepsTheSettingsThatItCannotOpenWithout(t *testing.T) {
	const name = "data/minecraft/world_gen_settings.dat"
	settings := tags{"seed": nbt.Long(42)}
	for _, folder := range []string{"", "dimensions/minecraft/overworld/"} {
		source := files{
			"level.dat": levelOfVersion(4790), folder + name: compress(gzipped, settings.bytes()),
			"dimensions/minecraft/overworld/region/r.0.0.mca": regionWith(meadow(0, 0)),
		}.folder(t)
		w := st.Open(t, importedFile(t, source), nil)
		s := exported(t, w, nil)
		wantNBT(t, s.dat(name), settings)
		must(anvil.Export(t.Context(), w, s.path, &migrate.ExportOptions{Overwrite: true}))
		exported(t, imported(t, source, nil).world, nil).wantReport("does not open this save without " + name)
	}
}

func TestADimensionThatWasImportedAloneReturnsToItsFolder(t *testing.T) {
	hot := solid(0, "minecraft:netherrack").with(tags{"biomes": tags{"palette": nbt.List{nbt.String("minecraft:warped_forest")}}.nbt()})
	region := regionWith(column(0, 0, hot).with(tags{"yPos": nbt.Int(0)}))
	for _, name := range []string{"DIM-1/region/r.0.0.mca", "dimensions/mod/mine/region/r.0.0.mca"} {
		path := imported(t, files{name: region, "level.dat": levelOfVersion(3955)}.folder(t), nil).world.Path()
		st.Equal(t, name, slices.Contains(exported(t, st.Open(t, path, &store.Options{ReadOnly: true}), nil).files(), name), true)
	}
	released := asFirstReleased(t, importedFile(t, worldOf(t, region)))
	exported(t, st.Open(t, released, nil), nil).wantFiles("DIM-1/region/r.0.0.mca level.dat")
}

func TestEachColumnAndItsEntitiesKeepTheirDataVersions(t *testing.T) {
	newest := section(0, nbt.List{tags{"": nbt.String("minecraft:stone")}.nbt(), tags{"id": nbt.String("minecraft:snow"), "properties": tags{"layers": nbt.String("2")}.nbt()}.nbt()}, func(i int) int { return i % 2 })
	herd := tags{"DataVersion": nbt.Int(2865), "Position": nbt.IntArray{1, 0}, "Entities": list(pigAt(17, 0, 0))}
	w := st.Open(t, importedFile(t, files{
		"region/r.0.0.mca":   regionWith(column(0, 0, newest).with(tags{"DataVersion": nbt.Int(5023)}), column(1, 0).with(tags{"starlight.light_version": nbt.Int(9)})),
		"entities/r.0.0.mca": regionOf(1, 0, herd).add(9, 0, herd.with(tags{"Position": nbt.IntArray{9, 0}})),
	}.folder(t)), nil)
	s := exported(t, w, nil)
	s.wantContentOf(w)
	wantNBT(t, s.document("entities", 1, 0), herd)
	st.Equal(t, "a column with only entities", s.state(9, 0), "absent")
	st.Equal(t, "Starlight trusts the light", s.document("region", 1, 0).Get("starlight.light_version") != nil, false)
	st.Equal(t, "versions", fmt.Sprint(s.document("region", 0, 0).Get("DataVersion"), s.document("region", 1, 0).Get("DataVersion")), "5023 3955")
	wantNBT(t, s.document("region", 0, 0).Get("sections").(nbt.List)[4].(nbt.Compound).Get("block_states").(nbt.Compound),
		tags{"palette": newest["block_states"].(nbt.Compound).Get("palette"), "data": blockLongs(2, false, func(i int) int { return i % 2 })})
}

func TestEveryWidthOfPaletteSurvives(t *testing.T) {
	var sections []tags
	for y, size := range []int{2, 16, 17, 33, 256, 257, 4096} {
		var names []string
		for i := range size {
			names = append(names, fmt.Sprint("mod:block_", i))
		}
		sections = append(sections, section(y, palette(names...), func(i int) int { return i * 7 % size }))
	}
	w := importedColumns(t, column(0, 0, sections...))
	exported(t, w, nil).wantContentOf(w)
}

func TestAnOversizedColumnGetsAFileOfItsOwn(t *testing.T) {
	w := importedColumns(t, meadow(0, 0), meadow(1, 0))
	noise := make(nbt.ByteArray, 1<<20)
	must(rand.NewChaCha8([32]byte{}).Read(noise))
	check(w.Update(func(tx *store.Tx) error {
		home, name := anvil.ColumnComponent(0, 0, anvil.PartEntities)
		check(tx.SetChunkComponent(home, name, must(nbt.Pack(list(tags{"noise": noise})))))
		return tx.SetComponent(voxel.At(17, 15, 2), anvil.BlockEntityComponent, must(nbt.Pack(blockEntity("minecraft:chest", 17, 15, 2).with(tags{"noise": noise}).nbt())))
	}))
	s := exported(t, w, nil)
	s.wantFiles("entities/c.0.0.mcc entities/r.0.0.mca level.dat region/c.1.0.mcc region/r.0.0.mca")
	s.wantStates("full lit", "full lit")
	s.wantContentOf(w)
}

func TestABoxCutsColumnsWithTheirEntitiesAndTicks(t *testing.T) {
	w := importedColumns(t, meadow(0, 0), meadow(1, 0), unfinished("carvers", meadow(2, 0)), meadow(3, 0))
	s := exported(t, w, &migrate.ExportOptions{Box: new(st.Box(4, -64, 0, 40, 320, 16))})
	s.wantStates("full", "full lit", "carvers", "absent")
	s.wantReport("2 columns cut by the box", "entities outside the box: 1", "scheduled ticks outside the box: 1")
	st.Equal(t, "blocks and block entities", [2]int64{s.Blocks, s.Components}, [2]int64{36 * 256, 2})
	st.Equal(t, "ticks", len(s.document("region", 0, 0).Get("block_ticks").(nbt.List)), 0)
	st.Equal(t, "blocks read back", imported(t, s.path, nil).Blocks, 36*256)

	// The columns' data is on chunks that this box does not touch.
	place(w, "minecraft:glass", voxel.At(0, 99, 0))
	back := imported(t, exported(t, w, &migrate.ExportOptions{Box: new(st.Box(0, 64, 0, 16, 100, 16))}).path, nil)
	st.Equal(t, "blocks, and the biome", fmt.Sprint(back.Blocks, back.biomes(0, 0).At(0, 64, 0)), "1minecraft:meadow")
}

func TestABoxAcrossASeamMovesWhatItTakes(t *testing.T) {
	path := importedFile(t, worldOf(t, regionWith(meadow(0, 0), meadow(15, 0))))
	must(migrate.Rewrite(t.Context(), path, nil, migrate.Reshape(migrate.ReshapeOptions{Shape: &schema.Shape{SizeX: 256}})))
	s := exported(t, st.Open(t, path, nil), &migrate.ExportOptions{Box: new(st.Box(-16, -64, 0, 16, 320, 16))})
	s.wantContentOf(st.Open(t, importedFile(t, files{"region/r.-1.0.mca": regionWith(meadow(-1, 0)), "region/r.0.0.mca": regionWith(meadow(0, 0))}.folder(t)), nil))
}

func TestBlocksBeyondTheHeightAreRefused(t *testing.T) {
	w := importedColumns(t, meadow(0, 0))
	nether := must(w.Dimension("nether", nil))
	place(w, "minecraft:stone", voxel.At(0, -64, 0), voxel.At(0, 319, 0))
	place(nether, "minecraft:stone", voxel.At(0, 0, 0), voxel.At(0, 255, 0))
	exported(t, w, nil).wantContentOf(w)
	for in, places := range map[*store.World][]voxel.Pos{
		w:      {voxel.At(0, -65, 0), voxel.At(99, 320, 0), voxel.At(0, 1<<30, 0), voxel.At(1<<25, 0, 0)},
		nether: {voxel.At(0, -1, 0), voxel.At(0, 256, 0)},
	} {
		for _, at := range places {
			place(in, "minecraft:stone", at)
			st.WantErr(t, notExported(t, w, nil, "1 block ", at.String()), store.ErrOutOfBounds)
			exported(t, in, &migrate.ExportOptions{Box: new(st.Box(0, 0, 0, 99, 99, 99))})
			check(in.Poke(at, voxel.Empty))
		}
	}
}

func TestADataPacksHeightIsKept(t *testing.T) {
	tall := column(0, 0, solid(-8, "minecraft:stone"), solid(30, "minecraft:stone")).with(tags{"yPos": nbt.Int(-8)})
	source := worldOf(t, regionWith(tall))
	for _, path := range []string{importedFile(t, source), asFirstReleased(t, importedFile(t, source))} {
		w := st.Open(t, path, nil)
		place(w, "minecraft:stone", voxel.At(99, -128, 0), voxel.At(99, 495, 0))
		exported(t, w, nil).wantContentOf(w)
		place(w, "minecraft:stone", voxel.At(99, 496, 0))
		st.WantErr(t, notExported(t, w, nil, "y from -128 to 495"), store.ErrOutOfBounds)
	}
}

func TestBlocksThatCannotBeNamedAreListed(t *testing.T) {
	w := st.Open(t, filepath.Join(t.TempDir(), "world.db"), nil)
	for i, name := range []string{"minecraft:stone", "dirt", "legacy:1", "mod:ore", "minecraft:Stone", "minecraft:log[axis]"} {
		place(w, name, voxel.At(1000*i, 0, 0))
	}
	place(w, "unused")
	check(w.Poke(voxel.At(0, 1, 0), voxel.Block(900)))
	err := notExported(t, w, nil, `: "dirt", "legacy:1", "minecraft:Stone", "minecraft:log[axis]", "mod:ore", id 900`)
	st.WantErr(t, err, errors.ErrUnsupported)

	old := oldColumn(2730, 2, 0, tags{"Sections": list(tags{"Y": nbt.Byte(0), "Palette": palette("minecraft:grass_path")})})
	w = st.Open(t, importedFile(t, worldOf(t, regionWith(meadow(0, 0)).add(2, 0, old))), nil)
	st.WantErr(t, notExported(t, w, nil, "1 column from before Minecraft 1.18, the first at x = 32, z = 0", `: "minecraft:grass_path"`), errors.ErrUnsupported)
	exported(t, w, &migrate.ExportOptions{Box: new(st.Box(0, -64, 0, 32, 320, 16))}).wantStates("full lit", "absent", "absent")
}

func TestAWorldFromElsewhereBecomesASave(t *testing.T) {
	w := st.Open(t, filepath.Join(t.TempDir(), "world.db"), nil)
	place(w, "minecraft:oak_stairs[facing=east,half=top]", voxel.At(-20, 70, 5), voxel.At(600, -3, 0))
	arena := must(w.Dimension("arena", nil))
	place(arena, "minecraft:stone", voxel.At(0, 0, 0))
	place(arena, "minecraft:stone[]", voxel.At(1, 0, 0))
	check(w.Update(func(tx *store.Tx) error {
		check(tx.Poke(voxel.At(-20, 70, 5), must(tx.Peek(voxel.At(-20, 70, 5))).WithMeta(3)))
		check(tx.SetComponent(voxel.At(-20, 70, 5), "owner", "ada"))
		check(tx.SetChunkComponent(chunk.Pos{X: 9, Z: 9}, "generated", true))
		check(tx.SetRecord(anvil.PlayerRecordPrefix+"../../out", map[string]int{}))
		return tx.SetRecord("settings", 1)
	}))
	s := exported(t, w, nil)
	s.wantFiles("dimensions/voxeldb/arena/region/r.0.0.mca level.dat region/r.-1.0.mca region/r.1.0.mca")
	s.wantReport("a new one", "meta: 1", `components of cells: 1, such as "owner"`, `components of chunks: 1, such as "generated"`, `records: 1, such as "settings"`, "plain file name")
	st.Equal(t, "columns", s.state(-2, 0)+" "+s.state(-1, 0), "full absent")
	back := imported(t, s.path, nil)
	back.wantBlock(-20, 70, 5, "minecraft:oak_stairs[facing=east,half=top]")
	st.Equal(t, "biome", back.biomes(-20, 5).At(0, 0, 0), "minecraft:plains")
	data := s.dat("level.dat").Get("Data").(nbt.Compound)
	st.Equal(t, "version and spawn", fmt.Sprint(data.Get("DataVersion"), data.Get("SpawnX"), data.Get("SpawnY"), data.Get("SpawnZ")), "2975 -20 71 5")
	st.Equal(t, "dimensions", len(data.Get("WorldGenSettings").(nbt.Compound).Get("dimensions").(nbt.Compound)), 4)
	states := s.document("dimensions/voxeldb/arena/region", 0, 0).Get("sections").(nbt.List)[4].(nbt.Compound).Get("block_states")
	st.Equal(t, "entries for two ids of one state, and air", len(states.(nbt.Compound).Get("palette").(nbt.List)), 2)

	for name, want := range map[string]string{"a:../../b": "does not allow", "Lobby 1": "does not allow", "minecraft:overworld": "would both be"} {
		check(w.RenameDimension(arena.DimensionName(), name))
		wantWords(t, notExported(t, w, nil).Error(), want)
		exported(t, arena, nil).wantFiles("level.dat region/r.0.0.mca")
	}
}

func TestAnExportReplacesOnlyWhatItCouldHaveWritten(t *testing.T) {
	w := importedColumns(t, meadow(0, 0))
	force := &migrate.ExportOptions{Overwrite: true}
	s := exported(t, w, nil)
	check(os.WriteFile(filepath.Join(s.path, "region", "r.9.9.mca"), nil, 0o666))
	st.WantErr(t, st.Err(anvil.Export(t.Context(), w, s.path, nil)), fs.ErrExist)
	must(anvil.Export(t.Context(), w, s.path, force))
	s.wantFiles("entities/r.0.0.mca level.dat region/r.0.0.mca")

	for _, dest := range []string{
		filepath.Dir(s.path), filepath.Dir(w.Path()), w.Path(),
		files{"level.dat": nil, "data/map_0.dat": nil}.folder(t), files{"level.dat": nil, "datapacks/pack.zip": nil}.folder(t),
	} {
		st.WantErr(t, st.Err(anvil.Export(t.Context(), w, dest, force)), fs.ErrExist)
	}
}

func TestAnExportShowsItsProgressAndCanBeCancelled(t *testing.T) {
	w := importedColumns(t, meadow(0, 0), meadow(9, 9))
	var steps []string
	exported(t, w, &migrate.ExportOptions{Progress: func(done, total int64) { steps = append(steps, fmt.Sprint(done, "/", total)) }})
	st.Equal(t, "progress", fmt.Sprint(steps), "[3/7 6/7 7/7]")

	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := anvil.Export(ctx, w, filepath.Join(dir, "save"), &migrate.ExportOptions{Progress: func(_, _ int64) { cancel() }})
	st.WantErr(t, err, context.Canceled)
	st.Equal(t, "files left", len(must(os.ReadDir(dir))), 0)
}
