package anvil_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/migrate/anvil"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
)

func TestEveryCompressionInsideAndOutside(t *testing.T) {
	source, names := files{}, numbered(0, 100)
	var file regionFile
	for x, method := range []byte{gzipped, zlibbed, plain, lz4Blocks} {
		data := func(z int) []byte {
			return compress(method, column(x, z, section(0, palette(names...), func(i int) int { return i % 100 })).bytes())
		}
		file = file.put(x, -1, method, data(-1)).put(x, -2, method+external, nil)
		source["w/region/c."+"0123"[x:x+1]+".-2.mcc"] = data(-2)
	}
	source["w/region/r.0.-1.mca"] = file
	for _, path := range []string{source.folder(t), source.zip(t, "", "")} {
		r := imported(t, path, nil)
		for x := range 4 {
			r.wantBlock(16*x+15, 15, -1, "test:b95")
			r.wantBlock(16*x+15, 15, -17, "test:b95")
		}
	}
}

func TestLengthsOneByteShortAreRecovered(t *testing.T) {
	file := regionMadeOf("test:a")
	file[8192+3]--
	r := imported(t, worldOf(t, file), nil)
	r.wantBlock(0, 0, 0, "test:a")
	r.wantNotes("1 column longer than")
}

func TestEveryWayToGiveAWorld(t *testing.T) {
	terrain := regionOf(-3, 40, column(-3, 40, solid(0, "test:a")))
	world := files{
		"My World/Region/R.-1.1.MCA": terrain, "My World/Region/r.5.5.mca": nil, "My World/Region/r.6.6.mca": make([]byte, 8192),
		"My World/Region/Thumbs.db": {1}, "My World/Region/._r.0.0.mca": {1}, "My World/Region/r.0.0 (1).mca": {1},
		"My World/entities/r.-1.1.mca": regionOf(-3, 40, entitiesAt(-3, 40, "cow")),
	}
	dir, loose := world.folder(t), files{"copy of it.mca": terrain, "dump": terrain}
	for name, c := range map[string]struct {
		source   string
		entities bool
	}{
		"saves":               {dir, true},
		"world":               {filepath.Join(dir, "My World"), true},
		"region folder":       {filepath.Join(dir, "My World", "Region"), true},
		"region file":         {filepath.Join(dir, "My World", "Region", "R.-1.1.MCA"), true},
		"zip of the folder":   {world.zip(t, "", "backup/"), true},
		"zip of its contents": {world.zip(t, "My World/", ""), true},
		"zip of region":       {world.zip(t, "My World/Region/", "region/"), false},
		"zip of region files": {world.zip(t, "My World/Region/", ""), false},
		"renamed file":        {filepath.Join(loose.folder(t), "copy of it.mca"), false},
		"no extension":        {filepath.Join(loose.folder(t), "dump"), false},
		"zip of renamed file": {loose.zip(t, "copy", "copy"), false},
	} {
		t.Run(name, func(t *testing.T) {
			r := imported(t, c.source, nil)
			r.wantBlock(-48, 0, 640, "test:a")
			if got := r.part(-48, 640, anvil.PartEntities) != nil; got != c.entities || r.Blocks != 4096 {
				t.Errorf("%d blocks; has entities: %v", r.Blocks, got)
			}
		})
	}
}

func TestARelativeSourceKnowsItsDimension(t *testing.T) {
	t.Chdir(filepath.Join(files{"DIM1/region/r.0.0.mca": regionMadeOf("test:a")}.folder(t), "DIM1", "region"))
	imported(t, ".", nil).wantNotes("minecraft:the_end: 1 column")
}

func TestARenamedRegionMovesItsColumns(t *testing.T) {
	moved := column(1, 1, solid(0, "test:a")).with(tags{"block_entities": list(blockEntity("chest", 17, 2, 18))})
	r := imported(t, files{"region/r.2.-1.mca": regionOf(1, 1, moved)}.folder(t), nil)
	r.wantBlock(1024+17, 2, -512+18, "test:a")
	if r.blockEntity(1024+17, 2, -512+18).Get("id") != nbt.String("chest") {
		t.Error("the chest stayed behind")
	}
	r.wantNotes("placed by the name of their file")
}

func TestDimensionsInBothLayouts(t *testing.T) {
	source := files{"level.dat": tags{}.bytes()}
	for folder, block := range map[string]string{
		"": "old:overworld", "DIM-1/": "old:nether", "DIM1/": "old:end", "DIM7/": "old:mod",
		"dimensions/minecraft/overworld/": "new:overworld", "dimensions/minecraft/the_end/": "new:end", "dimensions/mod/deep/dark/": "new:mod",
	} {
		source[folder+"region/r.0.0.mca"] = regionMadeOf(block)
	}
	dir := source.folder(t)
	for asked, want := range map[string]string{
		"": "new:overworld", "Overworld": "new:overworld", "nether": "old:nether", "DIM-1": "old:nether", "minecraft:the_nether": "old:nether",
		"end": "new:end", "DIM1": "new:end", "dim7": "old:mod", "mod:deep/dark": "new:mod",
	} {
		imported(t, dir, &anvil.Options{Dimension: asked}).wantBlock(0, 0, 0, want)
	}
	imported(t, dir, nil).wantNotes("the older copy in")
	_ = refused(t, dir, &anvil.Options{Dimension: "aether"},
		`no dimension "aether"`, "DIM7, minecraft:overworld, minecraft:the_end, minecraft:the_nether, mod:deep/dark")
	_ = refused(t, worldOf(t, regionMadeOf("test:a")), &anvil.Options{Dimension: "nether"}, "choose from minecraft:overworld")
}

func TestAServerFolderIsOneWorldButTwoSavesAreNot(t *testing.T) {
	server := files{"world/region/r.0.0.mca": regionMadeOf("test:a"), "world_nether/DIM-1/region/r.0.0.mca": regionMadeOf("test:b")}
	imported(t, server.zip(t, "", ""), &anvil.Options{Dimension: "nether"}).wantBlock(0, 0, 0, "test:b")
	server["creative/region/r.0.0.mca"] = nil
	_ = refused(t, server.folder(t), nil, "several worlds", "creative")
}

func TestOtherKindsOfWorldAreExplained(t *testing.T) {
	for want, source := range map[string]files{
		"McRegion":     {"region/r.0.0.mcr": nil},
		"Linear":       {"region/r.0.0.linear": nil},
		"Bedrock":      {"level.dat": nil, "db/CURRENT": nil},
		"Cubic Chunks": {"level.dat": nil, "region2d/0.0.2dr": nil, "region3d/0.0.0.3dr": nil},
		"no terrain":   {"level.dat": nil, "entities/r.0.0.mca": nil},
	} {
		dir := source.folder(t)
		err := refused(t, dir, nil, want)
		if !anvil.Detect(dir) || errors.Is(err, errors.ErrUnsupported) == (want == "no terrain") {
			t.Errorf("%s is not detected, or is the wrong kind of error: %v", want, err)
		}
	}
	dir := files{"map.json": slices.Repeat([]byte(`{"blocks":{}}`), 999), "regions/0.0.0.csf": nil}.folder(t)
	for _, path := range []string{dir, filepath.Join(dir, "map.json"), filepath.Join(dir, "missing")} {
		if anvil.Detect(path) {
			t.Errorf("%s is detected", path)
		}
	}
	_ = refused(t, dir, nil, "not a Minecraft world")
}

func TestNeitherTheSourceNorAnExistingWorldIsReplacedUnasked(t *testing.T) {
	dir := files{"r.0.0.mca": regionMadeOf("test:a"), "world.db": {1}}.folder(t)
	source, world := filepath.Join(dir, "r.0.0.mca"), filepath.Join(dir, "world.db")
	force := new(anvil.Options)
	force.Overwrite = true
	if _, err := anvil.Import(t.Context(), source, world, nil); !errors.Is(err, fs.ErrExist) {
		t.Errorf("over a file: %v", err)
	}
	if _, err := anvil.Import(t.Context(), source, source, force); !errors.Is(err, fs.ErrExist) {
		t.Errorf("over the source: %v", err)
	}
	if _, err := anvil.Import(t.Context(), source, world, force); err != nil {
		t.Error(err)
	}
}

func TestProgressRisesToItsTotalAndCancellingLeavesNothing(t *testing.T) {
	source := worldOf(t, regionMadeOf("test:a").add(31, 31, column(31, 31)))
	var steps []int64
	var total int64
	opts := new(anvil.Options)
	opts.Progress = func(done, of int64) { steps, total = append(steps, done), of }
	imported(t, source, opts)
	if len(steps) < 4 || !slices.IsSorted(steps) || steps[len(steps)-1] != total {
		t.Errorf("progress was %v of %d", steps, total)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opts.Progress = func(done, _ int64) {
		if done > 0 {
			cancel()
		}
	}
	dir := t.TempDir()
	if _, err := anvil.Import(ctx, source, filepath.Join(dir, "world.db"), opts); !errors.Is(err, context.Canceled) || len(must(os.ReadDir(dir))) > 0 {
		t.Errorf("got %v, and the files %v", err, must(os.ReadDir(dir)))
	}
}

func TestFilesReadFromBesideTheSourceAreNeverReplaced(t *testing.T) {
	dir := files{
		"region/r.0.0.mca":   regionMadeOf("test:a"),
		"entities/r.0.0.mca": regionOf(0, 0, tags{"Position": nbt.IntArray{0, 0}}),
		"level.dat":          tags{}.bytes(),
	}.folder(t)
	force := new(anvil.Options)
	force.Overwrite = true
	for _, name := range []string{"region/r.0.0.mca", "entities/r.0.0.mca", "level.dat"} {
		dest := filepath.Join(dir, name)
		before := must(os.ReadFile(dest))
		_, err := anvil.Import(t.Context(), filepath.Join(dir, "region"), dest, force)
		if !errors.Is(err, fs.ErrExist) || !slices.Equal(must(os.ReadFile(dest)), before) {
			t.Errorf("over %s: %v", name, err)
		}
	}
}
