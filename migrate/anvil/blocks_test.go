package anvil_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func numbered(from, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprint("test:b", from+i)
	}
	return names
}

func TestEveryPaletteLayoutAndWidth(t *testing.T) {
	under := func(version int, tight bool) func(int, nbt.List, func(int) int) tags {
		return func(x int, entries nbt.List, value func(int) int) tags {
			s := tags{"Y": nbt.Byte(-3), "Palette": entries, "BlockStates": blockLongs(len(entries), tight, value)}
			return oldColumn(version, x, 1, tags{"Sections": list(s)})
		}
	}
	for name, layout := range map[string]func(int, nbt.List, func(int) int) tags{
		"1.13 tight":  under(1519, true),
		"1.16 padded": under(2566, false),
		"1.15 wider than needed": func(x int, entries nbt.List, value func(int) int) tags {
			s := tags{"Y": nbt.Byte(-3), "Palette": entries, "BlockStates": longs(4096, 14, true, value)}
			return oldColumn(2230, x, 1, tags{"Sections": list(s)})
		},
		"1.18 snapshot": func(x int, entries nbt.List, value func(int) int) tags {
			return oldColumn(2840, x, 1, tags{"Sections": list(section(-3, entries, value))})
		},
		"1.21": func(x int, entries nbt.List, value func(int) int) tags {
			return column(x, 1, section(-3, entries, value))
		},
	} {
		t.Run(name, func(t *testing.T) {
			sizes := []int{1, 2, 16, 17, 33, 65, 256, 257, 513, 1025, 2049, 4096}
			names := numbered(0, 4096)
			var file regionFile
			for x, n := range sizes {
				file = file.add(x, 1, layout(x, palette(names[:n]...), func(i int) int { return i * 7 % n }))
			}
			r := imported(t, worldOf(t, file), nil)
			for x, n := range sizes {
				for i, cell := range r.section(x, -3, 1) {
					if got := r.nameOf(cell.ID()); got != names[i*7%n] {
						t.Fatalf("with %d entries, cell %d is %s, want %s", n, i, got, names[i*7%n])
					}
				}
			}
			if r.Blocks != int64(4096*len(sizes)) || r.BlockTypes != 4097 {
				t.Errorf("%d blocks of %d types", r.Blocks, r.BlockTypes)
			}
		})
	}
}

func TestNumericIDsKeepTheirDataInMeta(t *testing.T) {
	blocks := make(nbt.ByteArray, 4096)
	for i := range blocks {
		blocks[i] = byte(i)
	}
	s := tags{"Y": nbt.Byte(15), "Blocks": blocks, "Add": nibbles(func(i int) int { return i >> 8 }), "Data": nibbles(func(i int) int { return i / 3 })}
	column := oldColumn(0, -1, -32, tags{"Sections": list(s), "TerrainPopulated": nbt.Byte(0), "LightPopulated": nbt.Byte(0)})
	r := imported(t, files{"region/r.-1.-1.mca": regionOf(-1, -32, column)}.folder(t), nil)
	for i, cell := range r.section(-1, 15, -32) {
		want := fmt.Sprint("legacy:", i)
		if i == 0 {
			want = "minecraft:air"
		}
		if got := r.nameOf(cell.ID()); got != want || int(cell.Meta()) != i/3&15 {
			t.Fatalf("cell %d is %s with meta %d", i, got, cell.Meta())
		}
	}
	r.wantNotes("from before 1.9", "undecorated in 1", "1 column with unreliable light")
}

func TestStatesAreNamedWithSortedProperties(t *testing.T) {
	properties := nbt.Compound{{Name: "waterlogged", Value: nbt.String("false")}, {Name: "age", Value: nbt.Int(3)}}
	mixed := list(
		tags{"Name": nbt.String("minecraft:vine"), "Properties": properties},
		tags{"id": nbt.String("minecraft:oak_log"), "properties": tags{"axis": nbt.String("y")}.nbt()},
		tags{"": nbt.String("minecraft:dirt")},
		tags{"Name": nbt.String("stone"), "Properties": nbt.Compound{}},
		tags{"Name": nbt.String("air")},
		tags{"Name": nbt.String("minecraft:unused")},
	)
	bare := nbt.List{nbt.String("minecraft:sand")}
	r := imported(t, worldOf(t, regionOf(0, 0, column(0, 0, section(0, mixed, func(i int) int { return i % 5 }), section(1, bare, nil)))), nil)
	for x, want := range []string{"vine[age=3,waterlogged=false]", "oak_log[axis=y]", "dirt", "stone", "air"} {
		r.wantBlock(x, 0, 0, "minecraft:"+want)
	}
	r.wantBlock(0, 16, 0, "minecraft:sand")
	if _, found := r.table.Lookup("minecraft:unused"); found || !r.cell(4, 0, 0).IsAir() {
		t.Error("an unused state has an id, or air has not id 0")
	}
	r.wantNotes("1 column with blocks in their default state")
}

func TestCaveAndVoidAirAreNamedButNotSurface(t *testing.T) {
	r := imported(t, worldOf(t, regionOf(0, 0, column(0, 0,
		solid(0, "minecraft:stone"), solid(1, "minecraft:cave_air"), solid(4, "minecraft:void_air")))), nil)
	r.wantBlock(0, 16, 0, "minecraft:cave_air")
	r.wantBlock(0, 64, 0, "minecraft:void_air")
	r.view(func(tx *store.Tx) {
		if top := must(tx.Surface(3, 3)); top.Y != 15 || r.nameOf(top.ID) != "minecraft:stone" || r.Blocks != 3*4096 {
			t.Errorf("the surface is %v, among %d blocks", top, r.Blocks)
		}
	})
}

func TestInvisibleBlocksAreNotSurface(t *testing.T) {
	numeric := func(y int, id byte) tags {
		return tags{"Y": nbt.Byte(y), "Blocks": nbt.ByteArray(slices.Repeat([]byte{id}, 4096)), "Data": nibbles(always(0))}
	}
	r := imported(t, worldOf(t, regionOf(0, 0, column(0, 0,
		solid(0, "minecraft:light_blue_wool"), solid(1, "minecraft:barrier"), solid(2, "minecraft:light"), solid(3, "minecraft:structure_void"))).
		add(1, 0, oldColumn(1343, 1, 0, tags{"Sections": list(numeric(0, 1), numeric(1, 166), numeric(2, 217))}))), nil)
	r.wantBlock(0, 16, 0, "minecraft:barrier")
	r.wantBlock(16, 16, 0, "legacy:166")
	r.view(func(tx *store.Tx) {
		if named, old := must(tx.Surface(3, 3)), must(tx.Surface(19, 3)); named.Y != 15 || old.Y != 15 {
			t.Errorf("the surfaces are %v and %v", named, old)
		}
	})
}

func TestSectionsLandInPlaceAtTheEdgesOfTheRange(t *testing.T) {
	places := [][2]int{{-1, -1}, {-2, -1}, {-1, -2}, {-2, -2}, {0, 0}, {31, 0}, {32, 0}, {1<<27 - 1, -1 << 27}}
	source := files{}
	for i, p := range places {
		name := fmt.Sprintf("region/r.%d.%d.mca", p[0]>>5, p[1]>>5)
		source[name] = regionFile(source[name]).add(p[0], p[1], column(p[0], p[1], solid(-128, fmt.Sprint("low:", i)), solid(3, fmt.Sprint("high:", i))))
	}
	r := imported(t, source.folder(t), nil)
	for i, p := range places {
		r.wantBlock(16*p[0], -2048, 16*p[1], fmt.Sprint("low:", i))
		r.wantBlock(16*p[0]+15, 63, 16*p[1]+15, fmt.Sprint("high:", i))
		r.wantBlock(16*p[0], 47, 16*p[1], "minecraft:air")
	}
}

func TestIDsDependOnlyOnTheContent(t *testing.T) {
	var forward, backward regionFile
	for i := range 40 {
		j := 39 - i
		forward = forward.add(i%8, i/8, column(i%8, i/8, solid(0, fmt.Sprint("test:b", i))))
		backward = backward.add(j%8, j/8, column(j%8, j/8, solid(0, fmt.Sprint("test:b", j))))
	}
	want := must(imported(t, worldOf(t, forward), nil).table.AppendBinary(nil))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	if got := must(imported(t, worldOf(t, backward), nil).table.AppendBinary(nil)); !slices.Equal(got, want) {
		t.Error("the block tables differ")
	}
}

func TestStatesBeyondTheLastIDAreRefused(t *testing.T) {
	source := func(states int) string {
		var sections []tags
		for names := range slices.Chunk(numbered(0, states), 4096) {
			sections = append(sections, section(len(sections), palette(names...), func(i int) int { return i % len(names) }))
		}
		return worldOf(t, regionOf(0, 0, column(0, 0, sections...)))
	}
	imported(t, source(65535), nil).wantBlock(14, 255, 15, "test:b65534")
	if err := refused(t, source(65536), skipping, "more than 65535 block states"); !errors.Is(err, store.ErrTooLarge) {
		t.Errorf("%v is not ErrTooLarge", err)
	}
}

func TestStoredLightIsCarriedOver(t *testing.T) {
	lit := solid(-1, "test:glass").with(tags{"SkyLight": nibbles(func(i int) int { return i / 5 }), "BlockLight": nibbles(func(i int) int { return i / 7 })})
	r := imported(t, worldOf(t, regionOf(1, 0, column(1, 0, lit))), nil)
	for i, cell := range r.section(1, -1, 0) {
		if int(cell.Sunlight()) != i/5&15 || int(cell.Blocklight()) != i/7&15 {
			t.Fatalf("cell %d has sunlight %d and block light %d", i, cell.Sunlight(), cell.Blocklight())
		}
	}
}

func TestMissingSunlightIsImplied(t *testing.T) {
	shadow := nibbles(func(i int) int { return 3 + i%2 + i>>8 })
	island := column(0, 0,
		solid(19, "minecraft:air"), solid(8, "test:ground").with(tags{"SkyLight": shadow}),
		solid(7, "minecraft:air"), solid(-2, "test:ground"))
	unlit := column(1, 0, solid(2, "test:ground"))
	r := imported(t, worldOf(t, regionOf(0, 0, island).add(1, 0, unlit)), nil)
	for what, c := range map[string][4]int{
		"above the highest array":             {0, 150, 0, 15},
		"in listed air under an array":        {1, 120, 0, 4},
		"in unlisted air under an array":      {0, 70, 0, 3},
		"in blocks under an array":            {0, -20, 0, 0},
		"in the ground of an unlit column":    {16, 40, 0, 0},
		"above the ground of an unlit one":    {16, 48, 0, 15},
		"where the source has no column":      {0, 150, 16, 0},
		"in the absent chunks of an open sky": {0, 160, 0, 0},
	} {
		if got := r.cell(c[0], c[1], c[2]).Sunlight(); int(got) != c[3] {
			t.Errorf("sunlight %s is %d, want %d", what, got, c[3])
		}
	}
	r.view(func(tx *store.Tx) {
		if must(tx.HasChunk(chunk.Pos{Y: 5})) || r.Chunks != 7 {
			t.Errorf("%d chunks are stored, want those from y = -2 to 4", r.Chunks)
		}
	})
}

func TestTheAirOnTopOfBlocksIsLitOnlyUnderASky(t *testing.T) {
	for folder, want := range map[string]voxel.Cell{"region": voxel.Empty.WithSunlight(15), "DIM-1/region": voxel.Empty} {
		r := imported(t, files{folder + "/r.0.0.mca": regionOf(0, 0, column(0, 0, solid(1, "test:ground")))}.folder(t), nil)
		if got := r.cell(0, 32, 0); got != want {
			t.Errorf("in %s the cell is %v, want %v", folder, got, want)
		}
	}
}
