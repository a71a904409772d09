package chunk

import "encoding/binary"

// neighbours are the distances, in index order, from which a stretch of a plane
// may be copied: the layer below, the previous row, and those next to them.
// Terrain is so like its neighbours that this halves the number of plain runs.
var neighbours = [...]int{area, Size, Size - 1, Size + 1, area + Size, area - Size, area - 1, area + 1}

const (
	// A plane has zeros before it, for the first layer to copy from, and slack
	// after it, to be read and written in strides.
	planeStart = area + Size
	planeEnd   = planeStart + Volume
	stride     = 32
	planeBytes = planeEnd + stride
)

// A plane has a byte for each cell of a chunk. It is stored as steps, each a run
// of one byte or a copy from a neighbour. Which comes next cannot be predicted, so
// reading treats them alike, and writing tries all the neighbours at once.
type plane [planeBytes]uint8

func (p *plane) layer(y int) *layer { return (*layer)(p[planeStart+y*area:]) }

func (p *plane) word(i int) uint64 { return binary.LittleEndian.Uint64(p[i:]) }
