package hytopia_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/hytopia"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// built returns a new world with one commit.
func built(t *testing.T, shape schema.Shape, fill func(*store.Tx) error) *store.World {
	t.Helper()
	w := open(t, filepath.Join(t.TempDir(), "world.db"), &store.Options{Shape: shape})
	check(t, w.Update(fill))
	return w
}

// row puts n blocks along x, with ids from first on.
func row(first, n int) func(*store.Tx) error {
	return func(tx *store.Tx) (err error) {
		for i := range n {
			err = errors.Join(err, tx.Poke(voxel.At(i, 0, 0), voxel.Block(voxel.BlockID(first+i))))
		}
		return err
	}
}

func within(from, to voxel.Pos) *migrate.ExportOptions {
	box := voxel.Span(from, to)
	return &migrate.ExportOptions{Box: &box}
}

func causes(r *migrate.Report) (list []string) {
	for _, s := range r.Skipped {
		list = append(list, s.Cause)
	}
	return list
}

// textured returns the fields of a new type that has one image.
func textured(name string) string {
	return fmt.Sprintf(`"textureUri": "blocks/%s.png", "isCustom": true, "sideTextures": {"+x": %[2]q, "-x": %[2]q, "+y": %[2]q, "-y": %[2]q, "+z": %[2]q, "-z": %[2]q}`,
		name, "./assets/blocks/"+name+".png")
}

func TestAnotherGamesBlocksGetTexturesThatTheGameHas(t *testing.T) {
	want := map[string]string{
		"minecraft:stone": "stone.png", "minecraft:bedrock": "deepslate.png", "minecraft:grass_block[snowy=false]": "grass-block",
		"minecraft:stone_brick_stairs[half=top]": "stone-bricks.png", "minecraft:deepslate_gold_ore": "deepslate-gold-ore.png",
		"minecraft:red_stained_glass": "glass-red.png", "minecraft:mangrove_leaves": "oak-leaves.png", "minecraft:red_wool": "red-concrete.png",
		"minecraft:oak_fence": "oak-planks.png", "minecraft:barrier": "glass.png", "legacy:3": "dirt.png",
		"minecraft:kelp": "water.png liquid", "minecraft:lava[level=0]": "lava.png liquid", "minecraft:lava_cauldron": "deepslate.png",
	}
	w := built(t, schema.Shape{}, func(tx *store.Tx) error {
		place := func(name string, at voxel.Pos) error {
			id, err := tx.RegisterBlock(schema.BlockType{Name: name})
			return errors.Join(err, tx.Poke(at, voxel.Block(id)))
		}
		err := errors.Join(place("outside the box", voxel.At(0, 1, 0)), place("minecraft:light[level=3]", voxel.At(0, 0, 1)))
		for x, name := range slices.Sorted(maps.Keys(want)) {
			err = errors.Join(err, place(name, voxel.At(x, 0, 0)))
		}
		return err
	})
	_, exported := export(t, w, within(voxel.At(0, 0, 0), voxel.At(99, 0, 9)))
	got := map[string]string{}
	for _, entry := range exported["blockTypes"].([]any) {
		fields := entry.(object)
		name := fields["name"].(string)
		if got[name] = strings.TrimPrefix(fields["textureUri"].(string), "blocks/"); fields["isLiquid"] == true {
			got[name] += " liquid"
		}
		equal(t, name+" is custom", fields["isCustom"], any(true))
	}
	equal(t, "textures", got, want)
	equal(t, "blocks", len(exported["blocks"].(object)), len(want))
}

func TestAnyWorldExportsAndReportsWhatItLeavesBehind(t *testing.T) {
	liquid, err := components.Marshal(object{"isLiquid": true, "textureUri": "sea.png", "id": 99})
	check(t, err)
	w := built(t, schema.Shape{}, func(tx *store.Tx) error {
		return errors.Join(
			tx.SetBlockType(schema.BlockType{ID: 1, Name: "water", Properties: liquid}),
			tx.SetBlockType(schema.BlockType{ID: 3, Name: "legacy:35", Properties: components.Raw{7}}),
			tx.SetBlockType(schema.BlockType{ID: 4, Name: "minecraft:cave_air", NotSurface: true}),
			tx.SetBlockType(schema.BlockType{ID: 900, Name: "minecraft:oak_log[axis=y]"}),
			tx.Poke(voxel.At(0, 0, 0), voxel.Block(1).WithMeta(24).WithSunlight(3)),
			tx.Poke(voxel.At(1, 0, 0), voxel.Block(900).WithMeta(23)),
			tx.Poke(voxel.At(2, 0, 0), voxel.Block(3).WithMeta(14)),
			tx.Poke(voxel.At(3, 0, 0), voxel.Block(4)),
			tx.Poke(voxel.At(4, 0, 0), voxel.Empty.WithBlocklight(9)),
			tx.Poke(voxel.At(-40, -1, 5), voxel.Block(200)),
			tx.SetComponent(voxel.At(0, 0, 0), "sign", "hello"),
			tx.SetChunkComponent(chunk.Pos{}, "biome", "sea"),
			tx.SetRecord("player/ada", 20))
	})
	report, got := export(t, w, nil)
	equal(t, "map", any(got), parse(t, `{"blockTypes": [
		{"id": 1, "name": "water", "isLiquid": true, "textureUri": "sea.png", "isCustom": true},
		{"id": 3, "name": "legacy:35", `+textured("white-concrete")+`},
		{"id": 200, "name": "block_200", `+textured("dirt")+`},
		{"id": 2, "name": "minecraft:oak_log[axis=y]", "textureUri": "blocks/oak-log", "isCustom": true, "sideTextures": {
			"+x": "./assets/blocks/oak-log/+x.png", "+y": "./assets/blocks/oak-log/+y.png", "+z": "./assets/blocks/oak-log/+z.png",
			"-x": "./assets/blocks/oak-log/-x.png", "-y": "./assets/blocks/oak-log/-y.png", "-z": "./assets/blocks/oak-log/-z.png"}}],
		"blocks": {"0,0,0": 1, "1,0,0": {"i": 2, "r": 23}, "2,0,0": 3, "-40,-1,5": 200}}`))
	equal(t, "blocks, chunks and types", []int64{report.Blocks, report.Chunks, report.BlockTypes}, []int64{4, 2, 4})
	equal(t, "notes", report.Notes, []string{
		"other kinds of air are plain air: minecraft:cave_air",
		"ids above 255 are renumbered: 900 to 2",
		`unnamed ids are named after their id: "block_200"`,
		`types without a textureUri have the nearest of the game's default textures: "legacy:35" as white-concrete and 2 more`,
		"blocks whose meta, from 1 to 23, became their rotation: 1",
	})
	equal(t, "left behind", causes(report), []string{
		"light, of cells: 2", "meta that is no rotation, of cells: 2", "components of cells: 1",
		"components of chunks: 1", "records: 1", "properties that are not a map, of types: 1",
	})
}

func TestMetaFromChunkStoriesIsNoRotation(t *testing.T) {
	report, got := export(t, built(t, schema.Tiny, func(tx *store.Tx) error {
		return errors.Join(tx.SetRecord("chunkstories/info", object{}), tx.Poke(voxel.At(1, 2, 3), voxel.Block(7).WithMeta(3)))
	}), nil)
	equal(t, "blocks", got["blocks"], parse(t, `{"1,2,3": 7}`))
	equal(t, "left behind", causes(report), []string{"meta that is no rotation, of cells: 1", "records: 1"})
}

func TestEmptyWorldExportsAnEmptyMap(t *testing.T) {
	_, got := export(t, built(t, schema.Tiny, row(1, 0)), nil)
	equal(t, "map", any(got), parse(t, `{"blockTypes": [], "blocks": {}}`))
}

func TestEditsSinceTheImportAreExported(t *testing.T) {
	_, c := imported(t, `{"blockTypes": [{"id": 7, "name": "old", "x": 1}, {"id": 1000}, {"id": 2, "name": ""}], "entities": null, "version": "1",
		"blocks": {"0,0,0": {"i": 7}, "1,0,0": 0, "2,0,0": {"i": 7, "r": 24, "s": "slab"}, "3,0,0": {"i": 7, "s": "slab"}, "4,0,0": 1000, "5,0,0": 9}}`, nil)
	w := open(t, c.path, nil)
	check(t, w.Update(func(tx *store.Tx) error {
		return errors.Join(
			tx.Poke(voxel.At(0, 0, 0), voxel.Empty),
			tx.Poke(voxel.At(1, 0, 0), voxel.Block(1)),
			tx.Poke(voxel.At(2, 0, 0), voxel.Block(7).WithMeta(5)),
			tx.Poke(voxel.At(3, 0, 0), voxel.Block(2)),
			tx.SetBlockType(schema.BlockType{ID: 7, Name: "new"}),
			tx.SetBlockType(schema.BlockType{ID: 2, Name: "named"}),
			tx.SetBlockType(schema.BlockType{ID: 20, Name: "added, but not used"}),
			tx.SetRecord("hytopia/entity/1.5,2,3", object{"name": "tree"}),
			tx.DeleteRecord("hytopia/key/version"))
	}))
	_, got := export(t, w, nil)
	equal(t, "map", any(got), parse(t, `{
		"blockTypes": [{"id": 7, "name": "new"}, {"id": 3}, {"id": 2, "name": "named"}, {"id": 1, "name": "block_1", `+textured("deepslate")+`}],
		"blocks": {"1,0,0": 1, "2,0,0": {"i": 7, "r": 5, "s": "slab"}, "3,0,0": 2, "4,0,0": 3, "5,0,0": 9},
		"entities": {"1.5,2,3": {"name": "tree"}}}`))
}

func TestOver255TypesIsAnErrorThatCountsThem(t *testing.T) {
	w := built(t, schema.Shape{}, row(101, 300))
	dest := filepath.Join(filepath.Dir(w.Path()), "map.json")
	_, err := hytopia.Export(t.Context(), w, dest, nil)
	if !errors.Is(err, store.ErrTooLarge) || !strings.Contains(err.Error(), "of 300 types") {
		t.Errorf("got %v", err)
	}
	nothingBeside(t, w.Path())

	_, c := imported(t, `{"blockTypes": [{"id": 1, "name": "unused"}], "blocks": {}}`, nil)
	w = open(t, c.path, nil)
	check(t, w.Update(row(101, 300)))
	report, got := export(t, w, within(voxel.At(0, 0, 0), voxel.At(254, 0, 0)))
	want := object{}
	for x := range 255 {
		want[fmt.Sprintf("%d,0,0", x)] = float64((100+x)%255 + 1)
	}
	equal(t, "blocks", got["blocks"], any(want))
	equal(t, "types", report.BlockTypes, 255)
	equal(t, "left behind", causes(report), []string{"unused types, for lack of ids: 1"})
}

func TestBoxKeepsItsBlocksAndEntitiesWhereTheyAre(t *testing.T) {
	_, c := imported(t, `{"blocks": {"-1,0,0": 1, "-2,0,0": 2, "40,1,1": {"i": 3, "s": "slab"}, "41,1,1": 0, "5,2,0": 4, "5,-1,0": 4, "5,0,2": 4, "5,0,-1": 4},
		"entities": {"-0.5,0,0": 1, "-1.5,0,0": 2, "40.9,1.9,1.9": 3, "nowhere": 4}}`, nil)
	report, got := export(t, open(t, c.path, nil), within(voxel.At(-1, 0, 0), voxel.At(40, 1, 1)))
	equal(t, "map", any(got), parse(t, `{"blocks": {"-1,0,0": 1, "40,1,1": {"i": 3, "s": "slab"}}, "entities": {"-0.5,0,0": 1, "40.9,1.9,1.9": 3}}`))
	equal(t, "left behind", causes(report), []string{"entities outside the box: 2"})
}

func TestBoxMayCrossTheSeamButNotOverlapItself(t *testing.T) {
	w := built(t, schema.Tiny, row(1, 3))
	_, got := export(t, w, within(voxel.At(-1023, -5, -1024), voxel.At(0, 5000, -1)))
	equal(t, "blocks", got["blocks"], parse(t, `{"0,0,-1024": 1, "-1023,0,-1024": 2, "-1022,0,-1024": 3}`))

	_, err := hytopia.Export(t.Context(), w, filepath.Join(t.TempDir(), "map.json"), within(voxel.At(0, 0, 0), voxel.At(1024, 0, 0)))
	if !errors.Is(err, store.ErrOutOfBounds) {
		t.Errorf("got %v", err)
	}
}

func TestExportSeesOneCommitAndFinishesItsProgress(t *testing.T) {
	w := built(t, schema.Shape{}, row(1, 200))
	var last [2]int64
	_, got := export(t, w, &migrate.ExportOptions{Progress: func(done, total int64) {
		last = [2]int64{done, total}
		check(t, w.Poke(voxel.At(199, 0, 0), voxel.Block(999)))
	}})
	equal(t, "last block", got["blocks"].(object)["199,0,0"], 200.0)
	equal(t, "progress", last, [2]int64{14, 14})
}

func TestExportReplacesAFileOnlyWhenAskedAndFinished(t *testing.T) {
	w := built(t, schema.Shape{}, row(1, 200))
	dest, _ := save(t, "precious")
	if _, err := hytopia.Export(t.Context(), w, dest, nil); !errors.Is(err, fs.ErrExist) {
		t.Errorf("without Overwrite: got %v", err)
	}
	for _, at := range []int64{1, 10, 14} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := hytopia.Export(ctx, w, dest, &migrate.ExportOptions{Overwrite: true, Progress: func(done, _ int64) {
			if done == at {
				cancel()
			}
		}})
		cancel()
		if text, _ := os.ReadFile(dest); !errors.Is(err, context.Canceled) || string(text) != "precious" {
			t.Errorf("cancelled at %d: got %v and %.20q", at, err, text)
		}
		nothingBeside(t, dest)
	}
	overwrite := &migrate.ExportOptions{Overwrite: true}
	if _, err := hytopia.Export(t.Context(), w, w.Path(), overwrite); !errors.Is(err, store.ErrLocked) {
		t.Errorf("over the world: got %v", err)
	}
	_, err := hytopia.Export(t.Context(), w, dest, overwrite)
	check(t, err)
	equal(t, "a map", hytopia.Detect(dest), true)
}

func TestExportNeverReplacesALinkToItsWorld(t *testing.T) {
	source, world := save(t, clean)
	_, err := hytopia.Import(t.Context(), source, world, nil)
	check(t, err)
	w := open(t, world, &store.Options{ReadOnly: true})
	for _, name := range []string{"hard", "symbolic"} {
		dest := filepath.Join(t.TempDir(), "map.json")
		if name == "hard" {
			st.Check(t, os.Link(world, dest))
		} else {
			st.Symlink(t, world, dest)
		}
		synctest.Test(t, func(t *testing.T) {
			_, err := hytopia.Export(t.Context(), w, dest, &migrate.ExportOptions{Overwrite: true})
			if !errors.Is(err, store.ErrLocked) || !stage.SameFile(world, dest) {
				t.Errorf("over a %s link: got %v", name, err)
			}
		})
	}
}
