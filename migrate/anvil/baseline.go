package anvil

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/voxel"
)

// A baseline is the value of [PartBaseline]: what an export must know about a column as
// it was imported. It says nothing of x and z, so it stays true if the column moves.
type baseline struct {
	Checksum uint32 `msgpack:"checksum"` // of its cells; see [checksumOf]

	// The lowest and the highest section that the file listed blocks for, air included.
	// The game lists all of a dimension's, and the save says its height nowhere else.
	Floor int `msgpack:"floor"`
	Top   int `msgpack:"top"`

	Dimension       string `msgpack:"dimension,omitempty"`       // unless it is the overworld
	EntitiesVersion int    `msgpack:"entitiesVersion,omitempty"` // if they came from the entities folder
}

// keepBaselines gives a baseline to each column that could be exported. The chunks must
// have been assembled.
func (s *columnGroup) keepBaselines(dimension string) {
	var names nameSums
	for _, c := range s.present() {
		for _, section := range c.sections {
			for _, e := range section.palette {
				names.set(e.id, e.name)
			}
		}
	}
	for i, c := range s.columns {
		if c == nil || len(c.parts) == 0 || c.stats.terrain && c.stats.version < versionRootSections {
			continue
		}
		b := baseline{Checksum: checksumOf(s.chunks, i, names), Floor: c.floor, EntitiesVersion: c.entitiesVersion}
		for y, section := range c.sections {
			if section.palette != nil {
				b.Top = max(b.Top, y)
			}
		}
		if dimension != overworld {
			b.Dimension = dimension
		}
		c.parts[PartBaseline], _ = components.Marshal(b) // Numbers and a short name always encode.
	}
}

// nameSums has the checksum of each block's name, by id. That of air is 0.
type nameSums []uint32

func (n *nameSums) set(id voxel.BlockID, name string) {
	if id != voxel.Air {
		*n = append(*n, make(nameSums, max(0, int(id)+1-len(*n)))...)
		(*n)[id] = crc32.ChecksumIEEE([]byte(name))
	}
}

// sectionCellArray holds a section's cells: x fastest, then z, then y.
type sectionCellArray [sectionCells]voxel.Cell

// read takes section y of column i, from 0 to 3, out of the chunk that holds it.
func (a *sectionCellArray) read(from *chunk.Chunk, i, y int) {
	corner := voxel.At(i&1*sectionSide, y&1*sectionSide, i>>1*sectionSide)
	for row := range sectionArea {
		from.Read(chunk.IndexOf(corner.Add(voxel.At(0, row/sectionSide, row%sectionSide))), a[row*sectionSide:][:sectionSide])
	}
}

func (a *sectionCellArray) isEmpty() bool { return *a == sectionCellArray{} }

// checksumOf returns the CRC-32 of the names and the light in column i of chunks, which
// come from the top down. It does not depend on block ids, nor on whether unlit air is
// stored. Worlds keep it, so it must never change.
func checksumOf(chunks []placedChunk, i int, names nameSums) (sum uint32) {
	cells, data := new(sectionCellArray), make([]byte, 4+4*sectionCells)
	for _, c := range chunks {
		for _, y := range [...]int{2*c.pos.Y + 1, 2 * c.pos.Y} {
			if cells.read(c.cells, i, y); cells.isEmpty() {
				continue
			}
			binary.LittleEndian.PutUint32(data, uint32(y))
			for n, cell := range cells {
				value := uint32(cell.Sunlight()) | uint32(cell.Blocklight())<<4
				if id := int(cell.ID()); id < len(names) {
					value += names[id]
				}
				binary.LittleEndian.PutUint32(data[4+4*n:], value)
			}
			sum = crc32.Update(sum, crc32.IEEETable, data)
		}
	}
	return sum
}
