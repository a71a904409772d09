package item

import (
	"encoding/binary"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/voxel"
)

// Packed stands in for a value that has not been decoded: it is the payload.
type Packed []byte

// MemoryBytes returns the memory that p holds.
func (p Packed) MemoryBytes() int { return cap(p) }

// AppendBinary appends p as it is.
func (p Packed) AppendBinary(dst []byte) ([]byte, error) { return append(dst, p...), nil }

// An amended payload of cells is codecAmended, a count, that many pokes, and then
// a payload in one of the chunk's own codecs. It lets a few scattered edits be
// stored for a hundredth of what decoding and encoding their chunk takes.
const (
	codecAmended = 2
	amendedStart = 2
	pokeBytes    = 6
	// maxPokes is about where amending has cost as much as one decoding.
	maxPokes = 32
)

// Amend returns a copy of a chunk's payload with cell i set, unless it has no
// room for another poke.
func (p Packed) Amend(i chunk.Index, cell voxel.Cell) (amended Packed, ok bool) {
	pokes, base, ok := p.split()
	if !ok || len(pokes) >= maxPokes*pokeBytes {
		return nil, false
	}
	amended = make(Packed, 0, amendedStart+len(pokes)+pokeBytes+len(base))
	amended = append(append(amended, codecAmended, byte(len(pokes)/pokeBytes+1)), pokes...)
	amended = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint16(amended, uint16(i)), uint32(cell))
	return append(amended, base...), true
}

// split returns the parts of a chunk's payload, which need not be amended.
func (p Packed) split() (pokes, base []byte, ok bool) {
	if len(p) < amendedStart || p[0] != codecAmended {
		return nil, p, len(p) >= amendedStart && p[0] < codecAmended
	}
	end := amendedStart + int(p[1])*pokeBytes
	if end >= len(p) {
		return nil, nil, false
	}
	return p[amendedStart:end], p[end:], true
}

func decodeCells(payload Packed) (Value, error) {
	pokes, base, ok := payload.split()
	if !ok {
		return nil, errs.Corrupt("unknown chunk encoding")
	}
	cells := new(chunk.Chunk)
	if err := cells.UnmarshalBinary(base); err != nil {
		return nil, err
	}
	for ; len(pokes) > 0; pokes = pokes[pokeBytes:] {
		i := binary.BigEndian.Uint16(pokes)
		if i >= chunk.Volume {
			return nil, errs.Corrupt("a poke is outside its chunk")
		}
		cells.Set(chunk.Index(i), voxel.Cell(binary.BigEndian.Uint32(pokes[2:])))
	}
	return cells, nil
}
