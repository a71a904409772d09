package anvil

import (
	"encoding/binary"
	"os"
	"path/filepath"

	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

var DecodeLZ4, LZ4Checksum = decodeLZ4, lz4Checksum

// ReadRegion takes a region file as far as chunks, by way of dir. Damage is no error.
func ReadRegion(dir string, data []byte) error {
	path := filepath.Join(dir, "unnamed.mca")
	if err := os.WriteFile(path, data, 0o666); err != nil {
		return err
	}
	tree, err := source.Open(path)
	if err != nil {
		return nil // it looks like a zip
	}
	defer tree.Close()
	p := new(plan)
	p.terrain, _ = p.listRegions(tree.Root, true) // only a folder can fail
	for s := range p.groups() {
		convert(s)
	}
	return nil
}

// ReadColumn takes NBT as far as chunks, both as terrain and as entities.
func ReadColumn(data []byte) {
	tree, err := source.Open(".")
	if err != nil {
		panic(err)
	}
	defer tree.Close()
	header := append(binary.BigEndian.AppendUint32(nil, uint32(len(data)+1)), byte(uncompressed))
	in := &slot{file: tree.Root, table: new(locations), offset: firstSector * sectorBytes, sectors: append(header, data...)}
	convert(&columnGroup{terrain: [4]*slot{in}, entities: [4]*slot{in}})
}

func convert(s *columnGroup) {
	s.decode(true)
	for _, c := range s.present() {
		_, _ = newBlockIDs().assign(c) // too many states leave the rest as air
	}
	s.assemble()
}
