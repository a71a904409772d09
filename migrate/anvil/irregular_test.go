package anvil_test

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/migrate/anvil"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
)

func withLength(file regionFile, offset int, length uint32) regionFile {
	file = slices.Clone(file)
	binary.BigEndian.PutUint32(file[offset:], length)
	return file
}

func TestWithTheLargestSectorCountTheLengthDecides(t *testing.T) {
	for _, size := range []int{1, 254 * 4096, 300 * 4096} {
		chest := blockEntity("chest", 1, 0, 1).with(tags{"books": make(nbt.ByteArray, size)})
		file := regionFile{}.put(0, 0, plain, column(0, 0, solid(0, "test:a")).with(tags{"block_entities": list(chest)}).bytes())
		copy(file, []byte{0, 0, 2, 255})
		r := imported(t, worldOf(t, file.add(1, 0, column(1, 0, solid(0, "test:b")))), nil)
		if books, _ := r.blockEntity(1, 0, 1).Get("books").(nbt.ByteArray); len(books) != size || r.Blocks != 2*4096 {
			t.Errorf("%d blocks, and %d of %d bytes", r.Blocks, len(books), size)
		}
	}
}

func TestLengthsThatCountThemselvesAreRecovered(t *testing.T) {
	for _, method := range []byte{gzipped, zlibbed, plain, lz4Blocks} {
		data := compress(method, column(0, 0, solid(0, "test:a")).bytes())
		unpadded := withLength(regionFile{}.put(0, 0, method, data), 8192, uint32(len(data)+5))
		padded := unpadded.add(1, 0, column(1, 0))
		imported(t, worldOf(t, padded), nil).wantBlock(0, 0, 0, "test:a")
		for _, file := range []regionFile{unpadded, withLength(padded, 8192, 4096)} {
			r := imported(t, worldOf(t, file), nil)
			r.wantBlock(0, 0, 0, "test:a")
			r.wantNotes("1 column shorter than")
		}
		_ = refused(t, worldOf(t, withLength(unpadded[:len(unpadded)-1], 8192, uint32(len(data)+1))), nil, "cut short")
	}
}

func TestAColumnGoesByItsSlotWhateverItsPosition(t *testing.T) {
	chestAt := func(x int) tags { return tags{"block_entities": list(blockEntity("chest", x, 2, 3))} }
	r := imported(t, files{
		"region/r.0.0.mca": regionMadeOf("test:a").
			add(1, 0, column(0, 0, solid(0, "test:b")).with(chestAt(17))).
			add(2, 0, column(0, 0, solid(0, "test:c")).with(chestAt(1))).
			add(3, 0, column(3, 0, solid(0, "test:d")).with(chestAt(49)).with(tags{"xPos": nil, "zPos": nil})).
			add(4, 0, column(4, 0)).add(5, 0, column(5, 0)),
		"entities/r.0.0.mca": regionOf(4, 0, entitiesAt(0, 0, "cow")).add(5, 0, entitiesAt(0, 0, "pig").with(tags{"Position": nil})),
	}.folder(t), nil)
	for x, name := range []string{"test:a", "test:b", "test:c", "test:d"} {
		if r.wantBlock(16*x, 0, 0, name); x > 0 && r.blockEntity(16*x+1, 2, 3) == nil {
			t.Errorf("column %d has no chest", x)
		}
	}
	wantJSON(t, r.part(64, 0, anvil.PartEntities), `[{"id":"cow"}]`)
	wantJSON(t, r.part(80, 0, anvil.PartEntities), `[{"id":"pig"}]`)
	r.wantNotes("5 columns placed by their slot")
}

func TestBlockEntitiesOutsideTheirColumnAreCounted(t *testing.T) {
	r := imported(t, worldOf(t, regionOf(0, 0, column(0, 0, solid(0, "test:a")).with(tags{
		"block_entities": list(blockEntity("good", 1, 0, 1), blockEntity("stray", 17, 0, 1), blockEntity("stray", 1, 5000, 1)),
	}))), nil)
	if r.Components != 1 || r.blockEntity(1, 0, 1).Get("id") != nbt.String("good") {
		t.Errorf("%d block entities, with %v", r.Components, r.blockEntity(1, 0, 1))
	}
	r.wantNotes("2 block entities listed in the wrong column, at (17,0,1), (1,5000,1)")
}

func TestADamagedLevelFileGivesWayToItsBackup(t *testing.T) {
	r := imported(t, files{"region/r.0.0.mca": regionMadeOf("test:a"), "level.dat": nil, "level.dat_old": labelled("earlier")}.folder(t), nil)
	r.wantRecords(map[string]string{anvil.LevelRecord: "earlier"})
	r.wantNotes("the .dat_old beside it")
}
