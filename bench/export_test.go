package main

import (
	"compress/gzip"
	"fmt"
	"io/fs"
	"maps"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/Tnze/go-mc/level"
	"github.com/Tnze/go-mc/save"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/internal/test/testworlds"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/anvil"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// These tests are here so that the main module need not depend on go-mc.

func must[T any](v T, err error) T { return storetest.Must(v, err) }

func exportSave(t *testing.T, w *store.World) (string, *migrate.Report) {
	dest := filepath.Join(t.TempDir(), "save")
	report := must(anvil.Export(t.Context(), w, dest, nil))
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return dest, report
}

// readWithGoMC returns the columns in every folder of a save that has that name.
func readWithGoMC(root, folder string) contestant.Anvil {
	var paths []string
	must(0, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".mca") && filepath.Base(filepath.Dir(path)) == folder {
			paths = append(paths, path)
		}
		return err
	}))
	return must(contestant.LoadAnvil(paths))
}

// countWithGoMC counts a save's columns, entities, block entities and ticks, and the
// cells of each block and biome.
func countWithGoMC(root string) map[string]int64 {
	counts := map[string]int64{}
	for _, column := range readWithGoMC(root, "entities") {
		counts["entities"] += int64(len(column.Entities))
	}
	for _, column := range readWithGoMC(root, "region") {
		counts["columns"]++
		counts[fmt.Sprint("columns ", column.DataVersion, " ", column.Status)]++
		counts["entities"] += int64(len(column.Entities))
		counts["block entities"] += int64(len(column.BlockEntities))
		counts["bytes of ticks"] += int64(len(column.BlockTicks.Data) + len(column.FluidTicks.Data))
		for _, s := range column.Sections {
			for i, n := range countIndexes(len(s.BlockStates.Palette), s.BlockStates.Data, 4096, 4) {
				counts[s.BlockStates.Palette[i].Name] += n
			}
			for i, n := range countIndexes(len(s.Biomes.Palette), s.Biomes.Data, 64, 1) {
				counts["biome "+string(s.Biomes.Palette[i])] += n
			}
		}
	}
	maps.DeleteFunc(counts, func(_ string, n int64) bool { return n == 0 })
	return counts
}

func countIndexes(entries int, data []uint64, cells, leastWidth int) []int64 {
	counts := make([]int64, entries)
	if entries == 1 {
		counts[0] = int64(cells)
	} else if entries > 1 {
		indexes := level.NewBitStorage(max(leastWidth, bits.Len(uint(entries-1))), cells, data)
		for i := range cells {
			counts[indexes.Get(i)]++
		}
	}
	return counts
}

func TestGoMCReadsAnExportOfANewWorld(t *testing.T) {
	w := must(store.OpenMemory(nil))
	must(0, w.Update(func(tx *store.Tx) error {
		for i := range 25 {
			id := must(tx.RegisterBlock(schema.BlockType{Name: fmt.Sprintf("minecraft:note_block[instrument=harp,note=%d,powered=false]", i)}))
			must(0, tx.Fill(voxel.Span(voxel.At(-8, i/2, i%2), voxel.At(7, i/2, i%2)), voxel.Block(id)))
		}
		must(0, tx.Poke(voxel.At(0, -64, 0), voxel.Block(must(tx.RegisterBlock(schema.BlockType{Name: "minecraft:spawner"})))))
		return tx.SetComponent(voxel.At(0, -64, 0), anvil.BlockEntityComponent, map[string]string{"id": "minecraft:mob_spawner"})
	}))
	dest, report := exportSave(t, w)
	got := countWithGoMC(dest)
	want := map[string]int64{
		"columns": 2, "columns 2975 full": 2, "block entities": 1, "biome minecraft:plains": 2 * 24 * 64,
		"minecraft:note_block": 400, "minecraft:spawner": 1, "minecraft:air": 2*24*4096 - 401,
	}
	if !maps.Equal(got, want) || report.Blocks != 401 {
		t.Errorf("go-mc counts %v of %d blocks, want %v", got, report.Blocks, want)
	}
	// This looks up each state and biome in go-mc's copy of the game's registries.
	for _, column := range readWithGoMC(dest, "region") {
		if _, err := level.ChunkFromSave(&column); err != nil {
			t.Error(err)
		}
	}
	dat := must(save.ReadLevel(must(gzip.NewReader(strings.NewReader(string(must(os.ReadFile(filepath.Join(dest, "level.dat")))))))))
	if dat.Data.LevelName != "save" || len(dat.Data.WorldGenSettings.Dimensions) != 3 {
		t.Errorf("level.dat is %+v", dat)
	}
}

func TestGoMCCountsTheSameInARealWorldAndItsExport(t *testing.T) {
	for _, world := range testworlds.Of(t, "anvil") {
		name := filepath.Base(world.Name)
		if !slices.Contains([]string{"overworld-1.18", "1.21.1", "mixed-versions", "lz4"}, name) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "world.db")
			must(anvil.Import(t.Context(), world.Path, path, nil))
			dest, _ := exportSave(t, must(store.Open(path, nil)))
			got := countWithGoMC(dest)
			expected := map[string]int64{"columns": world.Columns, "block entities": world.BlockEntities}
			maps.Copy(expected, world.Counts)
			for what, n := range expected {
				if got[what] != n {
					t.Errorf("go-mc counts %d of %s, want %d", got[what], what, n)
				}
			}
			if name == "lz4" {
				return // go-mc cannot decompress the original
			}
			if want := countWithGoMC(world.Path); !maps.Equal(got, want) {
				t.Errorf("go-mc counts %v, and in the original %v", got, want)
			}
		})
	}
}
