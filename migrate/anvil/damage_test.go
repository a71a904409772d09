package anvil_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/anvil"
	"github.com/voxeldb/voxeldb/migrate/anvil/internal/mca"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/store"
)

// damagedRegions have a sound column at 0, 0 and a damaged one at 1, 0. Their keys
// are part of the cause.
func damagedRegions() map[string]regionFile {
	const location, start = 4, 3 * 4096
	sound, good := regionMadeOf("test:sound"), column(1, 0, solid(0, "test:a"))
	patched := func(at int, data ...byte) regionFile {
		file := sound.add(1, 0, good)
		copy(file[at:], data)
		return file
	}
	altered := func(method byte, alter func([]byte) []byte) regionFile {
		return sound.put(1, 0, method, alter(compress(method, good.bytes())))
	}
	flip := func(fromEnd int) func([]byte) []byte {
		return func(data []byte) []byte {
			data[len(data)-fromEnd] ^= 1
			return data
		}
	}
	cut := func(data []byte) []byte { return data[:len(data)-9] }
	with := func(sections ...tags) regionFile { return sound.add(1, 0, column(1, 0, sections...)) }
	states := func(t tags) regionFile { return with(tags{"Y": nbt.Byte(0), "block_states": t.nbt()}) }
	two := palette("a", "b")
	return map[string]regionFile{
		"in the file's header":           patched(location, 0, 0, 1),
		"no sectors":                     patched(location+3, 0),
		"the file ends at":               patched(location, 0xff, 0xff, 0xff),
		"the file ends after":            cut(sound.add(1, 0, good)),
		"is that of chunk (0,0)":         patched(location, 0, 0, 2),
		"length is 0":                    patched(start, 0, 0, 0, 0),
		"its sectors hold":               append(patched(start, 0xff, 0xff, 0xff, 0xff), make([]byte, 4096)...),
		"unknown compression type 9":     patched(start+4, 9),
		"own codec":                      patched(start+4, 127),
		"c.1.0.mcc: file does not":       patched(start+4, zlibbed+external),
		"zlib: invalid checksum":         altered(zlibbed, flip(1)),
		"zlib data: unexpected EOF":      altered(zlibbed, cut),
		"gzip: invalid checksum":         altered(gzipped, flip(6)),
		"block 0: checksum mismatch":     altered(lz4Blocks, flip(22)),
		"block 1: unexpected EOF":        altered(lz4Blocks, cut),
		"1 bytes cannot hold":            sound.put(1, 0, lz4Blocks, append(lz4Header(0x26, 1, 1<<20, 0), 0)),
		"more than 64 MiB":               sound.put(1, 0, lz4Blocks, lz4Header(0x26, 1, 1<<30, 0)),
		"NBT byte":                       altered(plain, cut),
		"so it is not terrain":           sound.add(1, 0, tags{"DataVersion": nbt.Int(3955)}),
		`"sections" has type Int`:        sound.add(1, 0, good.with(tags{"sections": nbt.Int(1)})),
		"holds entities":                 sound.add(1, 0, entitiesAt(1, 0)),
		"points of interest":             sound.add(1, 0, tags{"Sections": nbt.Compound{}}),
		"McRegion":                       sound.add(1, 0, oldColumn(0, 1, 0, tags{"Blocks": nbt.ByteArray{}})),
		"listed twice":                   with(solid(0, "a"), solid(0, "b")),
		`"Y" is missing`:                 with(tags{}),
		"section 300 is outside":         with(tags{"Y": nbt.Int(300)}),
		`"SkyLight" has 1 bytes`:         with(solid(0, "a").with(tags{"SkyLight": nbt.ByteArray{1}})),
		`"Blocks" has 1 bytes`:           with(tags{"Y": nbt.Byte(0), "Blocks": nbt.ByteArray{1}}),
		`"Blocks16" has 1 bytes`:         with(tags{"Y": nbt.Byte(0), "Blocks16": nbt.ByteArray{1}}),
		`"Blocks" is missing`:            with(tags{"Y": nbt.Byte(0), "Palette": nbt.IntArray{16}}),
		"entry 0 of a palette of 0":      with(tags{"Y": nbt.Byte(0), "Blocks": make(nbt.ByteArray, 4096), "Palette": nbt.IntArray{}}),
		"-1 is not a block state":        with(tags{"Y": nbt.Byte(0), "Blocks": make(nbt.ByteArray, 4096), "Palette": nbt.IntArray{-1}}),
		"4294967294 bytes, and the file": withLength(patched(location+3, 255), start, 1<<32-1),
		"entry 2 of a palette of 2":      with(section(0, two, always(2))),
		"the limit is 1024":              with(solid(0, strings.Repeat("a", 1024))),
		"the palette is missing":         states(tags{"data": nbt.LongArray{}}),
		"the data is missing":            states(tags{"palette": two}),
		"255 longs":                      states(tags{"palette": two, "data": make(nbt.LongArray, 255)}),
		"not a block's name":             states(tags{"palette": list(tags{"block": nbt.String("a")})}),
		`property "p" has type Float`:    states(tags{"palette": list(tags{"Name": nbt.String("a"), "Properties": tags{"p": nbt.Float(1)}.nbt()})}),
	}
}

// wantDamage checks that source stops an import, and returns what is left by skipping.
func wantDamage(t *testing.T, source, place, cause string) *result {
	t.Helper()
	damage, ok := errors.AsType[*migrate.DamageError](refused(t, source, nil, place, cause))
	if !ok {
		t.Fatal("the error is not a DamageError")
	}
	r := imported(t, source, skipping)
	if want := []migrate.Skip{{Place: damage.Place, Cause: damage.Err.Error()}}; !slices.Equal(r.Skipped, want) {
		t.Errorf("skipped %v, want %v", r.Skipped, want)
	}
	r.wantBlock(0, 0, 0, "test:sound")
	return r
}

func TestADamagedColumnStopsTheImportOrIsSkippedAlone(t *testing.T) {
	for cause, file := range damagedRegions() {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			if r := wantDamage(t, worldOf(t, file), "r.0.0.mca: chunk (1,0) at byte", cause); r.Blocks != 4096 || r.BlockTypes != 2 {
				t.Errorf("%d blocks of %d types", r.Blocks, r.BlockTypes)
			}
		})
	}
}

func TestADamagedPartCostsNoBlocks(t *testing.T) {
	for cause, more := range map[string]tags{
		`no "x", "y" and "z"`: {"block_entities": list(tags{}, blockEntity("b", 1, 1, 1))},
		"too large":           {"block_entities": list(blockEntity("a", 0, 0, 0).with(tags{"v": make(nbt.ByteArray, 16<<20)}), blockEntity("b", 1, 1, 1))},
		"its biomes":          {"Biomes": nbt.IntArray{1}, "block_entities": list(blockEntity("b", 1, 1, 1))},
	} {
		file := regionOf(0, 0, column(0, 0, solid(0, "test:sound")).with(more))
		if r := wantDamage(t, worldOf(t, file), "chunk (0,0)", cause); r.Components != 1 || r.blockEntity(1, 1, 1) == nil {
			t.Errorf("%s: %d block entities came over", cause, r.Components)
		}
	}
}

func TestADamagedFileCostsNoOther(t *testing.T) {
	for name, c := range map[string]struct {
		data  []byte
		cause string
	}{
		"region/r.1.0.mca":       {[]byte("<html>"), "do not hold a region's header"},
		"region/r.4194304.0.mca": {regionMadeOf("a"), "beyond 32-bit"},
		"entities/r.0.0.mca":     {regionMadeOf("a"), "does not hold entities"},
		"level.dat":              {[]byte("\x1f\x8b"), "gzip data"},
	} {
		source := files{"region/r.0.0.mca": regionMadeOf("test:sound"), name: c.data}
		wantDamage(t, source.zip(t, "", ""), name, c.cause)
	}
}

func TestDecompressionStopsAtTheLimit(t *testing.T) {
	file := regionFile{}.put(0, 0, zlibbed, compress(zlibbed, make([]byte, 64<<20+1)))
	if err := refused(t, worldOf(t, file), nil, "more than 64 MiB"); !errors.Is(err, store.ErrTooLarge) {
		t.Errorf("%v is not ErrTooLarge", err)
	}
}

func TestSkippingFailsIfNoBlockIsLeft(t *testing.T) {
	source := files{
		"region/r.0.0.mca": slices.Repeat([]byte{0xff}, 8192), "entities/r.0.0.mca": regionOf(0, 0, entitiesAt(0, 0, "cow")), "level.dat": tags{}.bytes(),
	}
	err := refused(t, source.folder(t), skipping, "no block is left after skipping 1024 parts", "chunk (0,0)")
	if _, ok := errors.AsType[*migrate.DamageError](err); !ok {
		t.Errorf("%v is not a DamageError", err)
	}
	source["region/r.1.0.mca"] = regionMadeOf("test:a")
	if r := imported(t, source.folder(t), skipping); r.SkippedTotal != 1024 || len(r.Skipped) != migrate.MaxSkipped {
		t.Errorf("skipped %d and listed %d", r.SkippedTotal, len(r.Skipped))
	}
	imported(t, worldOf(t, regionMadeOf("air")), skipping) // With no damage, a world may be empty.
}

func FuzzRegion(f *testing.F) {
	for _, file := range damagedRegions() {
		f.Add([]byte(file))
	}
	dir := f.TempDir()
	f.Fuzz(func(_ *testing.T, data []byte) { check(anvil.ReadRegion(dir, data, false)) })
}

func FuzzColumn(f *testing.F) {
	lit := tags{"Y": nbt.Byte(1), "Blocks": make(nbt.ByteArray, 4096), "Data": nibbles(always(1)), "SkyLight": nibbles(always(7))}
	biomes := tags{"palette": nbt.List{nbt.String("a"), nbt.String("b")}, "data": nbt.LongArray{5}}
	for _, root := range []tags{
		column(0, 0, solid(-1, "stone").with(tags{"biomes": biomes.nbt()})).with(tags{"block_entities": list(blockEntity("a", 1, 2, 3))}),
		column(0, 0, section(0, palette("a", "b"), always(1))),
		oldColumn(0, 0, 0, tags{"Sections": list(lit), "Biomes": make(nbt.ByteArray, 256)}),
		oldColumn(2230, 0, 0, tags{"Biomes": make(nbt.IntArray, 32), "Entities": list(tags{})}),
		entitiesAt(0, 0, "cow"),
	} {
		f.Add(root.bytes())
	}
	dir := f.TempDir()
	f.Fuzz(func(_ *testing.T, data []byte) {
		const uncompressed = 3
		check(anvil.ReadRegion(dir, regionFile{}.put(0, 0, uncompressed, data), true))
	})
}

func FuzzLZ4(f *testing.F) {
	f.Add(lz4Stream(nil))
	f.Add(lz4Stream(slices.Repeat([]byte("voxel"), 300)))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = mca.DecodeLZ4(data) // any error will do
		if got, err := mca.DecodeLZ4(lz4Stream(data)); err != nil || !slices.Equal(got, data) {
			t.Errorf("%x came back as %x: %v", data, got, err)
		}
	})
}
