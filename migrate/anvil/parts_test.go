package anvil_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/migrate/anvil"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/store"
)

func wantJSON(t *testing.T, raw components.Raw, want string) {
	t.Helper()
	if got := string(must(json.Marshal(raw))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBlockEntitiesKeepTheirTypes(t *testing.T) {
	chest := blockEntity("minecraft:chest", 17, -5, 2).with(tags{
		"Items": list(tags{"Slot": nbt.Byte(3), "Damage": nbt.Short(3)}), "Seed": nbt.Long(3),
		"Owner": nbt.IntArray{1, -2}, "Name": nbt.String("\x00😈"),
	})
	floating := blockEntity("Sign", 1, 250, 1)
	r := imported(t, worldOf(t, regionOf(1, 0, column(1, 0, solid(-1, "minecraft:chest")).with(tags{
		"block_entities": list(blockEntity("replaced", 17, -5, 2), chest),
	})).add(0, 0, oldColumn(1343, 0, 0, tags{"TileEntities": list(floating)}))), nil)
	if diff := cmp.Diff(chest.nbt(), r.blockEntity(17, -5, 2)) + cmp.Diff(floating.nbt(), r.blockEntity(1, 250, 1)); diff != "" || r.Components != 2 {
		t.Errorf("%d components\n%s", r.Components, diff)
	}
	r.wantNotes("under a later one on the same block in 1")
}

func TestFourColumnsShareAChunkUnderTheirOwnNames(t *testing.T) {
	if p, name := anvil.ColumnComponent(-1, -17, anvil.PartStatus); p != (chunk.Pos{X: -1, Z: -1}) || name != "anvil/status/1,0" {
		t.Errorf("the status is %s of %v", name, p)
	}
	var file regionFile
	for i := range 4 {
		file = file.add(i%2, i/2, column(i%2, i/2).with(tags{"Status": nbt.String(fmt.Sprint("step", i))}))
	}
	r := imported(t, worldOf(t, file), nil)
	for i := range 4 {
		wantJSON(t, r.part(i%2*16, i/2*16, anvil.PartStatus), fmt.Sprintf(`"step%d"`, i))
	}
	r.wantNotes(`4 columns not fully generated`, `"step3" in 1`)
}

func TestBiomesOfEveryAge(t *testing.T) {
	flat, wide, cubic := make(nbt.ByteArray, 256), make(nbt.IntArray, 256), make(nbt.IntArray, 1024)
	for i := range cubic {
		flat[i%256], wide[i%256], cubic[i] = byte(i), int32(i%256+300), int32(i)
	}
	names := nbt.List{nbt.String("a:a"), nbt.String("a:b"), nbt.String("a:c"), nbt.String("a:d"), nbt.String("a:e")}
	varied := tags{"palette": names, "data": longs(64, 3, false, func(i int) int { return i % 5 })}
	r := imported(t, worldOf(t, regionOf(0, 0, oldColumn(0, 0, 0, tags{"Biomes": flat})).
		add(1, 0, oldColumn(1976, 1, 0, tags{"Biomes": wide})).
		add(2, 0, oldColumn(2230, 2, 0, tags{"Biomes": cubic})).
		add(3, 0, oldColumn(2730, 3, 0, tags{"Biomes": cubic, "Sections": list(solid(-2, "a:b"))})).
		add(4, 0, oldColumn(1976, 4, 0, tags{"Biomes": nbt.IntArray{}})).
		add(5, 0, column(5, 0,
			solid(0, "air").with(tags{"biomes": tags{"palette": names[4:]}.nbt()}),
			solid(-1, "air").with(tags{"biomes": varied.nbt()})))), nil)
	for p, want := range map[[3]int]string{
		{3, 99, 15}: "legacy:243", {19, -9, 2}: "legacy:335", {36, 9, 12}: "legacy:45", {48, -28, 0}: "legacy:16",
		{84, -12, 8}: "a:a", {92, -1, 12}: "a:d", {80, 0, 0}: "a:e", {80, 999, 0}: "a:e",
	} {
		if got := r.biomes(p[0], p[2]).At(p[0], p[1], p[2]); got != want {
			t.Errorf("the biome at %v is %q, want %q", p, got, want)
		}
	}
	if raw := r.part(64, 0, anvil.PartBiomes); raw != nil {
		t.Errorf("a column without biomes has %x", raw)
	}
}

func entitiesAt(x, z int, ids ...string) tags {
	var all []tags
	for _, id := range ids {
		all = append(all, tags{"id": nbt.String(id)})
	}
	return tags{"DataVersion": nbt.Int(2730), "Position": nbt.IntArray{int32(x), int32(z)}, "Entities": list(all...)}
}

func TestEntitiesComeFromTheColumnAndTheirOwnFolder(t *testing.T) {
	r := imported(t, files{
		"region/r.0.0.mca":   regionOf(0, 0, oldColumn(2586, 0, 0, tags{"Entities": list(tags{"id": nbt.String("pig")})})),
		"entities/r.0.0.mca": regionOf(0, 0, entitiesAt(0, 0, "cow")),
		"entities/r.1.0.mca": regionOf(33, 0, entitiesAt(33, 0, "bat", "bee")),
	}.folder(t), nil)
	wantJSON(t, r.part(0, 0, anvil.PartEntities), `[{"id":"pig"},{"id":"cow"}]`)
	wantJSON(t, r.part(33*16, 0, anvil.PartEntities), `[{"id":"bat"},{"id":"bee"}]`)
	r.wantNotes("1 column of", "and 4 entities", "2 entities kept for columns that have no terrain")
}

func TestTheRestIsKeptOrNamed(t *testing.T) {
	r := imported(t, files{
		"region/r.0.0.mca": regionOf(0, 0, column(0, 0, solid(0, "stone").with(tags{"mod:heat": nbt.Byte(1)})).with(tags{
			"ForgeCaps": tags{"mana": nbt.Float(1.5)}.nbt(), "block_ticks": list(tags{"t": nbt.Int(1)}), "PostProcessing": nbt.List{nbt.List{}},
		})),
		"level.dat":              compress(gzipped, tags{"Data": tags{"LevelName": nbt.String("Home")}.nbt()}.bytes()),
		"poi/r.0.0.mca":          nil,
		"playerdata/a.dat":       nil,
		"region/r.0.0.mca.bak":   nil,
		"DIM-1/region/r.0.0.mca": nil,
	}.folder(t), nil)
	wantJSON(t, r.part(0, 0, anvil.PartOther), `{"DataVersion":3955,"ForgeCaps":{"mana":1.5},"PostProcessing":[[]],"block_ticks":[{"t":1}],"isLightOn":1,"yPos":-4}`)
	r.view(func(tx *store.Tx) {
		var level components.Raw
		must(tx.Record(anvil.LevelRecord, &level))
		wantJSON(t, level, `{"Data":{"LevelName":"Home"}}`)
	})
	r.wantNotes(`columns: save times in 1, section key "mod:heat" in 1`,
		": playerdata, poi", ": r.0.0.mca.bak", "the dimension minecraft:the_nether")
	if r.Records != 1 || r.SkippedTotal != 0 {
		t.Errorf("%d records and %d skipped", r.Records, r.SkippedTotal)
	}
}
