package anvil

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/voxeldb/voxeldb/internal/base/blockname"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
)

// A plane is an array that holds some bits of a number for each cell of a section.
type plane struct {
	key         string
	bits, shift int
}

// The planes of numeric ids and of their data values. Only Blocks, Add and Data are the
// game's own. The first of each list holds whole numbers, and replaces the others.
var (
	idPlanes = []plane{
		{"Blocks16", 16, 0}, // NotEnoughIDs
		{"Blocks", 8, 0},
		{"Add", 4, 8},
		{"Add2", 4, 12},       // NotEnoughIDs for 1.12
		{"BlocksB2Hi", 4, 12}, // EndlessIDs
		{"BlocksB3", 8, 16},   // EndlessIDs
	}
	dataPlanes = []plane{
		{"Data16", 16, 0}, // NotEnoughIDs
		{"Data", 4, 0},
		{"Data1High", 4, 4}, // EndlessIDs
		{"Data2", 8, 8},     // EndlessIDs
	}
)

// cellNumbers are a number for each cell of a section.
type cellNumbers [sectionCells]uint32

// take takes planes out of f and combines them in n. It reports whether one of them has
// the lowest bits. An empty array counts as missing.
func (n *cellNumbers) take(f *fields, planes []plane) (found bool) {
	whole := false
	for i, p := range planes {
		a := take[nbt.ByteArray](f, p.key)
		switch size := sectionCells * p.bits / 8; {
		case len(a) == 0 || whole:
		case len(a) != size:
			f.fail("%q has %d bytes, not %d", p.key, len(a), size)
		default:
			n.add(p, a)
			found, whole = found || p.shift == 0, i == 0
		}
	}
	return found
}

func (n *cellNumbers) add(p plane, a []byte) {
	for i := range n {
		switch p.bits {
		case 4:
			n[i] |= uint32(nibbles(a).at(i)) << p.shift
		case 8:
			n[i] |= uint32(a[i]) << p.shift
		default:
			n[i] |= uint32(binary.BigEndian.Uint16(a[2*i:])) << p.shift
		}
	}
}

// A numericState is what tells the types of numeric blocks apart. The zero value is air.
type numericState struct {
	id   uint32
	data uint32 // 0 unless it is too large for a cell's meta
}

func (n numericState) name() string {
	if n.data == 0 {
		return blockname.Legacy(int(n.id))
	}
	return fmt.Sprintf("%s[data=%d]", blockname.Legacy(int(n.id)), n.data)
}

// decodeNumeric takes the blocks of a section from before 1.13 out of f.
func (s *section) decodeNumeric(f *fields) error {
	var ids, data cellNumbers
	if !ids.take(f, idPlanes) {
		return errors.New(`"Blocks" is missing or empty`)
	}
	data.take(f, dataPlanes)
	if f.rest.Get("Palette") != nil {
		if err := lookUpStates(&ids, &data, take[nbt.IntArray](f, "Palette")); err != nil {
			return err
		}
	}
	s.palette, s.indexes = []state{{name: airName}}, make([]uint16, sectionCells)
	entries := map[numericState]uint16{{}: 0}
	var last numericState
	var entry uint16 // of last
	for i, id := range &ids {
		n := numericState{id: id}
		if data[i] <= math.MaxUint8 {
			s.meta.set(i, uint8(data[i]))
			s.metaHigh.set(i, uint8(data[i])>>4)
		} else if id != 0 {
			n.data = data[i]
		}
		if n != last {
			var known bool
			if entry, known = entries[n]; !known {
				entry = uint16(len(s.palette))
				entries[n], s.palette = entry, append(s.palette, state{name: n.name()})
			}
			last = n
		}
		s.indexes[i] = entry
		s.palette[entry].cells++
	}
	return nil
}

// lookUpStates resolves the palette of JustEnoughIDs. There, id × 16 + data is an index
// into the palette, whose entries are the true id × 16 + data.
func lookUpStates(ids, data *cellNumbers, palette nbt.IntArray) error {
	for i := range ids {
		entry := int(ids[i]<<4 | data[i])
		if entry >= len(palette) {
			return fmt.Errorf("blocks: value %d is entry %d of a palette of %d", i, entry, len(palette))
		}
		if palette[entry] < 0 {
			return fmt.Errorf("palette entry %d: %d is not a block state", entry, palette[entry])
		}
		ids[i], data[i] = uint32(palette[entry]>>4), uint32(palette[entry]&0xf)
	}
	return nil
}
