package anvil

import (
	"os"
	"path/filepath"

	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

// ReadRegion takes a region file as far as chunks, by way of dir. Damage is no error. If
// asEntities is set, the file is read as that of the entities too.
func ReadRegion(dir string, data []byte, asEntities bool) error {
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
	if asEntities {
		p.entities = p.terrain
	}
	for s := range p.groups() {
		convert(s)
	}
	return nil
}

func convert(s *columnGroup) {
	s.decode(true)
	for _, c := range s.present() {
		_, _ = newBlockIDs().assign(c) // too many states leave the rest as air
	}
	s.assemble()
}
