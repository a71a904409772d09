package journal

import (
	"encoding/binary"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

// PokeBytes is the length of one poke among [Edits]. The other methods in this file
// are for edits that are all pokes, and so can be indexed.
const PokeBytes = 7

// Poke appends the setting of one cell.
func (e Edits) Poke(i chunk.Index, cell voxel.Cell) Edits {
	return append(e, opPoke, byte(i>>8), byte(i), byte(cell>>24), byte(cell>>16), byte(cell>>8), byte(cell))
}

// Pokes returns how many pokes e has.
func (e Edits) Pokes() int { return len(e) / PokeBytes }

// PokeAt returns poke n.
func (e Edits) PokeAt(n int) (chunk.Index, voxel.Cell) {
	poke := (*[PokeBytes]byte)(e[n*PokeBytes:])
	return chunk.Index(binary.BigEndian.Uint16(poke[1:])), voxel.Cell(binary.BigEndian.Uint32(poke[3:]))
}

// LastPoke returns the last cell that e sets at i.
func (e Edits) LastPoke(i chunk.Index) (cell voxel.Cell, found bool) {
	want := opPoke | uint32(i>>8)<<8 | uint32(i&0xFF)<<16
	for ; len(e) >= PokeBytes; e = e[:len(e)-PokeBytes] {
		if poke := e[len(e)-PokeBytes:]; binary.LittleEndian.Uint32(poke)&0xFFFFFF == want {
			return voxel.Cell(binary.BigEndian.Uint32(poke[3:])), true
		}
	}
	return 0, false
}

// ApplyPokes sets cells in order.
func (e Edits) ApplyPokes(cells *chunk.Chunk) {
	for n := range e.Pokes() {
		cells.Set(e.PokeAt(n))
	}
}
