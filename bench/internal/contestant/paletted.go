package contestant

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/voxeldb/voxeldb/voxel"
)

// paletted is a 16³ cube like a Bedrock sub-chunk: a palette of cells, and indexes
// packed into 32-bit words. It is cached in that form, so that encoding is a copy.
type paletted struct {
	bits    int    // of an index; 0 if there is one cell
	words   []byte // little-endian
	palette []voxel.Cell
}

var indexWidths = []int{0, 1, 2, 3, 4, 5, 6, 8, 16}

type sectionIndexes [sectionVolume]uint16

func wordBytes(bits int) int {
	if bits == 0 {
		return 0
	}
	perWord := 32 / bits
	return 4 * ((sectionVolume + perWord - 1) / perWord)
}

func packPaletted(cells []voxel.Cell) cube {
	p := &paletted{palette: []voxel.Cell{cells[0]}}
	var indexes sectionIndexes
	at := 0
	for i, c := range cells {
		if c != p.palette[at] {
			at = p.intern(c)
		}
		indexes[i] = uint16(at)
	}
	p.store(&indexes)
	return p
}

func (p *paletted) intern(c voxel.Cell) int {
	if i := slices.Index(p.palette, c); i >= 0 {
		return i
	}
	p.palette = append(p.palette, c)
	return len(p.palette) - 1
}

// store packs indexes at the least width that suits the palette.
func (p *paletted) store(indexes *sectionIndexes) {
	p.bits = indexWidths[slices.IndexFunc(indexWidths, func(bits int) bool { return len(p.palette) <= 1<<bits })]
	p.words = make([]byte, wordBytes(p.bits))
	for w, i := 0, 0; w < len(p.words); w += 4 {
		var word uint32
		for shift := 0; shift+p.bits <= 32 && i < sectionVolume; shift, i = shift+p.bits, i+1 {
			word |= uint32(indexes[i]) << shift
		}
		binary.LittleEndian.PutUint32(p.words[w:], word)
	}
}

func (p *paletted) indexes() (indexes sectionIndexes) {
	for w, i := 0, 0; w < len(p.words); w += 4 {
		word := binary.LittleEndian.Uint32(p.words[w:])
		for shift := 0; shift+p.bits <= 32 && i < sectionVolume; shift, i = shift+p.bits, i+1 {
			indexes[i] = uint16(word >> shift & (1<<p.bits - 1))
		}
	}
	return indexes
}

func (p *paletted) set(i int, c voxel.Cell) {
	at := p.intern(c)
	if at >= 1<<p.bits {
		indexes := p.indexes()
		p.store(&indexes)
	}
	if p.bits > 0 {
		perWord := 32 / p.bits
		word, shift := p.words[i/perWord*4:], i%perWord*p.bits
		binary.LittleEndian.PutUint32(word, binary.LittleEndian.Uint32(word)&^((1<<p.bits-1)<<shift)|uint32(at)<<shift)
	}
}

func (p *paletted) unpack(dst []voxel.Cell) {
	for i, at := range p.indexes() {
		dst[i] = p.palette[at]
	}
}

func (p *paletted) encode() []byte {
	blob := append(append(make([]byte, 0, 1+p.bytes()), byte(p.bits)), p.words...)
	for _, c := range p.palette {
		blob = binary.LittleEndian.AppendUint32(blob, uint32(c))
	}
	return blob
}

func decodePaletted(blob []byte) (cube, error) {
	if len(blob) == 0 || !slices.Contains(indexWidths, int(blob[0])) || len(blob) < 1+wordBytes(int(blob[0]))+4 {
		return nil, errors.New("a malformed section")
	}
	p := &paletted{bits: int(blob[0])}
	p.words = slices.Clone(blob[1:][:wordBytes(p.bits)])
	cells := blob[1+len(p.words):]
	p.palette = make([]voxel.Cell, len(cells)/4)
	for i := range p.palette {
		p.palette[i] = voxel.Cell(binary.LittleEndian.Uint32(cells[4*i:]))
	}
	return p, nil
}

func (p *paletted) bytes() int64 { return int64(len(p.words) + 4*len(p.palette)) }
