package anvil_test

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/anvil"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

var allDimensions = &anvil.Options{AllDimensions: true}

func labelled(label string) []byte {
	return compress(gzipped, tags{"label": nbt.String(label)}.bytes())
}

// saveWith has a region in each of the folders, made of a block that is named after it,
// and a level.dat in each top folder.
func saveWith(folders ...string) files {
	save := files{}
	for _, folder := range folders {
		top, _, _ := strings.Cut(folder, "/")
		save[folder+"/region/r.0.0.mca"], save[top+"/level.dat"] = regionMadeOf("in:"+folder), labelled(top)
	}
	return save
}

// wantFolders checks which folder of [saveWith] each dimension came from.
func (r *result) wantFolders(want map[string]string) {
	r.t.Helper()
	got := map[string]string{}
	r.view(func(tx *store.Tx) {
		for _, name := range must(tx.Dimensions()) {
			got[name] = strings.TrimPrefix(r.nameOf(must(must(tx.In(name)).Peek(voxel.Pos{})).ID()), "in:")
		}
	})
	if diff := cmp.Diff(want, got); diff != "" {
		r.t.Error(diff)
	}
}

// wantRecords checks every record: the label of one that is NBT, and the text of others.
func (r *result) wantRecords(want map[string]string) {
	r.t.Helper()
	got := map[string]string{}
	r.view(func(tx *store.Tx) {
		for record, err := range tx.Records("") {
			check(err)
			value := must(nbt.Unpack(record.Value))
			if c, ok := value.(nbt.Compound); ok {
				value = c.Get("label")
			}
			got[record.Key] = string(value.(nbt.String))
		}
	})
	if diff := cmp.Diff(want, got); diff != "" || r.Records != int64(len(want)) {
		r.t.Errorf("reported %d records\n%s", r.Records, diff)
	}
}

func TestAWholeSaveInEveryLayout(t *testing.T) {
	const modern = "w/dimensions/minecraft/"
	for name, c := range map[string]struct {
		want   map[string]string
		copies []string // that must lose
	}{
		"one dimension": {want: map[string]string{"": "w"}},
		"vanilla": {want: map[string]string{
			"": "w", "nether": "w/DIM-1", "end": "w/DIM1", "DIM7": "w/DIM7", "DIM_MYST5": "w/DIM_MYST5", "mod:deep/dark": "w/dimensions/mod/deep/dark",
		}},
		"upgraded to 26.1": {
			map[string]string{"": modern + "overworld", "nether": modern + "the_nether", "end": "w/DIM1"},
			[]string{"w", "w/DIM-1", "w_nether/DIM-1"},
		},
		"Paper": {
			map[string]string{"": "w", "nether": "w_nether/DIM-1", "end": "w_the_end/DIM1", "mod:sky": "w_mod_sky/dimensions/mod/sky"},
			[]string{"w/DIM-1"},
		},
		"Paper's folders inside": {want: map[string]string{"": "w", "nether": "w/world_nether/DIM-1", "end": "w/world_the_end/DIM1"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			save := saveWith(slices.AppendSeq(c.copies, maps.Values(c.want))...)
			dir := save.folder(t)
			for _, source := range []string{dir, filepath.Join(dir, "w") + "/", filepath.Join(dir, c.want[""], "region"), save.zip(t, "", "server/")} {
				r := imported(t, source, allDimensions)
				r.wantFolders(c.want)
				r.wantRecords(map[string]string{anvil.LevelRecord: "w"})
				if r.Blocks != int64(4096*len(c.want)) {
					t.Errorf("%s: %d blocks", source, r.Blocks)
				}
				if c.copies != nil {
					r.wantNotes("copy in")
				}
			}
		})
	}
}

func TestEachDimensionKeepsItsOwnLightAndEntities(t *testing.T) {
	save := saveWith("w", "w_nether/DIM-1")
	save["w_nether/DIM-1/entities/r.0.0.mca"] = regionOf(0, 0, entitiesAt(0, 0, "ghast"))
	save["w/DIM1/region/r.0.0.linear"] = nil
	t.Chdir(filepath.Join(save.folder(t), "w"))
	r := imported(t, ".", allDimensions)
	below := &result{t: t, world: must(r.world.Dimension("nether", nil))}
	if above, below := r.cell(0, 20, 0), below.cell(0, 20, 0); above.Sunlight() != 15 || below.Sunlight() != 0 {
		t.Errorf("the air is %v in the overworld and %v in the nether", above, below)
	}
	if wantJSON(t, below.part(0, 0, anvil.PartEntities), `[{"id":"ghast"}]`); r.part(0, 0, anvil.PartEntities) != nil {
		t.Error("the overworld has the nether's entities")
	}
	r.wantNotes("minecraft:the_nether: 1 column of", "w_nether: level.dat", "DIM1 is in the Linear format")
}

func TestOtherWorldsAreNeverMixedIntoASave(t *testing.T) {
	dir := saveWith("w", "w_nether", "w_nether/DIM-1", "w_old_the_end/DIM1", "x_the_end/DIM1").folder(t)
	imported(t, filepath.Join(dir, "w"), allDimensions).wantFolders(map[string]string{"": "w"})
	_ = refused(t, dir, allDimensions, "several worlds", "w_nether")
	_ = refused(t, saveWith("w", "a/DIM1", "b/DIM1").folder(t), allDimensions, "minecraft:the_end twice")
	_ = refused(t, filepath.Join(dir, "w", "region", "r.0.0.mca"), allDimensions, "give the world's folder")
	_ = refused(t, dir, &anvil.Options{AllDimensions: true, Dimension: "end"}, "either")

	r := imported(t, filepath.Join(dir, "x_the_end"), allDimensions)
	r.wantFolders(map[string]string{"": "minecraft:air", "end": "x_the_end/DIM1"})
	r.wantNotes("the main dimension is empty")
	imported(t, files{"r.0.0.mca": regionMadeOf("in:loose")}.zip(t, "", ""), allDimensions).wantFolders(map[string]string{"": "loose"})
}

func TestASaveWithTooManyDimensionsIsRefused(t *testing.T) {
	save := saveWith("w")
	for n := range 256 {
		save[fmt.Sprintf("w/DIM%d/region/r.0.0.mca", n+2)] = nil
	}
	if err := refused(t, save.zip(t, "", ""), allDimensions, "at most 256"); !errors.Is(err, store.ErrTooLarge) {
		t.Errorf("%v is not ErrTooLarge", err)
	}
}

func TestPlayersOfEveryLayoutBecomeRecords(t *testing.T) {
	save := saveWith("w")
	maps.Copy(save, files{
		"w/players/data/a.dat": labelled("new a"), "w/players/advancements/a.json": []byte(`{"new":1}`), "w/players/stats/a.json": []byte("{\r\n}"),
		"w/playerdata/a.dat": labelled("old a"), "w/playerdata/b.DAT": tags{"label": nbt.String("b")}.bytes(), "w/playerdata/b.cosarmor": {1},
		"w/advancements/a.json": []byte(`{}`), "w/advancements/b.json": []byte("\uFEFF{\"é\":1}"), "w/stats/b.json": []byte(`{a:1}`),
		"w/playerdata/c.dat": labelled("c")[:20], "w/playerdata/c.dat_old": labelled("earlier c"), "w/playerdata/d.dat": nil,
		"w/players/Alex.dat": labelled("Alex"),
	})
	for _, source := range []string{save.folder(t), save.zip(t, "w/", "")} {
		r := imported(t, source, allDimensions)
		r.wantRecords(map[string]string{
			"anvil/level": "w", "anvil/player/a": "new a", "anvil/player/b": "b", "anvil/player/c": "earlier c", "anvil/player/Alex": "Alex",
			"anvil/advancements/a": `{"new":1}`, "anvil/advancements/b": `{"é":1}`, "anvil/stats/a": "{\r\n}", "anvil/stats/b": `{a:1}`,
		})
		r.wantNotes("the older copy a.dat, b.cosarmor", "the .dat_old beside it", "not valid JSON", "empty, and not imported", "1 backup of")
		imported(t, source, nil).wantRecords(map[string]string{"anvil/level": "w"})
	}
}

func TestADamagedPlayerCostsNoOther(t *testing.T) {
	for name, data := range map[string][]byte{"a": labelled("a")[:20], strings.Repeat("a", 1024): labelled("a")} {
		save := saveWith("w")
		save["w/playerdata/"+name+".dat"], save["w/playerdata/b.dat"] = data, labelled("b")
		source := save.zip(t, "", "")
		if _, ok := errors.AsType[*migrate.DamageError](refused(t, source, allDimensions, "a.dat")); !ok {
			t.Error("the error is not a DamageError")
		}
		r := imported(t, source, &anvil.Options{ImportOptions: skipping.ImportOptions, AllDimensions: true})
		r.wantRecords(map[string]string{"anvil/level": "w", "anvil/player/b": "b"})
	}
}
