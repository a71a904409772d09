package contestant

import (
	"errors"
	"fmt"
	"math/bits"
	"os"

	"github.com/Tnze/go-mc/save"
	"github.com/Tnze/go-mc/save/region"

	"github.com/voxeldb/voxeldb/bench/internal/parallel"
)

// Anvil is a Minecraft world of 1.18 or later, as the go-mc library decodes it.
type Anvil []save.Chunk

// LoadAnvil decodes every column in some region files, on all cores. It stops at
// palettes and packed indexes, and spares go-mc the lookup of each block state.
func LoadAnvil(paths []string) (Anvil, error) {
	var sectors [][]byte
	for _, path := range paths {
		more, err := readSectors(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		sectors = append(sectors, more...)
	}
	columns := make(Anvil, len(sectors))
	return columns, parallel.For(len(sectors), func(i int) error { return columns[i].Load(sectors[i]) })
}

func readSectors(path string) (sectors [][]byte, err error) {
	f, err := os.Open(path) // region.Open would ask to write
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	r, err := region.Load(f)
	if err != nil {
		return nil, err
	}
	const width = 32
	for i := range width * width {
		if x, z := i%width, i/width; r.ExistSector(x, z) {
			data, err := r.ReadSector(x, z)
			if err != nil {
				return nil, err
			}
			sectors = append(sectors, data)
		}
	}
	return sectors, nil
}

// Blocks returns the number of cells that are not minecraft:air.
func (a Anvil) Blocks() (n int) {
	for _, column := range a {
		for _, section := range column.Sections {
			palette, data := section.BlockStates.Palette, section.BlockStates.Data
			width := max(4, bits.Len(uint(len(palette)-1)))
			for i := 0; i < sectionVolume && len(palette) > 0; i++ {
				var state uint64
				if perWord := 64 / width; len(data) > 0 {
					state = data[i/perWord] >> (i % perWord * width) & (1<<width - 1)
				}
				if palette[state].Name != "minecraft:air" {
					n++
				}
			}
		}
	}
	return n
}
